"""From spans as tools export them to documents: offset units, edges and overlaps."""

import re
import unicodedata
from bisect import bisect_left
from typing import NamedTuple

from gru_tagger.corpus.from_tags import AnnotatedFile
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import OFFSET_UNITS, ReadingOptions
from gru_tagger.documents import Document, Entity
from gru_tagger.errors import InputError
from gru_tagger.tokens import has_unspaced_script

CODE_POINTS, UTF16 = OFFSET_UNITS
_WIDE = re.compile("[\U00010000-\U0010ffff]")


class GivenSpan(NamedTuple):
    """A span as its file gave it. `text` is the file's copy; `line` is 0 unless it has one."""

    start: int
    end: int
    label: str
    text: str | None = None
    score: float = 1.0
    line: int = 0


class SpanRecord(NamedTuple):
    """A text and its spans. `unit` is that of the offsets, if the record states it."""

    text: str
    spans: list[GivenSpan]
    line: int
    unit: str | None = None


def wide_characters(text: str) -> list[int]:
    """The positions of the characters that take two UTF-16 units, such as most emoji."""
    return [] if text.isascii() else [match.start() for match in _WIDE.finditer(text)]


def build_from_spans(
    records: list[SpanRecord], path: str, options: ReadingOptions, notes: Notes
) -> AnnotatedFile:
    """Checks each span against its text, and reports whatever had to change."""
    unit = options.offsets or _detect_unit(records, path, notes)
    documents = []
    for record in records:
        spans = _from_utf16(record) if (record.unit or unit) == UTF16 else record.spans
        entities = []
        for given, span in zip(record.spans, spans, strict=True):
            place = f"{path}:{span.line or record.line}"
            if fault := _fault(record.text, span):
                raise InputError(
                    f"{place}: the {span.label} span from {given.start} to {given.end} {fault}. "
                    "Correct it, or name the offsets' unit with --offsets."
                )
            if entity := _trimmed(record.text, span, place, notes):
                entities.append((entity, place))
        kept = _without_overlaps(entities, len(record.text), notes)
        documents.append(Document(record.text, kept, path=path, line=record.line))
    return AnnotatedFile(path, documents)


def _from_utf16(record: SpanRecord) -> list[GivenSpan]:
    """The spans in code points. An offset inside a character becomes -1."""
    second_halves = [at + count + 1 for count, at in enumerate(wide_characters(record.text))]

    def convert(offset: int) -> int:
        before = bisect_left(second_halves, offset)
        return -1 if second_halves[before : before + 1] == [offset] else offset - before

    return [
        span._replace(start=convert(span.start), end=convert(span.end)) for span in record.spans
    ]


def _detect_unit(records: list[SpanRecord], path: str, notes: Notes) -> str:
    """The unit under which the spans fit their texts, judged where the two units differ."""
    faults, ragged = dict.fromkeys(OFFSET_UNITS, 0), dict.fromkeys(OFFSET_UNITS, 0)
    first_line, all_quoted = None, True
    for record in records:
        if record.unit or not wide_characters(record.text):
            continue
        for readings in zip(record.spans, _from_utf16(record), strict=True):
            if readings[0] == readings[1]:
                continue
            first_line = first_line or record.line
            all_quoted &= readings[0].text is not None
            for unit, span in zip(OFFSET_UNITS, readings, strict=True):
                if _fault(record.text, span):
                    faults[unit] += 1
                else:
                    ragged[unit] += _ragged_edges(record.text, span)
    if first_line is None:
        return CODE_POINTS
    best, other = sorted(OFFSET_UNITS, key=lambda unit: (faults[unit], ragged[unit]))
    if not (faults[other] or all_quoted or 2 * ragged[best] < ragged[other]):
        raise InputError(
            f"{path}:{first_line}: the text has emoji or other wide characters, and the spans fit "
            "both ways to count them. Add --offsets utf-16 for a file from a browser tool such as "
            "Doccano, or else --offsets code-points."
        )
    if best == UTF16 or not all_quoted:
        name = "UTF-16 units" if best == UTF16 else "code points"
        notes.add(f"{path}:{first_line}", f"read the offsets as {name}, which fit the text best")
    return best


def _fault(text: str, span: GivenSpan) -> str | None:
    if not 0 <= span.start <= span.end <= len(text):
        return f"does not fit its text of {len(text)} characters"
    found = text[span.start : span.end]
    if span.text is not None and span.text != found and _letters(span.text) != _letters(found):
        return f"covers {quote(found)}, but the file says {quote(span.text)}"
    return None


def _letters(text: str) -> str:
    """Tools trim their copy of a span's text, and Label Studio escapes its line breaks."""
    return "".join(unicodedata.normalize("NFC", text).replace("\\n", "").split())


def _ragged_edges(text: str, span: GivenSpan) -> int:
    found = text[span.start : span.end]
    spaces = found[:1].isspace() + found[-1:].isspace()
    return spaces + _is_mid_word(text, span.start) + _is_mid_word(text, span.end)


def _is_mid_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    in_word = len(pair) == 2 and all(unicodedata.category(c)[0] in "LMN" for c in pair)
    return in_word and not has_unspaced_script(pair)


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
    if _is_mid_word(text, start) or _is_mid_word(text, end):
        notes.add(place, "kept a span that starts or ends mid-word")
    return Entity(start, end, span.label, trimmed, span.score)


def _without_overlaps(
    entities: list[tuple[Entity, str]], length: int, notes: Notes
) -> tuple[Entity, ...]:
    """Of spans that overlap the longest stays, and of equals the first."""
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
