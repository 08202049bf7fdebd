"""Showing how training goes."""

import time
from typing import Any

import keras
from rich.console import Console
from rich.progress import Progress

from gru_tagger.terminal import printable


class ShowProgress(keras.callbacks.Callback):
    """A line an epoch on standard error, and on a terminal a bar as well."""

    def __init__(self, quiet: bool = False) -> None:
        super().__init__()
        console = Console(stderr=True, highlight=False, quiet=quiet)
        self.bar = Progress(
            console=console, transient=True, disable=quiet or not console.is_terminal
        )
        self._task = self.bar.add_task("Preparing", total=None)
        self._started = time.monotonic()

    def note(self, remark: str) -> None:
        self.bar.console.print(
            f"Note: {printable(remark)}", markup=False, emoji=False, soft_wrap=True
        )

    def on_epoch_begin(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        steps, epochs = self.params["steps"], self.params["epochs"]
        self._steps_before = epoch * steps
        self.bar.update(self._task, description="Training", total=epochs * steps)

    def on_train_batch_end(self, batch: int, logs: dict[str, Any] | None = None) -> None:
        self.bar.update(self._task, completed=self._steps_before + batch + 1)

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        f1 = f"  dev F1 {100 * logs['val_f1']:.2f}" if "val_f1" in logs else ""
        self.bar.console.print(
            f"epoch {epoch + 1}/{self.params['epochs']}  loss {logs['loss']:.4f}{f1}  "
            f"{time.monotonic() - self._started:.0f} s"
        )
