"""Rules from JSON Lines, from CSV, and from memory."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from gru_tagger.corpus.formats.token_rows import HEADER_SEARCH_LINES
from gru_tagger.corpus.json_values import json_records_or_errors, looks_like_json
from gru_tagger.corpus.sources import Source, find_sources
from gru_tagger.corpus.spreadsheets import DELIMITERS, csv_rows, split_line
from gru_tagger.documents import IN_MEMORY
from gru_tagger.errors import InputError
from gru_tagger.model_folder import RULES_FILE, StoredModel
from gru_tagger.rules.rule import DOUBLE_BACKSLASHES, Rule, keys_of_fields, rule_of

RuleSource = str | os.PathLike | Iterable[str | os.PathLike | Mapping[str, Any] | Rule]


def read_rules(source: RuleSource) -> list[Rule]:
    """The rules of a file, or of a list of files and records, in order."""
    items = [source] if isinstance(source, str | os.PathLike | Mapping) else source
    rules: list[Rule] = []
    for index, item in enumerate(items):
        if isinstance(item, Rule):
            rules.append(item)
        elif isinstance(item, str | os.PathLike):
            for file in find_sources([os.fspath(item)]):
                rules += _parse(file)
        else:
            rules.append(rule_of(item, IN_MEMORY, index))
    return rules


def stored_rules(stored: StoredModel) -> Iterator[Rule]:
    return _parse(Source(str(stored.folder / RULES_FILE), partial(io.BytesIO, stored.rules)))


def _parse(file: Source) -> Iterator[Rule]:
    text, path = replace(file, encoding_remedy="Save it as UTF-8.").read(), file.name
    lines = list(io.StringIO(text.replace("\r\r\n", "\n"), newline=None))
    if looks_like_json(text) or file.suffix in (".json", ".jsonl"):
        records = json_records_or_errors(lines, path, check_decoded=lambda *_: None)
    else:
        records = _table_records(lines, path)
    for line, record in records:
        if isinstance(record, InputError):
            raise (
                InputError(f"{record} {DOUBLE_BACKSLASHES}") if "escape" in str(record) else record
            )
        yield rule_of(record, path, line)


def _table_records(lines: list[str], path: str) -> Iterator[tuple[int, dict[str, str]]]:
    head = [(n, line) for n, line in enumerate(lines) if line.strip()][:HEADER_SEARCH_LINES]
    found = _find_header(head)
    skipped, delimiter, header = found or (0, _likeliest_delimiter(head), ["name", "label"])
    rows = [
        (line, cells)
        for line, row in csv_rows(lines[skipped:], delimiter, path, skipped + 1)
        if any(cells := [cell.strip() for cell in row]) and cells != header
    ]
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}:{line}: more cells than {' and '.join(header)}. Put quotes around a name "
                f"that holds {delimiter!r}, or name every column in a header."
            )
        if not found and not (cells[0] and any(cells[1:])):
            raise InputError(
                f"{path}:{line}: expected a name and a label. If this is a title, remove it or "
                "put a header below it: name,label."
            )
    if not found and _may_be_something_else([cells for _, cells in rows]):
        raise InputError(
            f"{path}:{rows[0][0]}: the second column does not look like labels. "
            "Put a header above the rows: name,label or label,name."
        )
    keys = header
    if "pattern" not in (fields := keys_of_fields(tuple(header))) and "regex" not in fields:
        keys = ["label" if heading == fields["label"] else "name" for heading in header]
    return ((line, dict(zip(keys, cells, strict=False))) for line, cells in rows)


def _may_be_something_else(rows: list[list[str]]) -> bool:
    """Whether the columns could be label and name, or surname and forename."""
    names, labels = {cells[0] for cells in rows}, {cells[1] for cells in rows}
    if len(names) < len(labels):
        return True
    if not rows or any(label.isupper() for label in labels) or len(labels) < len(rows):
        return False
    return all(map(str.isupper, names)) or (len(rows) > 1 and all(map(str.istitle, labels)))


def _find_header(head: list[tuple[int, str]]) -> tuple[int, str, list[str]] | None:
    """How many lines lie above the first row, the delimiter, and the columns' headings."""
    for (index, line), delimiter in product(head, DELIMITERS):
        cells = [cell.strip() for cell in split_line(line, delimiter)]
        fields = keys_of_fields(tuple(cells))
        if "label" not in fields:
            continue
        # As in "company,type", unless other rows have that very label.
        is_pair = len(cells) == 2 and all(cells) and index == head[0][0] and len(head) > 1
        is_pair = is_pair and not any(fields["label"] in other for _, other in head[1:])
        if is_pair or fields.keys() & {"pattern", "regex"}:
            return index + 1, delimiter, cells
    return None


def _likeliest_delimiter(head: list[tuple[int, str]]) -> str:
    def pairs(delimiter: str) -> int:
        return sum(sum(map(bool, split_line(line, delimiter))) == 2 for _, line in head)

    # Where two fit, as in "Acme, Inc.;ORG", the comma is the name's.
    best = max(reversed(DELIMITERS), key=pairs)
    return best if pairs(best) else ","
