"""Recognising one file's format, and handing it to the reader of that format."""

import re
from contextlib import suppress
from pathlib import Path

from gru_tagger.corpus.formats import unread
from gru_tagger.corpus.formats.column_roles import only_layer
from gru_tagger.corpus.formats.columns import read_columns, sample_rows
from gru_tagger.corpus.formats.docbin import read_docbin
from gru_tagger.corpus.formats.iob import is_iob, read_iob
from gru_tagger.corpus.formats.json_records import is_json, read_json
from gru_tagger.corpus.formats.parquet import read_parquet
from gru_tagger.corpus.formats.pubtator import is_pubtator, read_pubtator
from gru_tagger.corpus.formats.python_literals import is_python, read_python
from gru_tagger.corpus.formats.sentence_rows import find_sentence_rows, read_sentence_rows
from gru_tagger.corpus.formats.token_rows import TokenRows
from gru_tagger.corpus.formats.webanno import is_webanno, read_webanno
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.records.content import Content, read_content
from gru_tagger.corpus.sources import Source
from gru_tagger.corpus.spreadsheets import find_delimiter, read_spreadsheet
from gru_tagger.corpus.tag_spelling import has_tag

_BINARY_SUFFIXES = {".parquet": "parquet", ".spacy": "spacy"}
_LIST_CELLS = re.compile(r"\[.*\]\t\[|\['[^']*' '")
_ROW_FORMATS = (None, "conll", "csv")


def binary_format(source: Source, options: ReadingOptions) -> str | None:
    """Either "parquet" or "spacy"; None for a file of text."""
    if options.format is not None:
        return options.format if options.format in _BINARY_SUFFIXES.values() else None
    path = Path(source.name)
    if not path.suffix and path.is_file():  # as in the Hugging Face cache
        with suppress(OSError), path.open("rb") as stream:
            return "parquet" if stream.read(5) == b"PAR1\x15" else None
    return _BINARY_SUFFIXES.get(source.suffix)


def read_binary(source: Source, options: ReadingOptions, notes: Notes) -> Content:
    """What a file in a `binary_format` holds."""
    path = source.name
    data = source.read_bytes()
    if binary_format(source, options) == "spacy":
        return read_docbin(data, path, options, notes)
    return read_content(read_parquet(data, path, options), path, options, notes)


def read_text(lines: list[str], path: str, options: ReadingOptions, notes: Notes) -> Content:
    """What the lines of a file hold."""
    match options.format or _recognize(lines):
        case "json":
            return read_content(read_json(lines, path, notes), path, options, notes)
        case "python":
            return read_content(read_python(lines, path, notes), path, options, notes)
        case "webanno":
            return read_webanno(lines, path, options, notes)
        case "pubtator":
            return read_pubtator(lines, path, notes)
        case "iob":
            return read_iob(lines, path, notes)
    if options.format != "conll" and (layout := find_sentence_rows(lines, options)):
        return read_content(read_sentence_rows(lines, layout, path, notes), path, options, notes)
    return only_layer(_token_rows(lines, path, options, notes), options, notes)


def read_token_rows(source: Source, options: ReadingOptions, notes: Notes) -> TokenRows | None:
    """The file's rows, if it has a token a row."""
    if binary_format(source, options):
        return None
    lines = source.read_lines()
    if (options.format or _recognize(lines)) not in _ROW_FORMATS:
        return None
    if options.format != "conll" and find_sentence_rows(lines, options):
        return None
    return _token_rows(lines, source.name, options, notes)


def _recognize(lines: list[str]) -> str | None:
    """A format that shows in the first lines; None for rows of cells."""
    sample = sample_rows(lines)
    if is_webanno(lines):
        return "webanno"
    # A row may start with a bracket too: its token may be one, or its cells may be lists.
    is_row = any(has_tag(line.split()[1:][-1:]) or _LIST_CELLS.match(line) for line in sample[:1])
    if not is_row and is_python(sample):
        return "python"
    if not is_row and is_json(sample):
        return "json"
    if is_pubtator(sample):
        return "pubtator"
    return "iob" if is_iob(sample) else None


def _token_rows(lines: list[str], path: str, options: ReadingOptions, notes: Notes) -> TokenRows:
    sample = sample_rows(lines)
    if options.format is None:
        unread.check_is_annotated(lines, sample, path)
    if options.format != "conll" and (delimiter := find_delimiter(lines, sample, options)):
        return read_spreadsheet(lines, delimiter, path, options, notes)
    return read_columns(lines, path, options, notes)
