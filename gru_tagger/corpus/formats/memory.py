"""Records in memory: Python's own containers, data frames and Hugging Face datasets."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gru_tagger.corpus.json_values import MAX_NESTING
from gru_tagger.corpus.options import CODE_POINTS, ReadingOptions
from gru_tagger.documents import IN_MEMORY, Document, Entity, place_of
from gru_tagger.errors import InputError

_PLAIN = {str, int, bool}


def memory_records(records: Any, options: ReadingOptions) -> Iterator[tuple[int, Any]]:
    """Each record's index, and the record as a JSON file would hold it."""
    features = getattr(records, "features", None)
    is_dataset = isinstance(features, Mapping) and hasattr(features, "to_dict")
    described = features.to_dict() if is_dataset and options.labels is None else None  # type: ignore[union-attr]
    for index, record in enumerate(_rows(records, is_dataset)):
        try:
            yield index, with_class_names(as_json(record), described)
        except RecursionError:
            raise InputError(
                f"{place_of(IN_MEMORY, index)}: nested past the limit of {MAX_NESTING} levels."
            ) from None


def _rows(records: Any, is_dataset: bool) -> Iterable[Any]:
    if isinstance(records, str | bytes | os.PathLike):
        raise InputError("read_records takes records in memory. For a file, use read_corpus.")
    if is_dataset:
        return records.with_format(None)
    if hasattr(records, "itertuples"):  # pandas
        rows = records.itertuples(index=False, name=None)
        unnamed = list(records.columns) == [0, 1]  # as made from a list of pairs
        return rows if unnamed else (dict(zip(records.columns, r, strict=True)) for r in rows)
    if hasattr(records, "to_pylist"):  # Arrow
        return records.to_pylist()
    if hasattr(records, "to_dicts"):  # Polars
        return records.to_dicts()
    if isinstance(records, Mapping):
        if splits := [name for name, value in records.items() if hasattr(value, "features")]:
            raise InputError(f"Give one split of the dataset, such as dataset[{splits[0]!r}].")
        return [records]
    if not isinstance(records, Iterable):
        raise InputError(f"read_records takes a list of records, not {type(records).__name__}.")
    return records


def as_json(value: Any, depth: int = 0) -> Any:
    """A value with lists for tuples and arrays, Python's own numbers, and None for NaN."""
    if value is None or type(value) in _PLAIN:
        return value
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(value, Document):
        return {"text": value.text, "entities": as_json(value.entities), "offsets": CODE_POINTS}
    if isinstance(value, Entity):
        return as_json(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): as_json(item, depth + 1) for key, item in value.items()}
    if hasattr(value, "tolist"):  # NumPy's and PyTorch's arrays and numbers
        return as_json(value.tolist(), depth + 1)
    if isinstance(value, float):
        return None if value != value else value
    if isinstance(value, str | bytes):
        return str.__str__(value) if isinstance(value, str) else value
    if isinstance(value, Iterable):
        items = list(value)
        return items if {*map(type, items)} <= _PLAIN else [as_json(x, depth + 1) for x in items]
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def with_class_names(value: Any, feature: Any) -> Any:
    """A value with names for its numbers, wherever Hugging Face's features have a ClassLabel."""
    if isinstance(feature, list) and feature:
        feature = feature[0]
    if not isinstance(feature, dict) or feature.get("_type") == "Value":
        return value
    if "_type" in feature and "feature" in feature:
        return with_class_names(value, feature["feature"])
    if feature.get("_type") == "ClassLabel" and isinstance(feature.get("names"), list):
        names, numbers = feature["names"], value if isinstance(value, list) else [value]
        named = [names[n] if type(n) is int and 0 <= n < len(names) else n for n in numbers]
        if any(isinstance(item, list) for item in named):
            return [with_class_names(item, feature) for item in named]
        return named if isinstance(value, list) else named[0]
    if isinstance(value, list):
        return [with_class_names(item, feature) for item in value]
    if isinstance(value, dict):
        return {key: with_class_names(item, feature.get(key)) for key, item in value.items()}
    return value
