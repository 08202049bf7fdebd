"""Texts to tag in CSV and TSV files, a row each under a header."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from gru_tagger.corpus.formats.token_rows import HEADER_SEARCH_LINES
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.sources import Source
from gru_tagger.corpus.spreadsheets import DELIMITERS, BadQuotesError, csv_rows, split_line
from gru_tagger.corpus.text_records import TextRecord, no_single_text, text_names, text_record
from gru_tagger.errors import InputError

Rows = Iterator[tuple[int, list[str] | InputError]]


def table_texts(
    lines: Iterator[str], source: Source, text_field: str | None, format: str | None, notes: Notes
) -> Iterator[TextRecord | InputError]:
    """Each row's record, or what is wrong with it.

    Args:
        format: "csv" if quotation marks surely follow CSV's rules, "tsv" if they are only text.
    """
    path = source.name
    delimiters = "\t" + DELIMITERS if source.suffix == ".tsv" else DELIMITERS
    found = _find_header(lines, path, "\t" if format == "tsv" else delimiters, text_field, notes)
    if found is None:
        return
    number, first, delimiter = found
    _, names = next(csv_rows(chain([first], lines), delimiter, path, number))
    source.check_decoded("".join(names), number)
    header, width = _distinct([name.strip() for name in names]), len(names)
    probe = text_record(dict.fromkeys(header, ""), text_field, path, number)
    if isinstance(probe, InputError):
        raise probe
    text_field = str(probe.route[0])
    number += 1 + "".join(names).count("\n")

    if format == "tsv":
        rows: Rows = ((n, _split_at_tabs(line)) for n, line in enumerate(lines, number))
    else:
        may_be_bare = delimiter == "\t" and format is None
        rows = _rows(lines, delimiter, path, number, width if may_be_bare else None)
    for line, row in rows:
        if isinstance(row, InputError):
            yield row
            continue
        joined = "".join(row)
        if not joined.strip() and not len(row) == width == 1:
            continue  # a blank line, or a spreadsheet's padding
        try:
            source.check_decoded(joined, line)
            if len(row) != width:
                row = _fitted(row, width, delimiter, f"{path}:{line}")
        except InputError as error:
            yield error
            continue
        yield text_record(dict(zip(header, row, strict=True)), text_field, path, line)


def _fitted(row: list[str], width: int, delimiter: str, place: str) -> list[str]:
    if "".join(row[width:]).strip():
        raise InputError(
            f"{place}: {len(row)} cells under a header of {width}. "
            f"Put quotes around a text that holds {delimiter!r}."
        )
    return (row + [""] * width)[:width]


def _rows(
    lines: Iterator[str], delimiter: str, path: str, number: int, bare_width: int | None
) -> Rows:
    """The rows from line `number` on. A stray quotation mark costs no line but its own.

    Args:
        bare_width: The width of a table that may have been written with no regard to quotes.
    """
    again: deque[str] = deque()
    taken: list[str] = []

    def remaining() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    def is_bare_row(line: str) -> bool:
        return bare_width is not None and line.count("\t") == bare_width - 1

    def may_be_bare_rows() -> bool:
        """Whether a cell ran over lines and took in tabs, or in a table that has none."""
        if bare_width is None or len(taken) == 1:
            return False
        return bare_width == 1 or "".join(taken).count("\t") >= bare_width

    while True:
        try:
            for _, row in csv_rows(remaining(), delimiter, path, number):
                if may_be_bare_rows():
                    yield number, _rows_or_cell(path, number, number + len(taken) - 1)
                else:
                    yield number, row
                number += len(taken)
                taken.clear()
            return
        except BadQuotesError as error:
            yield number, _split_at_tabs(taken[0]) if is_bare_row(taken[0]) else error
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _rows_or_cell(path: str, first: int, last: int) -> InputError:
    return InputError(
        f"{path}:{first}: lines {first} to {last} could be several rows, or one with a cell in "
        "quotation marks. Add --input-format tsv if the marks are part of the texts, or "
        "--input-format csv if they enclose cells."
    )


def _split_at_tabs(line: str) -> list[str]:
    return line.split("\t") if (line := line.rstrip("\r\n")) else []


def _find_header(
    lines: Iterator[str], path: str, delimiters: str, text_field: str | None, notes: Notes
) -> tuple[int, str, str] | None:
    """Reads up to the header, and gives its number, line and delimiter; None for an empty file."""
    above: dict[int, list[str]] = {}
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for number, line in islice(filled, HEADER_SEARCH_LINES):
        splits = {d: [cell.strip() for cell in split_line(line, d)] for d in delimiters}
        if fits := [d for d in delimiters if text_names(tuple(splits[d]), text_field)]:
            delimiter = min(fits, key=lambda d: len(splits[d]) == 1)
            # A title is narrower than its header. Below anything else, "body" is only a cell.
            width = _filled_width(splits[delimiter])
            if text_field is not None or all(_filled_width(row) < width for row in above.values()):
                if any(map(any, above.values())):
                    notes.add(f"{path}:{number}", "passed over the lines above the header")
                return number, line, delimiter
        is_padding = not line.strip(delimiters + " \r\n")
        above[number] = [] if is_padding else max(splits.values(), key=_filled_width)
    if not above:
        return None
    likeliest = max(above, key=lambda number: min(_filled_width(above[number]), 2))
    raise no_single_text(f"{path}:{likeliest}", above[likeliest])


def _filled_width(cells: list[str]) -> int:
    return max((index for index, cell in enumerate(cells, 1) if cell), default=0)


def _distinct(names: list[str]) -> list[str]:
    """Numbers the columns that repeat a name, so that none is lost."""
    given, distinct = set(names), {}
    for number, name in enumerate(names, 1):
        own = name
        while name in distinct or (name != own and name in given):
            name = f"{name}_{number}"
        distinct[name] = number
    return list(distinct)
