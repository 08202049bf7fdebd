"""brat's standoff format: a text in NAME.txt and its annotations in NAME.ann."""

import re

from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord
from gru_tagger.errors import InputError

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_OTHER = re.compile(r"(?:[REAMN#]\w*|\*)\s")


def read_brat(lines: list[str], text: str, path: str, notes: Notes) -> SpanRecord:
    """The text-bound annotations among an .ann file's lines."""
    spans = []
    for number, line in enumerate(lines, 1):
        place = f"{path}:{number}"
        if match := _TEXT_BOUND.fullmatch(line):
            label, offsets, copy = match.groups()
            pieces = _pieces(offsets, text)
            if len(pieces) > 1:
                notes.add(place, "read each piece of a discontinuous span as an entity")
            copy = copy if len(pieces) == 1 and copy else None
            spans += [GivenSpan(start, end, label, copy, line=number) for start, end in pieces]
        elif _OTHER.match(line):
            notes.add(place, "passed over a relation, event, attribute or note")
        elif line.strip():
            raise InputError(f"{place}: {quote(line)} is not like 'T1<tab>PER 0 3<tab>Ada'.")
    # A text that gained Windows line ends after it was annotated.
    if "\r\n" in text and not _fits(spans, text) and _fits(spans, text.replace("\r\n", "\n")):
        notes.add(path, "counted each CRLF as one character, as the offsets do")
        text = text.replace("\r\n", "\n")
    return SpanRecord(text, spans, path, 1)


def _pieces(offsets: str, text: str) -> list[tuple[int, int]]:
    """A span's fragments. brat cuts one at a line break, so those with a blank between rejoin."""
    pieces: list[tuple[int, int]] = []
    for start, end in sorted(tuple(map(int, pair.split())) for pair in offsets.split(";")):
        if pieces and not text[pieces[-1][1] : start].strip():
            start = pieces.pop()[0]
        pieces.append((start, end))
    return pieces


def _fits(spans: list[GivenSpan], text: str) -> bool:
    return all(text[s.start : s.end].split() == s.text.split() for s in spans if s.text)
