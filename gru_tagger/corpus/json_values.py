"""The records of a JSON or JSON Lines file, each with its line."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any

import msgspec

from gru_tagger.corpus.sources import MAX_FILE_BYTES
from gru_tagger.errors import InputError

MAX_NESTING = 100
TEXT_FIELDS = ("text", "data", "content", "sentence", "document", "body", "raw")
_START = re.compile(r'\s*(\{\s*["\'}]|\[\s*[\[{"\]])')
_SPACE = re.compile(r"\s*")
_LINES_TO_TELL_THE_LAYOUT = 20


def _float(digits: str) -> float | msgspec.Raw:
    number = float(digits)
    return number if math.isfinite(number) else msgspec.Raw(digits)


def _integer(digits: str) -> int | msgspec.Raw:
    try:
        return int(digits)
    except ValueError:  # past Python's limit on digits
        return msgspec.Raw(digits)


_decode_quickly = msgspec.json.Decoder().decode
# For what msgspec refuses: control characters, lone surrogates, NaN, and numbers too large for
# Python, which keep their digits.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=_float, parse_int=_integer, parse_constant=lambda name: None
)


def looks_like_json(head: str) -> bool:
    return _START.match(head) is not None


def json_records_or_errors(
    lines: Iterable[str], path: str, check_decoded: Callable[[str, int], None]
) -> Iterator[tuple[int, Any]]:
    """Streams JSON Lines, with an `InputError` in the place of each bad line.

    Once a value is spread over lines the rest is read whole, and an error in it is raised. The
    items of a top-level array count as records. `lines` keep their ends.
    """
    numbered: Iterator[tuple[int, str]] = enumerate(lines, 1)
    has_whole_lines = False
    while entry := next(numbered, None):
        number, line = entry
        try:
            value = _decode_quickly(line)
            is_simple = type(value) is dict and (
                len(line) <= 2 * MAX_NESTING or line.count("[") + line.count("{") <= MAX_NESTING
            )
        except (ValueError, RecursionError):
            is_simple = False
        if is_simple:
            has_whole_lines = True
            yield number, value
            continue

        line = line.removeprefix("\ufeff")
        try:
            check_decoded(line, number)
            records = list(_records_in_text(line, number, path))
            has_whole_lines |= bool(records)
        except InputError as error:
            records = [(number, error)]
            is_bracket = line.strip() in ("{", "[")
            if is_bracket or (not has_whole_lines and _is_unfinished(line)):
                wanted = 2 if is_bracket else _LINES_TO_TELL_THE_LAYOUT
                ahead = list(islice(numbered, wanted))
                numbered = chain(ahead, numbered)
                has_whole_lines = _are_json_lines(ahead, are_last=len(ahead) < wanted)
                if not has_whole_lines:
                    text = _joined(chain([line], (later for _, later in numbered)), path)
                    check_decoded(text, number)
                    yield from _records_in_text(text, number, path)
                    return
        yield from records


def _is_unfinished(line: str) -> bool:
    """Whether further lines could make a value of it."""
    try:
        _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return not line[error.pos :].strip() or error.msg.startswith("Unterminated")
    except RecursionError:
        pass
    return False


def _are_json_lines(lines: list[tuple[int, str]], are_last: bool) -> bool:
    """Inside a value, no whole record can be followed by another or by the end of the file."""

    def is_whole(line: str) -> bool:
        try:
            return line[0] in "{[" and _DECODER.decode(line) is not None
        except (ValueError, RecursionError):
            return False

    whole = [is_whole(line) for _, line in lines if line.strip()]
    return any(first and second for first, second in pairwise([*whole, are_last]))


def _joined(lines: Iterable[str], path: str) -> str:
    text, size = io.StringIO(newline=""), 0
    for line in lines:
        if (size := size + text.write(line)) > MAX_FILE_BYTES:
            raise InputError(f"{path}: JSON past the limit of 1 GiB. Write one record a line.")
    return text.getvalue()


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
            value, end = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            # A record that is cut short is noticed only at the start of the next.
            line += text[position : error.pos].rstrip().count("\n")
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            raise InputError(f"{path}:{line}: not valid JSON ({cause}).") from error
        except RecursionError as error:
            raise _too_deep(f"{path}:{line}") from error
        if text.count("[", position, end) + text.count("{", position, end) > MAX_NESTING:
            _check_nesting(value, f"{path}:{line}")
        for record in value if not in_array and _is_array_of_records(value) else [value]:
            yield line, record
        position = skip_space(end)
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
