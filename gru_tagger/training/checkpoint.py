"""Keeping the best epoch, and all that a killed run needs to go on as if unbroken."""

import zipfile
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gru_tagger.errors import InputError
from gru_tagger.staging import staged

_VERSION = 2  # of the file, which only the same way of training can go on from


class Checkpoint(keras.callbacks.Callback):
    """Ends `fit` on the epoch with the best `val_f1`: the last of equals, or of all if unscored.

    After each epoch one file takes the weights, the optimizer's state, the dropout seeds and the
    best epoch so far. Keras's own backup forgets the last two.

    Args:
        path: That file, or None to keep the best epoch in memory only.
        fingerprint: Stands for the data and options, which a resumed run must share.
        passed_over: So many of the first epochs cannot be the best.
    """

    def __init__(
        self, model: keras.Model, path: Path | None, fingerprint: str, passed_over: int = 0
    ) -> None:
        super().__init__()
        self._path, self._fingerprint, self._passed_over = path, fingerprint, passed_over
        model.optimizer.build(model.trainable_variables)
        self._weights = [w for w in model.weights if w.dtype != "uint8"]  # the rest never change
        seeds = [v for v in model.variables if "seed" in v.name]
        self._state = [*self._weights, *seeds, *model.optimizer.variables]
        self._best: list[np.ndarray] = []
        self.epochs_done, self.best_epoch, self.best_f1 = 0, 0, -1.0

    def restore(self) -> None:
        """Takes up the state in the file, if there is one yet."""
        if self._path is None or not self._path.exists():
            return
        try:
            with np.load(self._path, allow_pickle=False) as file:
                saved = dict(file)
            fingerprint = saved["fingerprint"].item()
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{self._path}: damaged. Start anew with --overwrite.") from error
        if saved.get("version") != _VERSION:
            raise InputError(
                f"{self._path}: was made by another release of gru-tagger, and this one cannot go "
                "on from it. Finish the run with that release, or start anew with --overwrite."
            )
        if fingerprint != self._fingerprint:
            raise InputError(
                f"{self._path}: was made with other data or options. "
                "Repeat the first command with --resume, or start anew with --overwrite."
            )
        for index, variable in enumerate(self._state):
            variable.assign(saved[f"state_{index}"])
        self._best = [saved[f"best_{index}"] for index in range(len(self._weights))]
        self.epochs_done, self.best_epoch = saved["epochs"].tolist()
        self.best_f1 = saved["best_f1"].item()

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        if not np.isfinite(logs["loss"]):
            raise InputError("training diverged; try a lower --learning-rate")
        self.epochs_done = epoch + 1
        if logs.get("val_f1", 0.0) >= self.best_f1 or epoch <= self._passed_over:
            self.best_epoch, self.best_f1 = epoch + 1, logs.get("val_f1", 0.0)
            self._best = [weight.numpy() for weight in self._weights]
        if self._path is not None:
            arrays: dict[str, Any] = {f"state_{i}": v.numpy() for i, v in enumerate(self._state)}
            arrays |= {f"best_{i}": value for i, value in enumerate(self._best)}
            arrays |= {"epochs": [self.epochs_done, self.best_epoch], "best_f1": self.best_f1}
            with staged(self._path) as new, new.open("wb") as file:
                np.savez(file, version=_VERSION, fingerprint=self._fingerprint, **arrays)

    def on_train_end(self, logs: dict[str, Any] | None = None) -> None:
        for weight, value in zip(self._weights, self._best, strict=True):
            weight.assign(value)
