"""The records of a JSON or JSON Lines file, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gru_tagger.corpus.formats.token_rows import plain
from gru_tagger.errors import InputError

MAX_NESTING = 100
TEXT_FIELDS = ("text", "data", "content", "sentence", "document", "body", "raw")
_START = re.compile(r'\s*(\{\s*["\'}]|\[\s*[\[{"\]])')
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


def looks_like_json(head: str) -> bool:
    return _START.match(head) is not None


def find_field(record: Mapping[str, Any], names: Iterable[str], kind: type) -> str | None:
    """The key with the first of these names, in any case, whose value is of that kind."""
    spellings = None
    for name in names:
        if name in record and isinstance(record[name], kind):
            return name
        spellings = spellings or {plain(key): key for key in record}
        if (key := spellings.get(plain(name))) is not None and isinstance(record[key], kind):
            return key
    return None


def json_records(lines: Iterable[str], path: str) -> Iterator[tuple[int, Any]]:
    """Streams JSON Lines; reads the rest whole once a value does not end on its line.

    The items of a top-level array count as records. `lines` keep their ends.
    """
    lines = iter(lines)
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")
        if not line.strip():
            continue
        try:
            value = _DECODER.decode(line)
        except (ValueError, RecursionError):
            yield from _records_in_text(line + "".join(lines), number, path)
            return
        if line.count("[") + line.count("{") > MAX_NESTING:
            _check_nesting(value, f"{path}:{number}")
        for record in value if _is_array_of_records(value) else [value]:
            yield number, record


def _is_array_of_records(value: Any) -> bool:
    """False for spaCy's `[text, {"entities": ...}]`, which is one record."""
    return isinstance(value, list) and [type(item) for item in value[:3]] != [str, dict]


def _records_in_text(text: str, first_line: int, path: str) -> Iterator[tuple[int, Any]]:
    def skip_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    line, counted, position = first_line, 0, skip_space(0)
    in_array = False
    while position < len(text):
        if not in_array and re.match(r"\[\s*[\[{]", text[position : position + 1000]):
            in_array, position = True, skip_space(position + 1)
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except ValueError as error:
            # A record that is cut short is noticed only at the start of the next.
            stop = getattr(error, "pos", position)
            line += text[position:stop].rstrip().count("\n")
            cause = getattr(error, "msg", "a number is too long")
            raise InputError(f"{path}:{line}: not valid JSON ({cause}).") from error
        except RecursionError as error:
            raise _too_deep(f"{path}:{line}") from error
        _check_nesting(value, f"{path}:{line}")
        for record in value if not in_array and _is_array_of_records(value) else [value]:
            yield line, record
        position = skip_space(position)
        if text.startswith(",", position):
            position = skip_space(position + 1)
        if in_array and text.startswith("]", position):
            in_array, position = False, skip_space(position + 1)
    if in_array:
        raise InputError(f"{path}:{line}: the JSON array is not closed. Is the file cut short?")


def _check_nesting(value: Any, place: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, list | dict)]
        if not containers:
            return
        level = [x for c in containers for x in (c.values() if isinstance(c, dict) else c)]
    raise _too_deep(place)


def _too_deep(place: str) -> InputError:
    return InputError(f"{place}: the JSON is nested past the limit of {MAX_NESTING} levels.")
