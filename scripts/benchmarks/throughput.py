"""Words a second from raw text to entities, each system in processes of its own, on fixed cores."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import systems
from gru_tagger import read_corpus
from gru_tagger.corpus import read_texts

Figures = dict[str, float]

ROUNDS = 3  # each figure is the median of so many
# A slow system gets one text in so many, and other ones in each round.
_SHARES = {"spaCy": 3, "BERT": 48, "spaCy trf": 48}
_WIKIPEDIA_WORDS = 100_000
_BULK = ("articles", "lines", "Wikipedia")


def measure(
    conll: Path, wikipedia: Path, model: Path | None, export: Path, names: Sequence[str] | None
) -> dict[str, Figures]:
    """Figures by system and number of cores. The peers get a process a core."""
    train = read_corpus(conll / "train.txt")
    sample = [document.text for document in train[:30]]
    loaders: dict[str, Callable[[], systems.Predict]] = {
        "predict": partial(systems.tagger, model),
        "SavedModel": partial(systems.saved_model, export),
        "spaCy": partial(systems.spacy_ner, "en_core_web_sm", sample),
        "detailed": partial(systems.tagger, "english_detailed"),
        "spaCy trf": partial(systems.spacy_trf, sample[:2]),
        "BERT": partial(systems.bert, sample[:3]),
    }
    cores = sorted(os.sched_getaffinity(0))[:2]
    figures = {}
    for name in names or loaders:
        run = partial(_time_system, loaders[name], conll, wikipedia, _SHARES.get(name, 1))
        (figures[f"{name}, 1 core"],) = on_cores([cores[:1]], run)
        if name in ("predict", "detailed", "SavedModel"):
            (figures[f"{name}, 2 cores"],) = on_cores([cores], run)
        else:
            both = on_cores([[core] for core in cores], run)
            figures[f"{name}, 2 cores"] = {k: both[0][k] + both[1][k] for k in _BULK}
    return figures


def on_cores(core_sets: Sequence[Sequence[int]], job: Callable[[Any], Any]) -> list[Any]:
    """Runs `job(barrier)` in a new process on each set of cores, side by side."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager:
        barrier = manager.Barrier(len(core_sets), timeout=900)
        pools = [ProcessPoolExecutor(1, context, _pin, (cores,)) for cores in core_sets]
        futures = [pool.submit(job, barrier) for pool in pools]
        results = [future.result() for future in futures]
        for pool in pools:
            pool.shutdown()
        return results


def words_a_second(predict: systems.Predict, texts: Sequence[str]) -> float:
    started = time.perf_counter()
    predict(texts)
    seconds = time.perf_counter() - started
    return sum(len(text.split()) for text in texts) / seconds


def _pin(cores: Sequence[int]) -> None:
    os.sched_setaffinity(0, cores)


def _time_system(
    load: Callable[[], systems.Predict], conll: Path, wikipedia: Path, share: int, barrier: Any
) -> Figures:
    """Each workload has text of its own, which the warm-up did not have either."""
    train, dev, test = (
        [document.text for document in read_corpus(conll / f"{name}.txt")]
        for name in ("train", "dev", "test")
    )
    articles, words = [], 0
    for record in read_texts(wikipedia):
        articles.append(record.text)
        if (words := words + len(record.text.split())) >= _WIKIPEDIA_WORDS:
            break

    def lines(texts: list[str]) -> list[str]:
        return [line for text in texts for line in text.split("\n")]

    def rounds(texts: list[str]) -> list[list[str]]:
        return [texts[turn % share :: share] for turn in range(ROUNDS)]

    predict = load()
    predict(train[:100:share])
    for line in lines(train[:2])[:10]:
        predict([line])
    workloads = dict(
        zip(_BULK, map(rounds, [dev + test, lines(train[100:500]), articles]), strict=True)
    )
    if barrier.parties == 1:
        workloads["long document"] = [["\n\n".join(texts)] for texts in rounds(train[500:850])]
    figures = {}
    for name, turns in workloads.items():
        barrier.wait()
        figures[name] = statistics.median(words_a_second(predict, texts) for texts in turns)
    if barrier.parties == 1:
        for name, texts in (("sentence ms", lines(train[850:900])), ("article ms", train[900:])):
            waits = [
                len(t.split()) / words_a_second(predict, [t]) for t in texts[:: -(-share // 3)]
            ]
            figures[name] = 1000 * statistics.median(waits)
    return figures
