"""Finding out what a file's offsets count, and turning them into code points."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import NamedTuple

import regex

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import CODE_POINTS, GRAPHEMES, UTF8, UTF16, ReadingOptions
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord, fault_of, ragged_edges
from gru_tagger.documents import place_of
from gru_tagger.errors import InputError

_WIDE = re.compile("[\U00010000-\U0010ffff]")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_JOINS_A_GRAPHEME = regex.compile(r"[\r\p{M}\p{Cf}\p{Sk}\u1100-\u11ff\U0001f1e6-\U0001f1ff]")
_UNIT_NAMES = {
    CODE_POINTS: "code points",
    UTF16: "UTF-16 units",
    UTF8: "UTF-8 bytes",
    GRAPHEMES: "graphemes",
}
_SPANS_JUDGED = 1000


class _Counting(NamedTuple):
    unit: str
    crlf_once: bool = False
    inclusive: bool = False

    def describe(self) -> str:
        crlf = " with a CRLF as one" * self.crlf_once
        return _UNIT_NAMES[self.unit] + crlf + " with the end included" * self.inclusive


_COUNTINGS = (
    _Counting(CODE_POINTS),
    _Counting(UTF16),
    _Counting(CODE_POINTS, crlf_once=True),
    _Counting(UTF16, crlf_once=True),
    _Counting(GRAPHEMES),
    _Counting(UTF8),
    _Counting(CODE_POINTS, inclusive=True),
)


@dataclass
class _Fit:
    """How spans fit under one counting, where it differs from another. Misfits include faults."""

    spans: int = 0
    faults: int = 0
    misfits: int = 0
    ragged_edges: int = 0
    all_copied: bool = True
    place: str = ""


def wide_characters(text: str) -> list[int]:
    """The positions of the characters that take two UTF-16 units, such as most emoji."""
    return [] if text.isascii() else [match.start() for match in _WIDE.finditer(text)]


def in_code_points(
    records: list[SpanRecord], options: ReadingOptions, notes: Notes
) -> list[SpanRecord]:
    """One file's records with their offsets in code points, less those that do not fit."""
    given = options.offsets if options.offsets in _UNIT_NAMES else None
    countings = {
        unit: _detect([r for r in records if r.unit == unit and r.spans], unit, given, notes)
        for unit in dict.fromkeys(record.unit for record in records)
    }
    good = []
    for record in records:
        spans = _converted(record, countings[record.unit])
        if not _all_fit(record.text, spans):
            spans = _by_copies(record, notes) or spans
            if faults := list(_faults(record, spans)):
                notes.refuse(record.path, *faults)
                continue
        good.append(record if spans is record.spans else record._replace(spans=spans))
    return good


def _all_fit(text: str, spans: list[GivenSpan]) -> bool:
    return not any(map(fault_of, repeat(text), spans))


def _faults(record: SpanRecord, spans: list[GivenSpan]) -> Iterator[tuple[int, str]]:
    for given, span in zip(record.spans, spans, strict=True):
        if fault := fault_of(record.text, span):
            cause = f"the {span.label} span from {given.start} to {given.end} {fault}."
            yield span.line or record.line, cause


def _by_copies(record: SpanRecord, notes: Notes) -> list[GivenSpan] | None:
    """Spans that count in another way than the rest of their file, as their copies prove."""
    if all(span.text for span in record.spans):
        for counting in _COUNTINGS:
            if _all_fit(record.text, spans := _converted(record, counting)):
                event = f"read one record's offsets as {counting.describe()}, unlike the others"
                notes.add(place_of(record.path, record.line), event)
                return spans
    return None


def _detect(
    records: list[SpanRecord], stated: str | None, given: str | None, notes: Notes
) -> _Counting:
    """The counting that fits best. `stated` is the records' unit, and `given` the user's."""
    best = usual = _Counting(stated or given or CODE_POINTS)
    unusual = [r for r in records if not r.text.isascii() or "\r" in r.text]
    place = ""
    for rival in _COUNTINGS:
        # Doccano's grapheme mode sends back the unit that a record was imported with.
        allowed = rival.unit == usual.unit or not (given or (stated and rival.unit != GRAPHEMES))
        if allowed and rival != best:
            ours, theirs = _compare(records if rival.inclusive else unusual, best, rival)
            if _wins(rival, theirs, ours):
                best, place = rival, theirs.place
    if not (stated or given) and best.unit in (CODE_POINTS, UTF16) and not best.inclusive:
        twin = best._replace(unit=UTF16 if best.unit == CODE_POINTS else CODE_POINTS)
        ours, theirs = _compare(unusual, best, twin)
        if ours.spans and not ours.all_copied:
            if not theirs.faults and 2 * ours.ragged_edges >= theirs.ragged_edges:
                raise InputError(
                    f"{ours.place}: the text has emoji or other wide characters, and the spans fit "
                    "both ways to count them. Add --offsets utf-16 for a file from a browser tool "
                    "such as Doccano, or else --offsets code-points."
                )
            place = place or ours.place
    if place:
        notes.add(place, f"read the offsets as {best.describe()}, which fit the text best")
    if not (stated or given or best.crlf_once) and best.unit in (CODE_POINTS, UTF16):
        ours, theirs = _compare(unusual, best, best._replace(crlf_once=True))
        if ours.spans and not theirs.faults and theirs.misfits <= ours.misfits:
            event = "counted a CRLF as two characters; the spans also fit --offsets graphemes"
            notes.add(ours.place, event + ", which counts it as one")
    return best


def _wins(rival: _Counting, theirs: _Fit, ours: _Fit) -> bool:
    """Whether to count as the rival does. The rarer its kind, the more proof it needs."""
    if rival == _Counting(UTF16):
        return (theirs.faults, theirs.ragged_edges) < (ours.faults, ours.ragged_edges)
    if (rival.inclusive or rival.unit == UTF8) and ours.spans < 3 and not ours.all_copied:
        return False
    often_wrong = (2 if rival.inclusive else 4) * ours.misfits > ours.spans
    return often_wrong and theirs.faults <= ours.faults and 2 * theirs.misfits < ours.misfits


def _compare(records: list[SpanRecord], first: _Counting, second: _Counting) -> tuple[_Fit, _Fit]:
    differing = (
        (record, readings)
        for record in records
        for readings in zip(_converted(record, first), _converted(record, second), strict=True)
        if readings[0] != readings[1]
    )
    fits = _Fit(), _Fit()
    for record, readings in islice(differing, _SPANS_JUDGED):
        for fit, span in zip(fits, readings, strict=True):
            is_faulty = fault_of(record.text, span) is not None
            ragged = 0 if is_faulty else ragged_edges(record.text, span)
            fit.spans += 1
            fit.faults += is_faulty
            fit.misfits += is_faulty or ragged > 0
            fit.ragged_edges += ragged
            fit.all_copied &= span.text is not None
            fit.place = fit.place or place_of(record.path, record.line)
    return fits


def _converted(record: SpanRecord, counting: _Counting) -> list[GivenSpan]:
    """The spans in code points. An offset inside a character becomes -1."""
    if counting == _COUNTINGS[0]:
        return record.spans
    stretches = _uneven_stretches(record.text, counting)
    if not stretches and not counting.inclusive:
        return record.spans
    starts, ends, shifts = [], [], [0]
    for position, length, units in stretches:
        starts.append(position - shifts[-1])
        ends.append(starts[-1] + units)
        shifts.append(shifts[-1] + length - units)

    def convert(offset: int) -> int:
        passed = bisect_right(ends, offset)
        return -1 if passed < len(starts) and starts[passed] < offset else offset + shifts[passed]

    return [
        span._replace(start=convert(span.start), end=convert(span.end + counting.inclusive))
        for span in record.spans
    ]


def _uneven_stretches(text: str, counting: _Counting) -> list[tuple[int, int, int]]:
    """The position, code points and units of each character for which the two numbers differ."""
    found = []
    if counting.unit == UTF16:
        found = [(position, 1, 2) for position in wide_characters(text)]
    elif counting.unit == UTF8:
        matches = _NOT_ASCII.finditer(text)
        found = [(m.start(), 1, len(m[0].encode(errors="surrogatepass"))) for m in matches]
    elif counting.unit == GRAPHEMES and _JOINS_A_GRAPHEME.search(text):
        found = [(m.start(), len(m[0]), 1) for m in regex.finditer(r"\X", text) if len(m[0]) > 1]
    if counting.crlf_once and "\r\n" in text:
        return sorted(found + [(match.start(), 2, 1) for match in re.finditer("\r\n", text)])
    return found
