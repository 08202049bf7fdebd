"""Times `evaluate` on two files of a million tokens against seqeval on the loaded lists."""

import json
import random
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

from seqeval.metrics import classification_report

from benchmarks.baselines import tagged_sentences
from gru_tagger.corpus import read_corpus
from gru_tagger.documents import labels_of
from gru_tagger.schemes import OUTSIDE

_WRONG_TAGS = 0.02


def measure(corpus_file: Path, tokens: int = 1_000_000) -> dict[str, float]:
    """CPU seconds of both scorers on a column corpus, repeated to size, and a corrupted copy.

    `evaluate_seconds` is the whole command in a new process: start-up, reading both files, the
    interval and the error analysis. `seqeval_seconds` is one call, without import or reading.
    """
    corpus = read_corpus(corpus_file)
    words, gold, size = [], [], 0
    for sentence, tags in cycle(zip(*tagged_sentences(corpus), strict=True)):
        words.append(sentence)
        gold.append(tags)
        if (size := size + len(tags)) >= tokens:
            break
    rng = random.Random(0)
    choices = [OUTSIDE, *(f"{prefix}-{label}" for label in labels_of(corpus) for prefix in "BI")]
    predicted = [
        [rng.choice(choices) if rng.random() < _WRONG_TAGS else tag for tag in tags]
        for tags in gold
    ]

    with TemporaryDirectory() as folder:
        gold_file = _write(Path(folder, "gold.conll"), words, gold)
        predicted_file = _write(Path(folder, "predicted.conll"), words, predicted)
        arguments = ["evaluate", gold_file, "--predictions", predicted_file, "--json"]
        started = _children_seconds()
        run = subprocess.run(
            [sys.executable, "-m", "gru_tagger", *arguments], capture_output=True, check=True
        )
        evaluate_seconds = _children_seconds() - started

    started = time.process_time()
    reference = classification_report(gold, predicted, output_dict=True)["micro avg"]["f1-score"]
    seqeval_seconds = time.process_time() - started

    f1 = json.loads(run.stdout)["f1"]
    if abs(f1 - reference) > 1e-9:
        raise RuntimeError(f"evaluate gives F1 {f1} and seqeval {reference}")
    return {
        "tokens": size,
        "evaluate_seconds": evaluate_seconds,
        "seqeval_seconds": seqeval_seconds,
        "ratio": evaluate_seconds / seqeval_seconds,
    }


def _write(path: Path, words: list[list[str]], tags: list[list[str]]) -> str:
    with path.open("w", encoding="utf-8") as file:
        for sentence in zip(words, tags, strict=True):
            file.writelines(f"{word}\t{tag}\n" for word, tag in zip(*sentence, strict=True))
            file.write("\n")
    return str(path)


def _children_seconds() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
