import json
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path
from shutil import copytree, ignore_patterns

import keras
import numpy as np
import pytest
from click.testing import CliRunner

import gru_tagger
from gru_tagger.cli import main
from gru_tagger.evaluation import score
from gru_tagger.model_folder import BUNDLED_MODELS, StoredModel, bundled_folder

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def english():
    return gru_tagger.load()


def readme_commands(name):
    lines = re.findall(rf"gru-tagger ({name} .*)", README.replace("\\\n", ""))
    return [shlex.split(line) for line in lines]


def test_both_models_together_are_under_50_mb():
    files = (path for name in BUNDLED_MODELS for path in bundled_folder(name).iterdir())
    assert sum(path.stat().st_size for path in files) < 50_000_000


def test_the_detailed_model_knows_dates_and_amounts_and_is_saved_whole(english, tmp_path):
    text = "Microsoft paid Angela Merkel $4.5 million, or 12%, in Oslo on 3 March 2021."
    detailed = gru_tagger.load("english_detailed")
    (found,) = detailed.predict([text])
    assert len(detailed.labels) == 18
    assert [e.label for e in found] == ["ORG", "PERSON", "MONEY", "PERCENT", "GPE", "DATE"]

    detailed.save(tmp_path)
    alone = gru_tagger.Tagger(keras.models.load_model(tmp_path / "model.keras"))
    assert alone.predict([text]) == [found] and "borrows" not in StoredModel.read(tmp_path).meta
    tables = (tagger.pipeline.embedding.vectors.table.numpy() for tagger in (alone, english))
    assert np.array_equal(*tables)


def test_borrowed_weights_that_have_changed_are_refused(tmp_path):
    copy = copytree(bundled_folder("english_detailed"), tmp_path / "copy")
    meta = StoredModel.read(copy).meta
    meta["borrows"] = {name: checksum + 1 for name, checksum in meta["borrows"].items()}
    (copy / "meta.json").write_text(json.dumps(meta))
    with pytest.raises(gru_tagger.InputError, match="cannot be completed"):
        StoredModel.read(copy)


def test_the_readme_shows_its_real_output():
    result = CliRunner().invoke(main, [*readme_commands("tag")[0], "--format", "text"])
    assert result.exit_code == 0 and f"```\n{result.stdout}```" in README


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_it_finds_names_in_any_case_and_over_a_wrapped_line(english, case):
    text = case("Angela\nMerkel told the Paris-based firm that Microsoft would leave Oslo's port.")
    found = [(entity.text, entity.label) for entity in english.predict([text])[0]]
    expected = {"Angela\nMerkel": "PER", "Paris": "LOC", "Microsoft": "ORG", "Oslo": "LOC"}
    assert found == [(case(name), label) for name, label in expected.items()]


def test_it_sees_through_markup_and_tables(english):
    text = "<td>**Angela Merkel**</td><td>[Micro-\nsoft](/m)</td><td>Z&uuml;rich</td>"
    found = [(entity.text, entity.label) for entity in english.predict([text])[0]]
    assert found == [("Angela Merkel", "PER"), ("Micro-\nsoft", "ORG"), ("Z&uuml;rich", "LOC")]


def test_its_name_stands_for_it(english):
    assert repr(gru_tagger.load("english")) == repr(english)


def test_it_scores_well_on_a_corpus_it_never_saw(english, shared):
    gold = gru_tagger.read_corpus(shared / "data/corpora/conll2003/dev.txt")
    assert score(gold, english.predict(document.text for document in gold)).f1 > 0.9


@pytest.mark.slow
def test_the_readme_training_example_learns_its_labels(tmp_path, monkeypatch):
    copytree(ROOT / "scripts" / "data", tmp_path / "scripts" / "data")
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, readme_commands("train")[0]).exit_code == 0
    result = CliRunner().invoke(main, [*readme_commands("evaluate")[0], "--json"])
    assert json.loads(result.stdout)["f1"] > 0.8


@pytest.mark.slow
def test_a_wheel_holds_every_module_and_the_model_and_runs_outside_the_checkout(tmp_path):
    source = copytree(ROOT, tmp_path / "source", ignore=ignore_patterns(".*", "build", "*venv*"))
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--quiet", "-w", tmp_path, source]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        files = (p for p in (source / "gru_tagger").rglob("*.*") if p.suffix != ".pyc")
        assert {path.relative_to(source).as_posix() for path in files} <= set(wheel.namelist())
    code = (
        "import gru_tagger, gru_tagger.model_folder as f; print(f.bundled_folder());"
        "print(gru_tagger.load().predict(['She lives in Oslo.'])[0][0].label);"
        "print(f.StoredModel.read('english_detailed').meta['labels'][0])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "site", text=True)
    assert output.split() == [
        str(tmp_path / "site/gru_tagger/saved_models/english"),
        "LOC",
        "CARDINAL",
    ]
