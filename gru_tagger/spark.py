"""Tagging a Spark DataFrame."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from gru_tagger.errors import InputError, missing_extra
from gru_tagger.model_folder import StoredModel
from gru_tagger.runtime import start_tensorflow

try:
    import pandas as pd
    import pyarrow  # noqa: F401  # Spark would miss it only once the job runs
    from pyspark import TaskContext
    from pyspark.sql import Column, DataFrame, functions, types
except ImportError as error:
    raise missing_extra("Tagging a DataFrame", "spark") from error

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger

__all__ = ["tag_dataframe"]

_ENTITIES_TYPE = "array<struct<start: int, end: int, label: string, text: string, score: float>>"
_MODELS_PER_WORKER = 4


def tag_dataframe(
    frame: DataFrame,
    text_column: str = "text",
    model: "Tagger | str | Path | None" = None,
    output_column: str = "entities",
) -> DataFrame:
    """Adds a column with each text's entities: null for a null text, empty for an empty one.

    Args:
        model: A `Tagger`, a model folder on the driver, or a bundled model's name. It
            travels with the job as it is now, rules and all, and each Python worker loads it once.
    """
    text = _text_column(frame, text_column)
    if output_column.lower() in map(str.lower, frame.columns):
        raise InputError(
            f"the DataFrame already has a column {output_column!r}; give another output_column"
        )
    if model is None or isinstance(model, str | os.PathLike):
        stored = StoredModel.read(model)
    else:
        from gru_tagger.tagger.storage import stored_copy

        stored = stored_copy(model.model, model.scores, model.rules)

    # Classic Spark broadcasts a large closure by itself. Spark Connect has no broadcast, and
    # sends the closure inside the query's plan.
    def find_entities(texts: pd.Series) -> pd.Series:
        return _tag(stored, texts)

    tag = functions.pandas_udf(find_entities, _ENTITIES_TYPE)  # type: ignore[call-overload]
    # As bytes, because a Spark string may hold invalid UTF-8, on which Arrow fails the job.
    return frame.withColumn(output_column, tag(text.cast("binary")))


def _text_column(frame: DataFrame, name: str) -> Column:
    if name not in frame.columns:
        raise InputError(
            f"the DataFrame has no column {name!r}; give one of {frame.columns} as text_column"
        )
    found = frame.schema[name].dataType
    if not isinstance(found, types.StringType | types.NullType):
        raise InputError(f"column {name!r} holds {found.simpleString()}; give a column of strings")
    return frame["`" + name.replace("`", "``") + "`"]  # quoted, or a dot would select a field


def _tag(model: StoredModel, texts: pd.Series) -> pd.Series:
    found = _load(model).stream(text.decode(errors="replace") for text in texts.dropna())
    rows = [None if null else [e._asdict() for e in next(found)] for null in texts.isna()]
    return pd.Series(rows, dtype=object)


@lru_cache(_MODELS_PER_WORKER)
def _load(model: StoredModel) -> "Tagger":
    """Spark reuses a Python worker for later tasks, and this cache with it."""
    start_tensorflow()
    import tensorflow as tf

    from gru_tagger.tagger.core import load_stored

    # Each worker would otherwise start a thread for every core of the machine.
    if task := TaskContext.get():
        with suppress(RuntimeError):  # TensorFlow is already running in this worker
            tf.config.threading.set_intra_op_parallelism_threads(task.cpus())
            tf.config.threading.set_inter_op_parallelism_threads(task.cpus())
    return load_stored(model)
