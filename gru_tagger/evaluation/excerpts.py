"""Showing a place in a document: its file and line, and the text around it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gru_tagger.documents import Document, Entity

_CONTEXT = 45
_LONGEST = 300


class Piece(NamedTuple):
    """A run of text, and the entity it shows, if any."""

    text: str
    entity: Entity | None = None


def locate(document: Document, offset: int) -> str:
    """The `file:line` of the token at an offset, or else of the document."""
    line = line_at(document, offset)
    return f"{document.path}:{line}" if line else document.path


def line_at(document: Document, offset: int) -> int:
    if not document.token_lines:
        return document.line
    token = bisect_right(document.tokens, offset, key=lambda span: span[0]) - 1
    return document.token_lines[max(token, 0)]


def pieces(text: str, entities: Iterable[Entity], start: int, end: int) -> Iterator[Piece]:
    """`text[start:end]`, cut at the entities' edges."""
    for entity in entities:
        left, right = max(entity.start, start), min(entity.end, end)
        if left < right:
            if start < left:
                yield Piece(text[start:left])
            yield Piece(text[left:right], entity)
            start = right
    if start < end:
        yield Piece(text[start:end])


def excerpt(text: str, entities: Iterable[Entity], focus: Sequence[Entity]) -> list[Piece]:
    """A few whole words either side of `focus`, within its line; "…" marks a cut."""
    first, last = min(entity.start for entity in focus), max(entity.end for entity in focus)
    line_start = text.rfind("\n", 0, first) + 1
    line_end = found if (found := text.find("\n", last)) >= 0 else len(text)
    start, end = max(line_start, first - _CONTEXT), min(line_end, last + _CONTEXT)
    if start > line_start:
        start = max(start, text.find(" ", start, first) + 1)
    if end < line_end and (space := text.rfind(" ", last, end)) >= 0:
        end = space
    end = min(end, start + _LONGEST)
    before = [Piece("… ")] if start > line_start else []
    after = [Piece(" …")] if end < line_end else []
    return [*before, *pieces(text, entities, start, end), *after]
