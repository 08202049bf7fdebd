"""`tag_dataframe` on a local Spark with two workers, against `predict`."""

import os
import statistics
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession

import gru_tagger
from gru_tagger.spark import tag_dataframe

_WORKERS = 2
_TIMED_WORDS = 1_000_000


def measure(model_folder: Path, corpus_file: Path) -> dict[str, float]:
    """Times two jobs over the corpus's documents.

    The first also starts the workers and loads the model; `agreement` is the percentage of its
    rows with the entities of `predict`. The second repeats the corpus, and gives the speed.
    """
    texts = [document.text for document in gru_tagger.read_corpus(corpus_file)]
    words = sum(len(text.split()) for text in texts)
    repeats = -(-_TIMED_WORDS // words)
    with local_session() as spark:

        def run_job(texts: list[str]) -> tuple[list, float]:
            frame = spark.createDataFrame([(text,) for text in texts], "text string").cache()
            frame.count()
            started = time.perf_counter()
            table = tag_dataframe(frame, model=model_folder).select("entities").toArrow()
            return table["entities"], time.perf_counter() - started

        found, first_seconds = run_job(texts)
        _, seconds = run_job(texts * repeats)
    expected = gru_tagger.load(model_folder).predict(texts)
    same = (
        [(e["start"], e["end"], e["label"]) for e in row.as_py()] == [e[:3] for e in entities]
        for row, entities in zip(found, expected, strict=True)
    )
    return {
        "first_job_seconds": first_seconds,
        "words_a_second": words * repeats / seconds,
        "agreement": 100 * statistics.fmean(same),
    }


def local_session() -> SparkSession:
    """A session that listens on loopback only, and whose workers run this Python."""
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    return (
        SparkSession.builder.master(f"local[{_WORKERS}]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
