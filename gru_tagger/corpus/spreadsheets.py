"""CSV and TSV files as spreadsheets and data frames save them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from typing import Any

from gru_tagger.corpus.formats.columns import DOCUMENT_MARK
from gru_tagger.corpus.formats.token_rows import HEADER_SEARCH_LINES, TokenRows, find_header
from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.sources import MAX_LINE_CHARACTERS
from gru_tagger.corpus.tag_spelling import has_tag
from gru_tagger.errors import InputError

DELIMITERS = ",;\t|"
_UNCLOSED_QUOTE = re.compile(r'(?:^|\t)"[^"\t]*(?:\t|$)')


class BadQuotesError(InputError):
    """A row breaks CSV's quoting rules."""


def _own_csv_parser() -> Any:
    """A second copy of the standard parser, whose limit on a cell is not the whole process's."""
    spec: Any = find_spec("_csv")
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MAX_LINE_CHARACTERS)
    return parser


_CSV = _own_csv_parser()


def split_line(line: str, delimiter: str) -> list[str]:
    """One line's cells, for telling the layout."""
    return next(_CSV.reader([line[:10_000].rstrip("\r\n")], delimiter=delimiter), [])


def csv_rows(
    lines: Iterable[str], delimiter: str, path: str, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    padding_is_safe = delimiter != "\t"
    reader = _CSV.reader(lines, delimiter=delimiter, skipinitialspace=padding_is_safe, strict=True)
    number = first_line
    try:
        for row in reader:
            yield number, row
            number = first_line + reader.line_num
    except _CSV.Error as error:
        raise _bad_quotes(path, number) from error


def find_delimiter(lines: list[str], sample: list[str], options: ReadingOptions) -> str | None:
    """The delimiter of a table that follows CSV's quoting rules; None for a column file."""
    for delimiter in DELIMITERS:
        if find_header((split_line(line, delimiter) for line in sample), options) is not None:
            raw = delimiter == "\t" and any(map(_UNCLOSED_QUOTE.search, lines))
            return None if raw else delimiter

    def fit(rows: list[list[str]]) -> tuple[int, int]:
        split = [row for row in rows if len(row) > 1]
        return sum(map(has_tag, split)), len(split)

    fits = {d: fit([split_line(line, d) for line in sample]) for d in DELIMITERS}
    best = max(fits, key=lambda delimiter: fits[delimiter])
    is_better = fits[best] > fit([line.split() for line in sample])
    return best if is_better or options.format == "csv" else None


def read_spreadsheet(
    lines: list[str], delimiter: str, path: str, options: ReadingOptions, notes: Notes
) -> TokenRows:
    """Reads a table with a token a row, below any title and header."""
    head = [split_line(line, delimiter) for line in lines[:HEADER_SEARCH_LINES]]
    header = find_header(head, options)
    if header is None:  # a header in other words is the row above the first tag
        first_tagged = next((i for i, row in enumerate(head) if has_tag(row)), 0)
        above = [i for i in range(first_tagged) if sum(map(bool, head[i])) > 1]
        if len(above) == 1 and not options.token_classes and options.outside_tag is None:
            header = above[0]
            notes.add(f"{path}:{header + 1}", f"took {quote(lines[header])} for a header")
    if header and any(line.strip(delimiter + " ") for line in lines[:header]):
        notes.add(f"{path}:{header + 1}", "passed over the lines above the header")
    names = [] if header is None else [name.strip() for name in head[header]]
    skipped = 0 if header is None else header + 1

    body = ("\n" if index < skipped else line + "\n" for index, line in enumerate(lines))
    rows = list(csv_rows(body, delimiter, path))
    widths = Counter(len(row) for _, row in rows if any(row))
    table = TokenRows(
        TaggedTokens(path), max(widths, key=lambda w: (widths[w], w), default=1), names
    )
    for number, row in rows:
        joined = "".join(row).strip()
        if not joined:
            table.tokens.sentence_starts.add(len(table))
        elif "\n" in joined:
            raise _bad_quotes(path, number)
        elif DOCUMENT_MARK in row:
            table.tokens.document_starts.add(len(table))
        elif header is None or row != head[header]:  # tables joined end to end repeat their header
            table.add_row(row, number)
    return table


def _bad_quotes(path: str, line: int) -> InputError:
    return BadQuotesError(
        f"{path}:{line}: a quotation mark is not closed properly. In CSV, a cell that holds one "
        'is put in quotes and has it doubled: """".'
    )
