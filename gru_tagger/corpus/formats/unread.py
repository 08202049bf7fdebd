"""Naming the kinds of text file that hold no annotations in a format that is read."""

import re
from collections import Counter

from gru_tagger.corpus.spreadsheets import DELIMITERS
from gru_tagger.corpus.tag_spelling import has_tag
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE

_ADVICE = "Export the annotations as JSON Lines or CoNLL."
_BESIDE = "A second file is found by its name: A.txt with A.ann, or A.words.txt with A.tags.txt."
_KINDS = {
    "XML or HTML": re.compile(r"\A\s*<(?:\?xml|!doctype|!--|\w[\w:.-]*(?:\s+[\w:.-]+=|>))", re.I),
    "text with inline XML tags": re.compile(r"<(\w+)[^<>\n]*>[^<>\n]+</\1>"),
    "Rasa's YAML or Markdown": re.compile(r"^\s*- .*\[[^\[\]\n]+\][({]", re.M),
    "WebAnno TSV 2": re.compile(r"\A\s*# (?:de\.tudarmstadt|webanno\.custom)\."),
}


def check_is_annotated(lines: list[str], sample: list[str], path: str) -> None:
    """Refuses markup and prose. Rows that have tags pass, as their tokens may be markup too."""
    rows = [re.split(r"[\s,;|]+", line.strip()) for line in sample]
    if 2 * sum(map(_is_tagged, rows)) > len(rows):
        if len(rows) > 1 and all(has_tag([cell]) for row in rows for cell in row):
            raise InputError(f"{path}: holds tags without their words. {_BESIDE}")
        return
    head = "\n".join(line[:2000] for line in lines[:50])
    for kind, pattern in _KINDS.items():
        if pattern.search(head):
            raise InputError(f"{path}: looks like {kind}, which is not read. {_ADVICE}")
    if _is_prose(sample):
        raise InputError(f"{path}: looks like plain text, with no annotations. {_BESIDE}")


def _is_tagged(row: list[str]) -> bool:
    """Stricter than `has_tag` in the middle of a row, where prose has words such as "e-mail"."""
    return has_tag([row[0], row[-1]]) or any(c == OUTSIDE or c[:2] in ("B-", "I-") for c in row)


def _is_prose(sample: list[str]) -> bool:
    """Whether lines of words are too uneven to be rows of cells, however they are split."""
    if not sample or 2 * sum(len(line.split(" ")) > 4 for line in sample) <= len(sample):
        return False
    for delimiter in (None, *DELIMITERS):
        width, count = Counter(len(line.split(delimiter)) for line in sample).most_common(1)[0]
        if width > 1 and count > max(0.8 * len(sample), 1):
            return False
    return True
