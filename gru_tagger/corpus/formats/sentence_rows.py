"""CSV and TSV with a sentence or text a row, whose cells hold lists of tokens, tags or spans."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations
from typing import Any, NamedTuple

from gru_tagger.corpus.notes import BadRecord, Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.records.fields import split_tags, split_words
from gru_tagger.corpus.records.literals import parse_cell
from gru_tagger.corpus.records.shapes import names_in
from gru_tagger.corpus.spreadsheets import DELIMITERS, csv_rows
from gru_tagger.corpus.tag_spelling import has_tag, is_tag_run
from gru_tagger.errors import InputError

_UNLIKE_CSV = re.compile(r'"(?:[^"]|"")*+".+')
_ROWS_JUDGED, _COLUMNS_JUDGED = 50, 30


class SentenceRows(NamedTuple):
    """How a file is laid out.

    Attributes:
        quoted: Cells follow CSV's rules for quotes, as those of a TSV file need not.
        skipped: The number of rows down to and including any header.
    """

    delimiter: str
    quoted: bool
    skipped: int
    header: list[str]


def find_sentence_rows(lines: list[str], options: ReadingOptions) -> SentenceRows | None:
    """The layout, if rows hold spans, or several tokens and as many tags."""
    head = list(filter(None, lines[:_ROWS_JUDGED]))
    is_tabbed = 2 * sum("\t" in line for line in head) > len(head)
    for delimiter, quoted in [*((d, True) for d in DELIMITERS), ("\t", False)]:
        if any(delimiter in line for line in head) and (delimiter == "\t" or not is_tabbed):
            rows: list[list[str]] = []
            with suppress(InputError):
                rows.extend(row for _, row in islice(_rows(lines, delimiter, quoted), _ROWS_JUDGED))
            if found := _find_header(rows, options):
                follows_csv = quoted and not _has_bare_quotes(lines, delimiter)
                return SentenceRows(delimiter, follows_csv, *found)
    return None


def _rows(
    lines: list[str], delimiter: str, quoted: bool, path: str = ""
) -> Iterator[tuple[int, list[str]]]:
    if quoted:
        return csv_rows((line + "\n" for line in lines), delimiter, path)
    return ((number, line.split(delimiter)) for number, line in enumerate(lines, 1))


def _has_bare_quotes(lines: list[str], delimiter: str) -> bool:
    """Whether a cell of a TSV file starts with a quotation that ends before the cell does."""
    cells = (cell for line in lines if '"' in line for cell in line.split("\t"))
    return delimiter == "\t" and any(_UNLIKE_CSV.fullmatch(cell) for cell in cells)


def _find_header(rows: list[list[str]], options: ReadingOptions) -> tuple[int, list[str]] | None:
    """The number of rows above the data, and names for the columns that a record would have."""
    filled = [index for index, row in enumerate(rows) if sum(map(bool, row)) > 1]
    roles = {index: _roles(rows[index][:_COLUMNS_JUDGED], options) for index in filled}
    votes = Counter(pair for pairs in roles.values() for pair in pairs)
    if filled and {"annotation_id", "annotator"} <= set(rows[filled[0]]):  # Label Studio
        return filled[0] + 1, rows[filled[0]]
    if not votes:
        return None
    (words, labels), count = votes.most_common(1)[0]
    if words is not None and 3 * count < sum(map(any, rows)) - 1:
        return None
    if words is None and 2 * sum(has_tag(rows[index]) for index in filled) >= len(filled):
        return None
    first = next(index for index in filled if roles[index])
    above = [i for i in filled if i < first and _could_be_header(rows[i], labels)]
    named = [i for i in above if any(names_in(dict.fromkeys(rows[i]), options)[:5])]
    skipped = (named or above or [-1])[0] + 1
    header = [name.strip() for name in rows[skipped - 1]] if skipped else []
    header += [f"column {index + 1}" for index in range(len(header), len(rows[first]))]
    names = names_in(dict.fromkeys(header), options)
    if options.tag_column is None and not (names.tags or names.spans):
        header[labels] = "labels"
    if not (names.words or names.texts or options.token_column or options.text_field):
        others = (index for index in range(len(rows[first])) if index != labels)
        header[max(others, key=lambda i: len(rows[first][i])) if words is None else words] = "text"
    return skipped, header


def _could_be_header(row: list[str], labels: int) -> bool:
    name = row[labels].strip() if labels < len(row) else ""
    return name[:1].isalpha() and not has_tag([name])


def _roles(row: list[str], options: ReadingOptions) -> list[tuple[int | None, int]]:
    """Each pair of columns with tokens and their tags, and (None, column) for one with spans."""
    try:
        values = [parse_cell(cell) for cell in row]
    except BadRecord:  # a list that was cut short, which reading the row will report
        return [(None, len(row) - 1)]
    roles: list[tuple[int | None, int]] = []
    runs = {}
    for index, value in enumerate(values):
        items = split_tags(value) if isinstance(value, str) else value
        if any(isinstance(item, list | dict) for item in items) or (items and type(items) is dict):
            roles.append((None, index))
        elif len(items) > 1:
            tags = list(map(str, items))
            by_user = options.token_classes or options.outside_tag
            if by_user or is_tag_run(tags) or all(map(str.isdecimal, tags)):
                runs[index] = len(tags)
    for words, tags_at in permutations(range(len(row)), 2) if runs else ():
        if (count := runs.get(tags_at)) and (words < tags_at or words not in runs):
            value = values[words]
            if len(split_words(value, count) if isinstance(value, str) else value) == count:
                roles.append((words, tags_at))
    return roles


def read_sentence_rows(
    lines: list[str], layout: SentenceRows, path: str, notes: Notes
) -> Iterator[tuple[int, Any]]:
    """A record a row. Its cells stay strings, to be parsed if they are used."""
    delimiter, quoted, skipped, header = layout
    rows = _rows(lines, delimiter, quoted, path)
    above = [row for _, row in islice(rows, skipped)]
    if any("".join(row).strip() for row in above[:-1]):
        notes.add(path, "passed over the lines above the header")
    for line, row in rows:
        if "".join(row[len(header) :]).strip():
            cause = f"{len(row)} cells under a header of {len(header)}."
            notes.refuse(
                path, (line, f"{cause} Put quotes around a cell that holds {delimiter!r}.")
            )
        elif "".join(row).strip() and row not in above[-1:]:
            yield line, dict.fromkeys(header, "") | dict(zip(header, row, strict=False))
