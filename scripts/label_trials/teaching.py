"""`train --teacher` on 400 random sentences and the other text, against `train` on those alone."""

import random
import time
from pathlib import Path
from typing import Any

from gru_tagger import read_corpus
from label_trials.steps import command, f1, write_gold, write_texts

GOLD_SENTENCES = 400


def measure(corpus: Path, teacher: str, work: Path) -> dict[str, Any]:
    rest, test = dict(enumerate(read_corpus(corpus / "train.txt"))), corpus / "test.txt"
    drawn = random.Random(0).sample(range(len(rest)), GOLD_SENTENCES)
    gold = write_gold([rest.pop(number) for number in drawn], work / "gold.conll")
    texts = write_texts(rest, work / "texts.jsonl")

    alone, taught = work / "alone", work / "taught"
    started = time.monotonic()
    command(
        "train", gold, "--teacher", teacher, "--unlabelled", texts, "--out", taught, "--overwrite"
    )
    minutes = (time.monotonic() - started) / 60
    command("train", gold, "--out", alone, "--overwrite")

    test_texts = write_texts(dict(enumerate(read_corpus(test))), work / "test_texts.jsonl")
    labelled = work / "test_labelled.jsonl"
    labelled.unlink(missing_ok=True)
    command("label", test_texts, "--teacher", taught / "teacher", "--out", labelled)
    return {
        "alone": f1(test, "--model", alone),
        "taught": f1(test, "--model", taught),
        "teacher": f1(test, "--predictions", labelled),
        "minutes": round(minutes, 1),
    }
