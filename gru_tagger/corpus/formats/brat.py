"""brat's standoff format: a text in NAME.txt and its annotations in NAME.ann."""

import re
from itertools import product
from typing import NamedTuple

from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_OTHER = re.compile(r"(?:[REAMN#]\w*|\*)\s")


class _Mark(NamedTuple):
    line: int
    label: str
    fragments: list[tuple[int, ...]]
    copy: str | None


def read_brat(lines: list[str], text: str, path: str, notes: Notes) -> list[SpanRecord]:
    """The text with the text-bound annotations among its .ann file's lines, unless one is bad."""
    marks, faults = [], []
    for number, line in enumerate(lines, 1):
        if match := _TEXT_BOUND.fullmatch(line):
            fragments = sorted(tuple(map(int, pair.split())) for pair in match[2].split(";"))
            marks.append(_Mark(number, match[1], fragments, match[3]))
        elif _OTHER.match(line):
            notes.add(f"{path}:{number}", "passed over a relation, event, attribute or note")
        elif line.strip():
            faults.append((number, f"{quote(line)} is not like 'T1<tab>PER 0 3<tab>Ada'."))
    if faults:
        notes.refuse(path, *faults)
        return []
    text, shift = _as_annotated(text, marks, path, notes)
    spans = []
    for number, label, fragments, copy in marks:
        pieces = _pieces([(start - shift, end - shift) for start, end in fragments], text)
        if len(pieces) > 1:
            notes.add(f"{path}:{number}", "read each piece of a discontinuous span as an entity")
        copy = copy.lstrip("\ufeff") if len(pieces) == 1 and copy else None
        spans += [GivenSpan(start, end, label, copy, line=number) for start, end in pieces]
    return [SpanRecord(text, spans, path, 1)]


def _as_annotated(text: str, marks: list[_Mark], path: str, notes: Notes) -> tuple[str, int]:
    """The text that the offsets count, and 1 if they also count a byte-order mark before it."""
    for shift, counted in product((0, 1), (text, text.replace("\r\n", "\n"))):
        with_mark = "\ufeff" * shift + counted
        if all(_fits(mark, with_mark) for mark in marks):
            if counted != text:  # it gained Windows line ends after it was annotated
                notes.add(path, "counted each CRLF as one character, as the offsets do")
            if shift:
                notes.add(path, "read offsets that count a byte-order mark")
            return counted, shift
    return text, 0


def _pieces(fragments: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """brat cuts a span at a line break, so fragments with a blank between rejoin."""
    pieces: list[tuple[int, int]] = []
    for start, end in fragments:
        start = 0 if start == -1 else start  # the span took in the byte-order mark
        if pieces and not text[pieces[-1][1] : start].strip():
            start = pieces.pop()[0]
        pieces.append((start, end))
    return pieces


def _fits(mark: _Mark, text: str) -> bool:
    covered = " ".join(text[start:end] for start, end in mark.fragments)
    return not mark.copy or covered.split() == mark.copy.split()
