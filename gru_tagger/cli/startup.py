"""Loading TensorFlow, for the commands that need it."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gru_tagger.folder import bundled_folder, read_meta

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger


def import_tensorflow() -> None:
    """Imports it without its notices, unless TF_CPP_MIN_LOG_LEVEL asks for them."""
    if "tensorflow" in sys.modules or "TF_CPP_MIN_LOG_LEVEL" in os.environ:
        return
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # Some notices come before it reads the level, straight to the file descriptor.
    standard_error = os.dup(2)
    gc.disable()  # the import makes a million objects and no garbage
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        import tensorflow
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
        gc.freeze()
        gc.enable()
    tensorflow.get_logger().setLevel("ERROR")


def load_tagger(folder: str | Path | None) -> "Tagger":
    """`gru_tagger.load`, quietly, and refusing a bad folder before the long import."""
    import gru_tagger

    read_meta(bundled_folder() if folder is None else Path(folder))
    import_tensorflow()
    return gru_tagger.load(folder)
