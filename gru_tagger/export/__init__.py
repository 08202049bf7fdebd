"""The SavedModel and TFLite exports, and the numbered folders that they go to."""

from functools import partial
from pathlib import Path

from gru_tagger.errors import InputError
from gru_tagger.export.versions import SAVED_MODEL_FILE, TFLITE_FILE, add_version
from gru_tagger.tagger.pipeline import Pipeline


def export(pipeline: Pipeline, folder: Path, format: str) -> Path:
    """Writes the next version in `folder`, and returns its path."""
    if format.lower() == "savedmodel":
        from gru_tagger.export.saved_model import write_saved_model

        return add_version(folder, SAVED_MODEL_FILE, partial(write_saved_model, pipeline))
    if format.lower() == "tflite":
        from gru_tagger.export.tflite import write_tflite

        return add_version(folder, TFLITE_FILE, partial(write_tflite, pipeline))
    raise InputError(f"the format must be 'savedmodel' or 'tflite', not {format!r}")
