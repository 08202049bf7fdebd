"""Users' text on a terminal."""

import re

# Control characters but tab and line feed, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything a terminal would obey written out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)
