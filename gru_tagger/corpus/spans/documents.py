"""From spans in code points to a document: edges and overlaps."""

import re
from itertools import pairwise

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord, is_mid_word
from gru_tagger.documents import Document, Entity, place_of


def build_from_spans(record: SpanRecord, notes: Notes) -> Document:
    """The record's document. Whatever had to change is noted."""
    text, path, line, tokens = record.text, record.path, record.line, record.tokens
    entities = []
    for span in record.spans:
        place = place_of(path, span.line or line)
        if entity := _trimmed(text, span, place, notes):
            entities.append((entity, place))
    kept = _without_overlaps(entities, len(text), notes)
    starts, token_lines = (0,) if tokens else (), (line,) * len(tokens)
    unannotated = _between(kept, record.unannotated, len(text)) if record.unannotated else ()
    return Document(text, kept, tokens, starts, path, line, token_lines, unannotated)


def _between(
    entities: tuple[Entity, ...], stretches: tuple[tuple[int, int], ...], length: int
) -> tuple[tuple[int, int], ...]:
    """What lies in the stretches, and in no entity."""
    flags = bytearray(length)
    for start, end in stretches:
        flags[start:end] = b"u" * (end - start)
    for entity in entities:
        flags[entity.start : entity.end] = bytes(len(entity.text))
    return tuple(match.span() for match in re.finditer(b"u+", flags))


def _trimmed(text: str, span: GivenSpan, place: str, notes: Notes) -> Entity | None:
    found = text[span.start : span.end]
    trimmed = found.strip()
    if not trimmed:
        notes.add(place, "dropped a span that is empty or only white space")
        return None
    if trimmed != found:
        notes.add(place, "trimmed white space from the edge of a span")
    start = span.end - len(found.lstrip())
    end = start + len(trimmed)
    if is_mid_word(text, start) or is_mid_word(text, end):
        notes.add(place, "kept a span that starts or ends mid-word")
    return Entity(start, end, span.label, trimmed, span.score)


def _without_overlaps(
    entities: list[tuple[Entity, str]], length: int, notes: Notes
) -> tuple[Entity, ...]:
    """Of spans that overlap the longest stays, and of equals the first."""
    if all(before.end <= after.start for (before, _), (after, _) in pairwise(entities)):
        return tuple(entity for entity, _ in entities)
    taken, kept = bytearray(length), set()
    for entity, place in sorted(entities, key=lambda pair: -len(pair[0].text)):
        if entity in kept:
            notes.add(place, "dropped a duplicate span")
        elif taken.find(1, entity.start, entity.end) >= 0:
            notes.add(place, "dropped a span that is nested in or overlaps one at least as long")
        else:
            taken[entity.start : entity.end] = b"\1" * len(entity.text)
            kept.add(entity)
    return tuple(sorted(kept))
