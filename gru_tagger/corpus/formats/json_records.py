"""JSON and JSON Lines."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from gru_tagger.corpus.json_values import json_records_or_errors, looks_like_json
from gru_tagger.corpus.notes import Notes
from gru_tagger.errors import InputError


def is_json(sample: list[str]) -> bool:
    """Whether JSON starts within the first lines."""
    starts = ("\n".join(sample[skipped : skipped + 3]) for skipped in range(3))
    return any(map(looks_like_json, starts))


def read_json(lines: list[str], path: str, notes: Notes) -> Iterator[tuple[int, Any]]:
    """Each record with its line. A line such as `[tokens, tags]` is one record, not two."""
    values = json_records_or_errors((line + "\n" for line in lines), path, lambda *_: None)
    for line, group in groupby(values, key=itemgetter(0)):
        items = [value for _, value in group]
        if len(items) > 1 and _is_part_of_a_record(items[0]):
            items = [items]
        for item in items:
            if isinstance(item, InputError):
                notes.refuse(path, (line, str(item).removeprefix(f"{path}:{line}: ")))
            else:
                yield line, item


def _is_part_of_a_record(item: Any) -> bool:
    if isinstance(item, list):
        return bool(item) and not any(isinstance(part, list | dict) for part in item)
    return isinstance(item, str)
