"""What the trials do alike: write files, and run commands on them."""

import json
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from gru_tagger import Corpus, Document
from gru_tagger.corpus.writing import format_corpus


def command(*arguments: str | int | Path) -> str:
    line = [sys.executable, "-m", "gru_tagger", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write_gold(documents: Iterable[Document], path: Path, form: str = "conll") -> Path:
    path.write_text("".join(format_corpus(Corpus(tuple(documents)), form)), "utf-8")
    return path


def write_texts(documents: Mapping[int, Document], path: Path) -> Path:
    """Without their annotations."""
    records = ({"id": number, "text": document.text} for number, document in documents.items())
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def f1(gold: Path, *system: str | Path) -> float:
    return round(100 * json.loads(command("evaluate", gold, *system, "--json"))["f1"], 2)
