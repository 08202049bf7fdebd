"""Four taggers that learn CoNLL-2003 from nothing: their training time, F1 and speed."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks import baselines, systems
from benchmarks.baselines import tagged_sentences
from benchmarks.commands import COMMAND, pinned
from benchmarks.throughput import ROUNDS, Figures, on_cores, words_a_second
from gru_tagger import read_corpus
from gru_tagger.evaluation import score


def measure(conll: Path, work: Path) -> dict[str, Figures]:
    """The two commands train side by side, a core each. All else runs alone, on one core."""
    spacy = [sys.executable, "-m", "spacy"]
    config = str(work / "spacy.cfg")
    subprocess.run(
        [*spacy, "init", "config", config, "-p", "ner", "-F"], check=True, capture_output=True
    )
    theirs = [*spacy, "train", config, "--output", str(work / "spacy")]
    theirs += ["--training.max_epochs=12", "--training.max_steps=0", "--training.patience=0"]
    for part in ("train", "dev"):
        _write_doc_bin(conll / f"{part}.txt", work / f"{part}.spacy")
        theirs += [f"--paths.{part}", str(work / f"{part}.spacy")]
    ours = [*COMMAND, "train", str(conll / "train.txt"), "--dev", str(conll / "dev.txt")]
    ours += ["--out", str(work / "ours"), "--init", "none", "--overwrite"]

    first, second = sorted(os.sched_getaffinity(0))[:2]
    with ThreadPoolExecutor(2) as pool:
        our_seconds, spacy_seconds = pool.map(
            _seconds, [pinned(ours, [first]), pinned(theirs, [second])]
        )
    train = read_corpus(conll / "train.txt")
    sample = [document.text for document in train[:30]]
    loaders: dict[str, tuple[Callable[[], systems.Predict], float | None]] = {
        "gru_tagger": (partial(systems.tagger, work / "ours"), our_seconds),
        "spaCy": (partial(systems.spacy_ner, work / "spacy/model-best", sample), spacy_seconds),
        "CRFsuite": (partial(baselines.crfsuite, train), None),
        "textbook GRU": (partial(baselines.textbook, train), None),
    }
    return {
        name: on_cores([[first]], partial(_on_test, *loader, conll))[0]
        for name, loader in loaders.items()
    }


def _on_test(
    load: Callable[[], systems.Predict], seconds: float | None, conll: Path, _barrier: Any
) -> Figures:
    """A system with no `seconds` of training yet trains as it loads."""
    started = time.perf_counter()
    predict = load()
    seconds = seconds or time.perf_counter() - started
    test = read_corpus(conll / "test.txt")
    texts = [document.text for document in test]
    f1 = 100 * score(test, predict(texts)).f1
    speed = statistics.median(words_a_second(predict, texts) for _ in range(ROUNDS))
    return {"training seconds": seconds, "test F1": f1, "words a second": speed}


def _seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def _write_doc_bin(source: Path, target: Path) -> None:
    """An article a document, on the corpus's own tokens."""
    from spacy import blank
    from spacy.tokens import Doc, DocBin

    corpus, vocab, documents = read_corpus(source), blank("en").vocab, DocBin()
    for index in range(len(corpus)):
        words, tags = (list(chain(*part)) for part in tagged_sentences(corpus[index : index + 1]))
        documents.add(Doc(vocab, words=words, ents=tags))
    documents.to_disk(target)
