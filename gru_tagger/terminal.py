"""Writing to a terminal: users' text, and a line of progress."""

import re
import sys
import time

# Control characters but tab and line feed, direction overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with anything a terminal would obey written out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def erase_line() -> str:
    """What clears a line of progress from standard error, if that is a terminal."""
    return "\r\x1b[K" if sys.stderr.isatty() else ""


class ProgressLine:
    """Counts on a terminal's standard error, once a run has lasted long enough to wonder."""

    QUIET_SECONDS = 2.0
    _REDRAW_SECONDS = 0.25

    def __init__(self, wanted: bool) -> None:
        self.texts = 0
        self._entities = 0
        self._start = time.monotonic()
        self._due = self._start + self.QUIET_SECONDS
        self._enabled = wanted and sys.stderr.isatty()

    def add(self, texts: int, entities: int = 0) -> None:
        self.texts += texts
        self._entities += entities
        if self._enabled and (now := time.monotonic()) >= self._due:
            self._due = now + self._REDRAW_SECONDS
            minutes, seconds = divmod(int(now - self._start), 60)
            found = f", {self._entities:,} entities" if self._entities else ""
            self._draw(f"{minutes}:{seconds:02}  {self.texts:,} texts{found}")

    def close(self) -> None:
        if self._enabled:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(erase_line() + line, end="", file=sys.stderr, flush=True)
