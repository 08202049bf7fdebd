"""A default CoNLL-2003 training run beside spaCy's, on a core each."""

import os
import re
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

_OUR_F1 = re.compile(r"^epoch .* dev F1 ([\d.]+)")
_SPACY_F1 = re.compile(r"^ *\d+ +\d+ +[\d.]+ +[\d.]+ +([\d.]+)")  # ENTS_F, after two losses


def measure(conll: Path, work: Path) -> dict[str, float]:
    """Seconds from each command's start, to its end and to spaCy's best dev F1."""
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
        runs = pool.map(
            _follow, [pinned(ours, [first]), pinned(theirs, [second])], [_OUR_F1, _SPACY_F1]
        )
        (our_seconds, our_curve), (spacy_seconds, spacy_curve) = runs
    spacy_best_at, spacy_best = max(spacy_curve, key=lambda point: point[1])
    test = read_corpus(conll / "test.txt")
    texts = [document.text for document in test]
    return {
        "seconds": our_seconds,
        "spaCy seconds": spacy_seconds,
        "spaCy best dev F1": spacy_best,
        "spaCy seconds to it": spacy_best_at,
        "seconds to pass it": min(seconds for seconds, f1 in our_curve if f1 > spacy_best),
        "test F1": 100 * score(test, systems.tagger(work / "ours")(texts)).f1,
        "spaCy test F1": 100 * score(test, systems.spacy_ner(work / "spacy/model-best")(texts)).f1,
    }


def _follow(
    command: list[str], pattern: re.Pattern[str]
) -> tuple[float, list[tuple[float, float]]]:
    """The command's seconds, and each dev F1 that it prints with the time when it did."""
    started, curve = time.perf_counter(), []
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    ) as process:
        for line in process.stdout or ():
            if match := pattern.match(line):
                curve.append((time.perf_counter() - started, float(match[1])))
    if process.returncode:
        raise RuntimeError(f"failed: {command}")
    return time.perf_counter() - started, curve


def _write_doc_bin(source: Path, target: Path) -> None:
    """An article a document, on the corpus's own tokens."""
    from spacy import blank
    from spacy.tokens import Doc, DocBin

    corpus, vocab, documents = read_corpus(source), blank("en").vocab, DocBin()
    for index in range(len(corpus)):
        words, tags = (list(chain(*part)) for part in tagged_sentences(corpus[index : index + 1]))
        documents.add(Doc(vocab, words=words, ents=tags))
    documents.to_disk(target)
