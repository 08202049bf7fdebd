"""Streaming the texts to tag from plain text, JSON and CSV files."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TextIO

from gru_tagger.corpus.json_values import json_records_or_errors, looks_like_json
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import PathName, check_choice
from gru_tagger.corpus.sources import STANDARD_INPUT, Source, find_all_sources
from gru_tagger.corpus.text_records import TextRecord, text_record, too_long
from gru_tagger.corpus.text_tables import table_texts
from gru_tagger.documents import MAX_CHARACTERS
from gru_tagger.errors import InputError

TEXT_FORMATS = ("text", "json", "csv", "tsv")
_SUFFIXES = {".json": "json", ".jsonl": "json", ".ndjson": "json", ".csv": "csv", ".tsv": "csv"}
_JSON_OPENING = re.compile(r'\s*([\[{]\s*$|(\[\s*)?\{\s*"[^"]*"\s*:)')  # even if it is cut short
_LEADING_BLANK_LINES = 1000

RecordsOrErrors = Iterator[TextRecord | InputError]


class RestOfFileError(InputError):
    """Stands for all of a file from the place that it names, and not only for one record."""


def read_texts(paths: Iterable[PathName] | PathName = (), **options: Any) -> Iterator[TextRecord]:
    """Streams the texts of files, folders and archives, or of standard input if there are none.

    The options are the attributes of `TextReader`.
    """
    for record in TextReader(**options).read(paths, Notes()):
        if isinstance(record, InputError):
            raise record
        yield record


@dataclass(frozen=True, kw_only=True)
class TextReader:
    """Reads texts, going on past those that are bad.

    Attributes:
        lines: A plain text file holds a document a line, blank ones included, rather than one.
        text_field: The JSON field or CSV column of the text, if it has no usual name.
        encoding: The files' encoding, if not UTF-8.
        format: One of `TEXT_FORMATS`, to overrule the file's extension and first line.
    """

    lines: bool = False
    text_field: str | None = None
    encoding: str | None = None
    format: str | None = None

    def __post_init__(self) -> None:
        check_choice("format", self.format, TEXT_FORMATS)

    def read(self, paths: Iterable[PathName] | PathName, notes: Notes) -> RecordsOrErrors:
        """Each record, or an error in its place."""
        paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        for source in find_all_sources(paths or ["-"], self.encoding):
            if isinstance(source, InputError):
                yield source
                continue
            records = None
            try:
                with source.open_text() as stream:
                    records = self._records(source, stream, notes)
                    yield from records
            except InputError as error:
                yield error if records is None else RestOfFileError(str(error))

    def _records(self, source: Source, stream: TextIO, notes: Notes) -> RecordsOrErrors:
        rest = source.lines_of(stream)
        head = []
        for line in islice(rest, _LEADING_BLANK_LINES):
            head.append(line)
            # Whoever writes a blank line to a pipe may be waiting for its answer.
            if line.strip() or (self.lines and not self.text_field):
                break
        lines = chain(head, rest)
        found = self.format or _recognize(source, "".join(head), self.text_field)
        if found == "json":
            return _json_texts(lines, source, self.text_field)
        if found in ("csv", "tsv"):
            return table_texts(lines, source, self.text_field, self.format, notes)
        if self.lines:
            return _line_texts(lines, source)
        return iter([_whole_text("".join(head) + stream.read(MAX_CHARACTERS + 1), source)])


def _recognize(source: Source, first_line: str, text_field: str | None) -> str:
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if _JSON_OPENING.match(first_line) and (text_field or source.suffix != ".txt"):
        return "json"
    if looks_like_json(first_line):
        try:
            value = json.loads(first_line, strict=False, parse_int=str)
        except (ValueError, RecursionError):
            value = None
        first = value[0] if isinstance(value, list) and value else value
        if text_field or isinstance(first, dict):
            return "json"
    return "csv" if text_field else "text"


def _json_texts(lines: Iterable[str], source: Source, text_field: str | None) -> RecordsOrErrors:
    path = source.name
    for line, record in json_records_or_errors(lines, path, source.check_decoded):
        if type(record) is dict:
            yield text_record(record, text_field, path, line)
        elif isinstance(record, str):
            yield text_record({"text": record}, None, path, line)
        elif isinstance(record, InputError):
            yield record
        else:
            yield InputError(f"{path}:{line}: expected a JSON object, but found {quote(record)}.")


def _line_texts(lines: Iterable[str], source: Source) -> RecordsOrErrors:
    path, file = source.name, _file_field(source)
    for number, line in enumerate(lines, 1):
        text = line.rstrip("\r\n")
        try:
            source.check_decoded(text, number)
            if len(text) > MAX_CHARACTERS:
                raise too_long(f"{path}:{number}")
        except InputError as error:
            yield error
        else:
            yield TextRecord(text, {**file, "line": number}, (), path, number)


def _whole_text(text: str, source: Source) -> TextRecord:
    if len(text) > MAX_CHARACTERS:
        raise too_long(source.name)
    source.check_decoded(text, 1)
    return TextRecord(text, _file_field(source), (), source.name)


def _file_field(source: Source) -> dict[str, Any]:
    return {} if source.name == STANDARD_INPUT else {"file": source.name}
