"""The many ways to write a span in a record."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gru_tagger.corpus.notes import BadRecord, Notes, quote
from gru_tagger.corpus.records.names import SpanNames, record_names, span_names
from gru_tagger.corpus.spans.given import GivenSpan

_ONE_WORD, _BRAT_ID = re.compile(r"[\w-]+"), re.compile(r"T[0-9]+")


def has_offsets(value: Any) -> bool:
    """Whether a value is a list that starts with a labelled span with offsets."""
    item = value[0] if isinstance(value, list) and value else None
    if isinstance(item, dict):
        names = span_names(tuple(item))
        return bool((names.starts or names.ranges) and names.labels)
    if not isinstance(item, list) or not 1 < len(item) < 7:
        return False
    return len(_split(item)[0]) > 1 and (isinstance(item[-1], str) or len(item) > 2)


class SpanParser:
    """Gathers one record's `spans` with offsets, and its `mentions` with only a text and label."""

    def __init__(self, text: str, label_names: Mapping[str, str], place: str, notes: Notes) -> None:
        self.spans: list[GivenSpan] = []
        self.mentions: list[tuple[str, str]] = []
        self.counts_tokens = False
        self._text, self._label_names, self._place, self._notes = text, label_names, place, notes

    def take(self, value: list | dict) -> None:
        """Adds all that a record's field of spans holds."""
        for item in self._ungrouped(value) if isinstance(value, dict) else value:
            if isinstance(item, dict):
                self._take_object(item)
            elif isinstance(item, list):
                self._take_list(item)
            else:
                raise _not_a_span(item)

    def _ungrouped(self, groups: dict) -> Iterator[Any]:
        """The spans of an object that lists them by label, by text, or a column a key."""
        names = span_names(tuple(groups))
        if names.labels and (names.starts or names.copies):
            columns = [cells if isinstance(cells, list) else [cells] for cells in groups.values()]
            if len({*map(len, columns)}) > 1:
                raise _not_a_span(groups)
            yield from (dict(zip(groups, row, strict=True)) for row in zip(*columns, strict=True))
            return
        if inner := [key for key in record_names(tuple(groups)).spans if key != "label"]:
            groups = {"": groups[inner[0]]}
        for key, group in groups.items():
            if isinstance(group, dict) and not key:
                yield from self._ungrouped(group)
            elif isinstance(group, dict):  # CLUENER: {label: {text: [[start, end]]}}
                yield from ({"label": key, "text": t, "offsets": at} for t, at in group.items())
            elif isinstance(group, str):
                yield [group, key]
            else:
                for item in group if isinstance(group, list) else filter(None, [group]):
                    yield _labelled(item, key) if key else item

    def _take_list(self, item: list) -> None:
        offsets, strings = _split(item)
        if len(offsets) == 3 and not strings:
            strings = [offsets.pop()]
        if len(offsets) >= 2 and strings:
            start, end = offsets[:2]
            copy = None
            if len(strings) > 1:
                copy = next((s for s in strings if s == self._text[start:end]), None)
                copy = copy or next((s for s in strings if s and s in self._text), None)
                if copy is not None:
                    strings.remove(copy)
                strings.sort(key=lambda string: _BRAT_ID.fullmatch(string) is not None)
            self.spans.append(GivenSpan(start, end, self._label(strings[0], item), copy))
        elif len(item) == 2 and all(isinstance(part, str) for part in item):
            mention, label = reversed(item) if self._label_comes_first(*item) else item
            self.mentions.append((mention, self._label(label, item)))
        else:
            raise _not_a_span(item)

    def _label_comes_first(self, first: str, second: str) -> bool:
        """A label such as "company" may be a word of the text too."""
        if second not in self._text:
            return False
        if first in self._text:
            return first.islower() and second.istitle()
        return not second.islower() or _ONE_WORD.fullmatch(first) is not None

    def _take_object(self, item: dict) -> None:
        if item.get("answer") in ("reject", "ignore"):
            event = "read a span that was rejected or ignored as no entity, though it may be one"
            self._notes.add(self._place, event)
            return
        first, stop, text = item.get("start"), item.get("end"), item.get("text")
        if (
            type(first) is int
            and type(stop) is int
            and type(text) is type(item.get("label")) is str
        ):
            label = self._label(item["label"], item)  # the commonest shape, quickly
            self.spans.append(GivenSpan(first, stop, label, text, _score(item)))
            return
        names = span_names(tuple(item))
        ranges, copy = self._ranges(item, names), _string(item, names.copies)
        keys = [key for key in names.labels if item[key] is not None]
        if not keys:
            raise _not_a_span(item)
        if copy is None and ranges and item[keys[0]] == self._text[ranges[0][0] : ranges[0][1]]:
            if len(keys) > 1:  # what looked like the label is the span's text
                del keys[0]
            elif keys == ["entity"] and len(names.near_copies) == 1:
                raise BadRecord(f"the span {quote(item)} has its text, but no label.")
        given = item[keys[0]]
        labels = [self._label(x, item) for x in (given if isinstance(given, list) else [given])]
        if not labels:
            self._notes.add(self._place, "dropped a span that has no label")
        near = None if copy else _string(item, [k for k in names.near_copies if k != keys[0]])
        if not ranges:
            if not (mention := copy or near):
                raise _not_a_span(item)
            self.mentions += [(mention, label) for label in labels]
        for start, end, own_copy in ranges:
            checked = own_copy or (copy if len(ranges) == 1 else None)
            if not checked and near:
                checked = self._if_a_copy(near, self._text[start:end])
            for label in labels:
                self.spans.append(GivenSpan(start, end, label, checked, _score(item)))

    def _if_a_copy(self, value: str, covered: str) -> str | None:
        """A value that may be normalised is a copy if it stands here, or only elsewhere."""
        if value == covered:
            return value
        return value if value.lower() not in covered.lower() and value in self._text else None

    def _ranges(self, item: dict, names: SpanNames) -> list[tuple[int, int, str | None]]:
        """The start, end and any copy of each stretch that an object marks."""
        start, end = _first(item, names.starts), _first(item, names.ends)
        self.counts_tokens |= names.counts_tokens
        if type(start) is type(end) is int:
            return [(start, end, None)]
        if end is None and not isinstance(start, int | float):
            given = next((item[k] for k in names.ranges if isinstance(item[k], list | dict)), None)
            if given:
                nested = isinstance(given, list) and isinstance(given[0], list | dict)
                return [_range(part, item) for part in (given if nested else [given])]
            if start is None:
                return []
        first, length = _number(start), _number(_first(item, names.lengths))
        stop = first + length if end is None and first is not None and length else _number(end)
        if first is None or stop is None:
            raise _not_a_span(item)
        return [(first, stop, None)]

    def _label(self, label: Any, item: Any) -> str:
        if isinstance(label, list) and label:  # a path in a taxonomy
            label = label[-1]
        if type(label) is int:
            if str(label) not in self._label_names:
                raise BadRecord(
                    f"the label {label} has no name. Give the names, from 0 up, with --labels."
                )
            return self._label_names[str(label)]
        if not isinstance(label, str) or not label.strip():
            raise _not_a_span(item)
        return label.strip()


def _labelled(item: Any, label: str) -> Any:
    if isinstance(item, dict):
        return item if span_names(tuple(item)).labels else item | {"label": label}
    return [*item, label] if isinstance(item, list) else {"text": item, "label": label}


def _split(item: list) -> tuple[list, list]:
    """The offsets in a list, and its strings."""
    if len(item) == 3 and type(item[0]) is type(item[1]) is int and type(item[2]) is str:
        return item[:2], item[2:]
    flat = [part for value in item for part in (value if isinstance(value, list) else [value])]
    strings = [part for part in flat if isinstance(part, str)]
    numbers = [_number(part) for part in flat if not isinstance(part, str)]
    if not numbers and len(flat) > 2:  # offsets in quotes
        numbers, strings = [_number(part) for part in flat[:2]], strings[2:]
    offsets = [number for number in numbers if number is not None]
    return (offsets if None not in numbers[:2] else []), strings


def _range(part: Any, item: dict) -> tuple[int, int, str | None]:
    copy = None
    if isinstance(part, dict):
        names = span_names(tuple(part))
        copy = _string(part, names.copies)
        part = [_first(part, names.starts), _first(part, names.ends)]
    start, end = map(_number, part) if isinstance(part, list) and len(part) == 2 else (None, None)
    if start is None or end is None:
        raise _not_a_span(item)
    return start, end, copy


def _score(item: dict) -> float:
    score = item.get("score")
    return float(score) if isinstance(score, (int, float)) and 0 <= score <= 1 else 1.0


def _first(item: dict, keys: tuple[str, ...]) -> Any:
    return item[keys[0]] if keys else None


def _string(item: dict, keys: Iterable[str]) -> str | None:
    for key in keys:
        value = item[key]
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, str):
            return value
    return None


def _number(value: Any) -> int | None:
    if type(value) is int:
        return value
    text = str(value).strip().removesuffix(".0") if isinstance(value, str | float) else ""
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 20 else None


def _not_a_span(item: Any) -> BadRecord:
    return BadRecord(f"{quote(item)} is not a span with a start, an end and a label's name.")
