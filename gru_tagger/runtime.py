"""Starting TensorFlow quietly, and knowing when it cannot run."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from gru_tagger.errors import InputError

_LOG_LEVEL = "TF_CPP_MIN_LOG_LEVEL"
_running_in: list[int] = []  # the process in which TensorFlow's threads were started


@cache
def start_tensorflow() -> None:
    """Imports TensorFlow and Keras without their notices, unless a log level asks for them."""
    _check_backend(os.environ.get("KERAS_BACKEND") if "keras" not in sys.modules else None)
    collecting = gc.isenabled()
    gc.disable()  # the import makes a million objects and no garbage
    try:
        with _no_notices():
            import keras
            import tensorflow as tf

            tf.config.list_physical_devices()  # with no GPU, this reports a CUDA error
    finally:
        if collecting:
            gc.enable()
    _check_backend(keras.backend.backend())


def check_process() -> None:
    """Refuses to run in a fork of a process that ran TensorFlow, where it would wait for good."""
    if not _running_in:
        _running_in.append(os.getpid())
    if _running_in[0] != os.getpid():
        raise RuntimeError(
            "this process was forked after a tagger was loaded, and TensorFlow cannot run in it. "
            "Load the tagger in each worker and not before (with gunicorn, drop --preload), or "
            "start workers with multiprocessing.get_context('spawn')."
        )


def _check_backend(chosen: str | None) -> None:
    if chosen and chosen != "tensorflow":
        raise InputError(
            f"Keras is set to its {chosen} backend, but gru_tagger needs TensorFlow's. "
            "Set KERAS_BACKEND=tensorflow before Keras is imported."
        )


@contextmanager
def _no_notices() -> Iterator[None]:
    if _LOG_LEVEL in os.environ or sys.__stderr__ is None:
        yield
        return
    # TensorFlow reads the level once. Some notices come before that, straight to the descriptor.
    os.environ[_LOG_LEVEL] = "3"
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
        del os.environ[_LOG_LEVEL]
