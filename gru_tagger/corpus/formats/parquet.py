"""Parquet, as the Hugging Face Hub and data frames save it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from gru_tagger.corpus.formats.memory import as_json, with_class_names
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.sources import MAX_FILE_BYTES
from gru_tagger.errors import InputError, missing_extra


def read_parquet(data: bytes, path: str, options: ReadingOptions) -> Iterator[tuple[int, Any]]:
    """Each row with its number, and with the names of its tags if the metadata has them."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra(f"{path}: reading Parquet", "parquet") from error
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        features = _features(file.schema_arrow.metadata) if options.labels is None else None
        number, size = 0, 0
        for batch in file.iter_batches(batch_size=256, use_threads=False):
            if (size := size + batch.nbytes) > MAX_FILE_BYTES:
                raise InputError(f"{path}: unpacks past the limit of 1 GiB. Split it.")
            for row in batch.to_pylist():
                yield (number := number + 1), with_class_names(as_json(row), features)
    except (pyarrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{path}: the Parquet file is damaged ({error}).") from error


def _features(metadata: dict[bytes, bytes] | None) -> Any:
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        return json.loads((metadata or {})[b"huggingface"])["info"]["features"]
    return None
