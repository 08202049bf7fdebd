"""Making an object of each record, be it a pair, a list of tokens or one of many in a wrapper."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from gru_tagger.corpus.notes import BadRecord, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.records.names import RecordNames, record_names, span_names
from gru_tagger.corpus.records.span_shapes import has_offsets
from gru_tagger.corpus.tag_spelling import has_tag


def names_in(record: dict, options: ReadingOptions) -> RecordNames:
    """The keys that could hold each part of a record, given what the user named."""
    given = options.text_field, options.token_column, options.tag_column, options.token_classes
    return record_names(tuple(record), *given)


def unwrapped(
    records: Iterable[tuple[int, Any]], options: ReadingOptions
) -> Iterator[tuple[int, Any]]:
    """Each record with its line, out of any that lists others under a name or as a table."""
    for line, value in records:
        if isinstance(value, dict) and (inside := _inside(value, options)) is not None:
            yield from unwrapped(((line, item) for item in inside), options)
        elif value is not None:
            yield line, value


def _inside(value: dict, options: ReadingOptions) -> list | None:
    tokens = value.get("tokens")
    if type(value.get("text")) is str or (
        tokens and type(tokens) is list and type(tokens[0]) is str
    ):
        return None  # the commonest records, quickly
    names = names_in(value, options)
    if any(isinstance(value[key], str) for key in names.texts):
        return None
    if value and all(key.isdecimal() for key in value):  # pandas, by index
        return list(value.values())
    if "doc_key" in value and all(_is_list_of(value.get(k), list) for k in ("sentences", "ner")):
        # DyGIE's positions run on from sentence to sentence.
        return [{"tokens": [*chain(*value["sentences"])], "ner": [*chain(*value["ner"])]}]
    first = next((value[key] for key in names.words + names.texts), None)
    if isinstance(first, dict) and all(key.isdecimal() for key in first) and first:
        columns = {key: cells for key, cells in value.items() if isinstance(cells, dict)}
        return [{key: cells.get(row) for key, cells in columns.items()} for row in first]  # pandas
    if isinstance(value.get("data"), dict):  # a task of Label Studio
        return None
    if _is_table(value.get("columns"), value.get("data")):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    if isinstance(first, list) and _is_column(first, value, names):
        lists = {k: c for k, c in value.items() if isinstance(c, list) and len(c) == len(first)}
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if any(isinstance(value[key], list) for key in names.words):
        return None
    for key in names.wrappers:
        if isinstance(value[key], dict):
            return [value[key]]
        if isinstance(value[key], list) and not has_offsets(value[key]):
            return value[key]
    return None


def _is_table(header: Any, rows: Any) -> bool:
    return _is_list_of(header, str) and _is_list_of(rows, list)


def _is_column(first: list, value: dict, names: RecordNames) -> bool:
    """Whether each field lists its values for many sentences, as a slice of a data set does."""
    if not first:
        return False
    if isinstance(first[0], list):
        return True
    spans = [value[key] for key in names.spans if _is_list_of(value[key], list)]
    return any(len(cells) == len(first) and not has_offsets(cells) for cells in spans)


def is_list_of_tokens(value: Any) -> bool | None:
    """Whether a list is [[token, tag], ...] and not [tokens, tags]; None if it could be either."""
    if not _is_list_of(value, list) or not all(_are_cells(item) for item in value):
        return False if isinstance(value, list) and value else None
    if not all(1 < len(item) == len(value[0]) for item in value):
        return False
    if len(value) != 2:
        return True
    if all(map(_is_tag, value[1])):
        return False
    return True if all(_is_tag(item[-1]) for item in value) else None


def as_object(value: Any, lists_of_tokens: bool) -> dict:
    """A record with named fields. `lists_of_tokens` decides where a list does not show its kind."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        kind = is_list_of_tokens(value)
        if not value or kind or (kind is None and lists_of_tokens):
            return {"tokens": [item[0] for item in value], "tags": [item[-1] for item in value]}
        if _is_list_of(value, dict):
            return {"tokens": value}
        if len(value) == 2 and isinstance(value[0], str | list):
            first = {"text" if isinstance(value[0], str) else "tokens": value[0]}
            if isinstance(value[1], dict) and any(record_names(tuple(value[1]))):
                return value[1] | first
            if isinstance(value[1], dict | list | str):
                return first | {"labels": value[1]}
    raise BadRecord(
        f"expected a JSON object, (tokens, tags) or (text, spans), but found {quote(value)}."
    )


def with_token_columns(record: dict, names: RecordNames, options: ReadingOptions) -> dict:
    """A record whose tokens are objects that each hold a tag, with a list for each of the two."""
    tokens = next((record[key] for key in names.words if _is_list_of(record[key], dict)), None)
    if tokens is None:
        return record
    keys = tuple(tokens[0])
    inner = record_names(keys, None, None, options.tag_column, options.token_classes)
    words = inner.words or tuple(key for key in keys if key in ("orth", "form"))
    tags = [key for key in inner.tags + span_names(keys).labels if _is_tag(tokens[0][key])]
    tags += inner.tags if options.token_classes or options.tag_column or not names.spans else ()
    if not words or not tags or any(has_offsets(record[key]) for key in names.spans):
        return record
    columns = {
        names.words[0]: [token.get(words[0]) for token in tokens],
        str(options.tag_column or "ner_tags"): [token.get(tags[0]) for token in tokens],
    }
    return record | columns


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, kind) for x in value)


def _are_cells(items: list) -> bool:
    return {*map(type, items)} <= {str, int, float}


def _is_tag(cell: Any) -> bool:
    return has_tag([cell]) if isinstance(cell, str) else isinstance(cell, int)
