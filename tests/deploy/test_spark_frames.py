import importlib
import os
import runpy
import shutil
import sys

import pytest

from gru_tagger import InputError

pytestmark = pytest.mark.slow
pytest.importorskip("pyspark")

from pyspark.sql import functions  # noqa: E402

from gru_tagger.spark import tag_dataframe  # noqa: E402


@pytest.fixture(scope="module")
def spark(root):
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    with runpy.run_path(str(root / "scripts/benchmarks/spark.py"))["local_session"]() as session:
        yield session


def test_two_workers_agree_with_predict_and_load_once(spark, small_tagger, texts, tmp_path):
    @functions.pandas_udf("array<int>")
    def worker_and_loads(entities):
        from gru_tagger.spark import _load

        return entities.map(lambda _: [os.getpid(), _load.cache_info().misses])

    rows = spark.sparkContext.parallelize(list(enumerate([None, *texts, None])), 6)
    private = tmp_path / "model"
    ruled = small_tagger.with_rules([{"label": "DAY", "regex": "[A-Z][a-z]+day"}])
    ruled.save(private)
    tagged = tag_dataframe(rows.toDF("id int, `a.b` string"), "a.b", private)
    shutil.rmtree(private)  # no worker can read the driver's folder
    first, *found, last = tagged.withColumn("worker", worker_and_loads("entities")).collect()

    assert first.entities is None and last.entities is None
    assert [row["a.b"] for row in found] == texts
    for row, expected in zip(found, ruled.predict(texts), strict=True):
        assert [e[:4] for e in row.entities] == [e[:4] for e in expected]
        assert [e.score for e in row.entities] == pytest.approx(
            [e.score for e in expected], abs=1e-3
        )
    assert "DAY" in {entity.label for row in found for entity in row.entities}
    workers, loads = zip(*(row.worker for row in found), strict=True)
    assert len(set(workers)) == 2
    assert set(loads) == {1}


def test_a_tagger_in_memory_and_invalid_utf8(spark, small_tagger):
    text = b"\xff The Northern Tern left Bergen."
    frame = spark.range(1, numPartitions=1).select(functions.lit(text).cast("string").alias("text"))
    ((found,),) = tag_dataframe(frame, model=small_tagger).select("entities").collect()
    (expected,) = small_tagger.predict([text.decode(errors="replace")])
    assert [e[:4] for e in found] == [e[:4] for e in expected] != []


def test_the_documented_example(spark, documented, small_folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(small_folder, "my_model")
    exec(*documented("spark", "python"), {})
    assert capsys.readouterr().out.splitlines()[1:] == ["[]", "None"]


def test_bad_arguments_are_refused_before_any_job(spark, tmp_path):
    frame = spark.createDataFrame([], "id int, text string")
    for options, message in [
        ({"text_column": "body"}, "has no column 'body'"),
        ({"text_column": "id"}, "holds int"),
        ({"output_column": "ID"}, "already has a column"),
        ({"model": tmp_path}, "not a model folder"),
    ]:
        with pytest.raises(InputError, match=message):
            tag_dataframe(frame, **options)


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    monkeypatch.delitem(sys.modules, "gru_tagger.spark")
    with pytest.raises(InputError, match=r'pip install "\.\[spark\]"'):
        importlib.import_module("gru_tagger.spark")
