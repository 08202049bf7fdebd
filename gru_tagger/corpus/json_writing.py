"""Writing values as JSON that every reader accepts."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

_ENCODER = msgspec.json.Encoder()
# JSON allows these bare, but a terminal obeys them or they end a line for many readers.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")


def json_lines(values: Sequence[Any]) -> str:
    """Each value on a line of its own. NaN and the infinities become null."""
    try:
        data = _ENCODER.encode_lines(values)
    except UnicodeEncodeError:
        return "".join(_with_surrogates(value) + "\n" for value in values)
    text = data.decode()
    # These searches together take a fifth of the time of the one for all.
    if "\x7f" in text or "\u2028" in text or "\u2029" in text or _C1_CONTROL.search(data):
        return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text


def as_text(value: Any) -> str:
    """A field's value for people to read: a string as it is, nothing for null, or else JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else json_lines([value])[:-1]


def _with_surrogates(value: Any) -> str:
    """msgspec cannot escape half of a surrogate pair, which a text cut inside an emoji ends in."""
    if isinstance(value, msgspec.Struct):
        value = {k: v for k, v in msgspec.structs.asdict(value).items() if v is not None}
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)}:{_with_surrogates(item)}" for key, item in value.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_with_surrogates, value)) + "]"
    return json.dumps(value) if isinstance(value, str) else _ENCODER.encode(value).decode()
