"""JSON and JSON Lines."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from gru_tagger.corpus.json_values import json_records


def read_json(lines: list[str], path: str) -> Iterator[tuple[int, Any]]:
    """Each record with its line. A line such as `[tokens, tags]` is one record, not two."""
    values = json_records((line + "\n" for line in lines), path)
    for line, group in groupby(values, key=itemgetter(0)):
        items = [value for _, value in group]
        if len(items) > 1 and _is_part_of_a_record(items[0]):
            items = [items]
        for item in items:
            yield line, item


def _is_part_of_a_record(item: Any) -> bool:
    if isinstance(item, list):
        return bool(item) and not any(isinstance(part, list | dict) for part in item)
    return isinstance(item, str)
