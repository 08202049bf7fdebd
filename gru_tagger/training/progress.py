"""Showing how training goes."""

import time
from typing import Any

import keras

from gru_tagger.display import Display


class ShowSteps(keras.callbacks.Callback):
    """The share of the steps that is done."""

    def __init__(self, display: Display, stage: str = "Training") -> None:
        super().__init__()
        self._display, self._stage, self._started = display, stage, time.monotonic()

    def on_epoch_begin(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        self._steps_before = epoch * self.params["steps"]

    def on_train_batch_end(self, batch: int, logs: dict[str, Any] | None = None) -> None:
        total = self.params["epochs"] * self.params["steps"]
        self._display.progress(self._stage, self._steps_before + batch + 1, total)


class ShowProgress(ShowSteps):
    """That, and a line an epoch."""

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        f1 = f"  dev F1 {100 * logs['val_f1']:.2f}" if "val_f1" in logs else ""
        self._display.say(
            f"epoch {epoch + 1}/{self.params['epochs']}  loss {logs['loss']:.4f}{f1}  "
            f"{time.monotonic() - self._started:.0f} s"
        )
