"""Showing a long job on standard error: its notes, and how far its present stage is."""

import time
from typing import Self

from rich.console import Console
from rich.progress import Progress

from gru_tagger.terminal import printable

_SECONDS_BETWEEN_LINES = 30


class Display:
    """A bar on a terminal, and in a log a line now and then."""

    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, highlight=False, quiet=quiet)
        hidden = quiet or not self._console.is_terminal
        self._bar = Progress(console=self._console, transient=True, disable=hidden)
        self._task = self._bar.add_task("Preparing", total=None)
        self._stage, self._last_line = "", time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, line: str) -> None:
        self._console.print(printable(line), markup=False, emoji=False, soft_wrap=True)
        self._last_line = time.monotonic()

    def note(self, remark: str) -> None:
        self.say(f"Note: {remark}")

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._stage = stage
            self._bar.reset(self._task, description=stage, completed=done, total=total)
        self._bar.update(self._task, completed=done)
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self.say(f"{stage}: {done / max(total, 1):.0%}")
