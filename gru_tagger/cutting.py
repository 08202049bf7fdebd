"""Cutting a long document into parts, and telling which texts are the same but for their typing."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from gru_tagger.documents import Document

STOPS, UNSPACED_STOPS = ".?!؟।", "。！？"  # what ends a sentence, before a space or at once
_SENTENCE_END = re.compile(rf"(?<=\S{{3}}[{STOPS}])\s+|(?<=[{UNSPACED_STOPS}])")
_BREAKS = [re.compile(r"\n\s*\n"), re.compile("\n"), _SENTENCE_END, re.compile(r"\s")]  # best first


def lines_and_sentences(text: str) -> set[str]:
    """The text, and each piece of it that someone could have saved as a text of its own."""
    lines = text.splitlines()
    return {text, *lines, *(sentence for line in lines for sentence in _SENTENCE_END.split(line))}


def plain_key(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    return "".join(text.casefold().split())


def parts(document: Document, most_characters: int) -> Iterator[tuple[int, Document]]:
    """Parts that add up to the document, each with its offset. No entity is cut.

    They keep their entities and unannotated stretches, but not the file's tokens.
    """
    if len(document.text) <= most_characters:
        yield 0, document
        return
    start = 0
    while start < len(document.text):
        stop = _next_cut(document, start, most_characters)
        yield start, _part(document, start, stop)
        start = stop


def _next_cut(document: Document, start: int, most: int) -> int:
    text, entities = document.text, document.entities
    if len(text) - start <= most:
        return len(text)
    found = ([m.end() for m in p.finditer(text, start + most // 2, start + most)] for p in _BREAKS)
    cut = next(filter(None, found), [start + most])[-1]
    before = bisect_left(entities, cut, key=lambda entity: entity.start)
    return max(cut, entities[before - 1].end) if before else cut


def _part(document: Document, start: int, stop: int) -> Document:
    entities, stretches = document.entities, document.unannotated
    first, last = (bisect_left(entities, at, key=lambda e: e.start) for at in (start, stop))
    own = (e._replace(start=e.start - start, end=e.end - start) for e in entities[first:last])
    first = bisect_right(stretches, start, key=lambda stretch: stretch[1])
    last = bisect_left(stretches, stop, key=lambda stretch: stretch[0])
    unknown = ((max(a, start) - start, min(b, stop) - start) for a, b in stretches[first:last])
    text, path, line = document.text[start:stop], document.path, document.line
    return Document(text, tuple(own), path=path, line=line, unannotated=tuple(unknown))
