"""Streaming the texts to tag from plain text, JSON and CSV files."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from gru_tagger.corpus.formats.token_rows import HEADER_SEARCH_LINES
from gru_tagger.corpus.json_values import TEXT_FIELDS, find_field, json_records, looks_like_json
from gru_tagger.corpus.notes import quote
from gru_tagger.corpus.options import PathName, check_choice
from gru_tagger.corpus.sources import Source, find_sources
from gru_tagger.corpus.spreadsheets import DELIMITERS, csv_rows, split_line
from gru_tagger.errors import InputError

TEXT_FORMATS = ("text", "json", "csv")
_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}


class TextRecord(NamedTuple):
    """A text, and the other fields of its record."""

    text: str
    fields: dict[str, Any]


def read_texts(
    paths: Iterable[PathName] | PathName = (),
    *,
    lines: bool = False,
    text_field: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
) -> Iterator[TextRecord]:
    """Streams the texts of files, folders and archives, or of standard input if there are none.

    Args:
        lines: A plain text file holds a document a line, blank ones included, rather than one.
        text_field: The JSON field or CSV column of the text, if it has no usual name.
        encoding: The files' encoding, if not UTF-8.
        format: "text", "json" or "csv", to overrule the file's extension and first line.
    """
    check_choice("format", format, TEXT_FORMATS)
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    names = TEXT_FIELDS if text_field is None else (text_field,)
    for source in find_sources(paths or ["-"], encoding):
        stream = source.lines()
        head = []
        for line in stream:
            head.append(line)
            if line.strip():
                break
        content = chain(head, stream)
        found = format or _recognize(source, "".join(head), text_field)
        if found == "json":
            yield from _json_texts(content, source.name, names)
        elif found == "csv":
            yield from _csv_texts(content, source, names)
        elif lines:
            yield from (TextRecord(line.rstrip("\r\n"), {}) for line in content)
        else:
            yield TextRecord("".join(content), {})


def _recognize(source: Source, first_line: str, text_field: str | None) -> str:
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if first_line.strip() in ("[", "{") and (text_field or source.suffix != ".txt"):
        return "json"
    if looks_like_json(first_line):
        try:
            value = json.loads(first_line)
        except (ValueError, RecursionError):
            value = None
        first = value[0] if isinstance(value, list) and value else value
        if text_field or isinstance(first, dict):
            return "json"
    return "csv" if text_field else "text"


def _json_texts(lines: Iterable[str], path: str, names: tuple[str, ...]) -> Iterator[TextRecord]:
    for line, record in json_records(lines, path):
        if isinstance(record, str):
            yield TextRecord(record, {})
        elif not isinstance(record, dict):
            raise InputError(f"{path}:{line}: expected a JSON object, but found {quote(record)}.")
        elif field := find_field(record, names, str) or find_field(record, names, type(None)):
            yield TextRecord(record.pop(field) or "", record)
        else:
            raise _no_text(f"{path}:{line}", list(record))


def _csv_texts(
    lines: Iterator[str], source: Source, names: tuple[str, ...]
) -> Iterator[TextRecord]:
    head = list(islice(lines, HEADER_SEARCH_LINES))
    if not "".join(head).strip():
        return
    skipped, delimiter = _find_header(head, source, names)
    rows = csv_rows(chain(["\n"] * skipped, head[skipped:], lines), delimiter, source.name)
    filled = ((line, row) for line, row in rows if "".join(row).strip())
    header = _distinct([name.strip() for name in next(filled)[1]])
    field = find_field(dict.fromkeys(header, ""), names, str) or ""
    for line, row in filled:
        if "".join(row[len(header) :]).strip():
            raise InputError(
                f"{source.name}:{line}: {len(row)} cells under a header of {len(header)}. "
                f"Put quotes around a text that holds {delimiter!r}."
            )
        record = dict.fromkeys(header, "") | dict(zip(header, row, strict=False))
        yield TextRecord(record.pop(field), record)


def _find_header(head: list[str], source: Source, names: tuple[str, ...]) -> tuple[int, str]:
    """The number of lines above the header, and its delimiter."""
    delimiters = "\t" + DELIMITERS if source.suffix == ".tsv" else DELIMITERS
    headers = [
        (index, len(cells) == 1, delimiter)
        for index, line in enumerate(head)
        for delimiter in delimiters
        if find_field(dict.fromkeys(cells := split_line(line, delimiter), ""), names, str)
    ]
    if not headers:
        line = next(line for line in head if line.strip())
        cells = max((split_line(line, delimiter) for delimiter in delimiters), key=len)
        raise _no_text(f"{source.name}:{head.index(line) + 1}", cells)
    index, _, delimiter = min(headers, key=lambda header: header[:2])
    return index, delimiter


def _distinct(names: list[str]) -> list[str]:
    """Numbers the columns that repeat a name, so that none is lost."""
    return [name if names.index(name) == i else f"{name}_{i + 1}" for i, name in enumerate(names)]


def _no_text(place: str, fields: list[str]) -> InputError:
    return InputError(
        f"{place}: found no text among the fields {quote(fields)}. Name it with --text-field, "
        "or read the file as it stands with --input-format text."
    )
