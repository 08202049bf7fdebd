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

from benchmarks import baselines, systems
from gru_tagger import read_corpus
from gru_tagger.evaluation import score

Figures = dict[str, float]

_BERT_SHARE = 16  # it gets one text in so many


def measure(conll: Path, model: Path | None, export: Path) -> dict[str, Figures]:
    """Figures by system and number of cores. The peers get a process a core."""
    train = read_corpus(conll / "train.txt")
    sample = [document.text for document in train[:80]]
    loaders: dict[str, Callable[[], systems.Predict]] = {
        "predict": partial(systems.tagger, model),
        "SavedModel": partial(systems.saved_model, export),
        "spaCy": partial(systems.spacy_ner, "en_core_web_sm", sample),
        "BERT": partial(systems.bert, sample[:3]),
        "textbook": partial(baselines.textbook, train),
        "CRFsuite": partial(baselines.crfsuite, train),
    }
    cores = sorted(os.sched_getaffinity(0))[:2]
    figures = {}
    for name, load in loaders.items():
        run = partial(_time_system, load, conll, _BERT_SHARE if name == "BERT" else 1)
        (figures[f"{name}, 1 core"],) = on_cores([cores[:1]], run)
        if name in ("predict", "SavedModel"):
            (figures[f"{name}, 2 cores"],) = on_cores([cores], run)
        else:
            both = on_cores([[core] for core in cores], run)
            figures[f"{name}, 2 cores"] = {
                k: both[0][k] + both[1][k] for k in ("articles", "lines")
            }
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
    load: Callable[[], systems.Predict], conll: Path, share: int, barrier: Any
) -> Figures:
    """Each workload has text of its own, which the warm-up did not have either."""
    test = read_corpus(conll / "test.txt")
    train, dev = ([d.text for d in read_corpus(conll / f"{n}.txt")] for n in ("train", "dev"))

    def lines(texts: list[str]) -> list[str]:
        return [line for text in texts for line in text.split("\n")]

    workloads = {
        "articles": (dev + [document.text for document in test])[::share],
        "lines": lines(train[100:500])[::share],
        "long document": ["\n\n".join(train[500:850:share])],
    }
    predict = load()
    predict(train[:100:share])
    for line in lines(train[:2])[:10]:
        predict([line])
    figures = {}
    for name, texts in workloads.items():
        barrier.wait()
        figures[name] = words_a_second(predict, texts)
    if barrier.parties > 1:
        return figures
    for name, texts in (("sentence ms", lines(train[850:900])), ("article ms", train[900:])):
        waits = [len(t.split()) / words_a_second(predict, [t]) for t in texts[::share]]
        figures[name] = 1000 * statistics.median(waits)
    return figures | {"test F1": 100 * score(test, predict([d.text for d in test])).f1}
