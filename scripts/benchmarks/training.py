"""A default CoNLL-2003 training run beside spaCy's, on a core each."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from benchmarks import systems
from benchmarks.baselines import tagged_sentences
from benchmarks.commands import COMMAND, pinned
from gru_tagger import read_corpus
from gru_tagger.evaluation import score


def measure(conll: Path, work: Path) -> dict[str, float]:
    """Seconds from each command's start, to its end, and the test F1 of its model."""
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
    ours += ["--out", str(work / "ours"), "--overwrite"]

    first, second = sorted(os.sched_getaffinity(0))[:2]
    with ThreadPoolExecutor(2) as pool:
        our_seconds, spacy_seconds = pool.map(
            _seconds, [pinned(ours, [first]), pinned(theirs, [second])]
        )
    test = read_corpus(conll / "test.txt")
    texts = [document.text for document in test]
    return {
        "seconds": our_seconds,
        "spaCy seconds": spacy_seconds,
        "test F1": 100 * score(test, systems.tagger(work / "ours")(texts)).f1,
        "spaCy test F1": 100 * score(test, systems.spacy_ner(work / "spacy/model-best")(texts)).f1,
    }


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
