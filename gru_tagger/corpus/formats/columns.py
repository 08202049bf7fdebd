"""Column files: CoNLL in its many layouts, CoNLL-U and CoNLL-U Plus."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gru_tagger.corpus.formats.conllu import as_conllu
from gru_tagger.corpus.formats.token_rows import TokenRows, find_header
from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import has_tag, standard_tag
from gru_tagger.schemes import OUTSIDE

DOCUMENT_MARK = "-DOCSTART-"
_METADATA = re.compile(
    r"#\s*(?:(\w[\w.:-]*(?: id)?) +=(?: |$)|(text)=|(newdoc|newpar)\b(?!\t))(.*)"
)
_IRREGULAR_START = re.compile("\0\t(?:[#\t \ufeff]|-[Dd])")
_REMARK = re.compile(r"# +\S|#[\w.]+=")
_NOT_OF_A_LABEL = re.compile(r"Q\d+|\d*\.\d+|https?:.*|[-_]+")  # a link, score or empty cell


class _Shape(NamedTuple):
    """How a file's rows are split.

    Attributes:
        separator: A tab, or None for any run of white space.
        tag_index: The last column with O in it, if there is one.
    """

    separator: str | None
    width: int
    has_tags: bool
    tag_index: int | None


def sample_rows(lines: list[str]) -> list[str]:
    """The first lines that are surely neither blank, comments nor document marks."""
    rows = (line for line in lines if line.strip() and not line.startswith(("#", DOCUMENT_MARK)))
    return [line[:10_000] for line in islice(rows, 200)]


def read_columns(lines: list[str], path: str, options: ReadingOptions, notes: Notes) -> TokenRows:
    """Splits lines into cells, and takes in the comments and marks between them."""
    sample = sample_rows(lines) or [line for line in lines if has_tag(line.split())][:200]
    shape = _find_shape(sample)
    separator, width = shape.separator, shape.width
    table = TokenRows(TaggedTokens(path), width)

    skipped = 0
    head = ([] if line.startswith("#") else line.split(separator, width) for line in lines)
    if (header := find_header(head, options)) is not None:
        table.names, skipped = [name.strip() for name in lines[header].split(separator)], header + 1

    for first, block in _blocks(lines, skipped):
        table.tokens.sentence_starts.add(len(table))
        if cells := _regular_cells(block, separator, width):
            table.cells += cells
            table.tokens.lines += range(first, first + len(block))
        else:
            for number, line in enumerate(block, first):
                _take_line(line, number, table, shape, notes)
    return as_conllu(table)


def _blocks(lines: list[str], start: int) -> Iterator[tuple[int, list[str]]]:
    """Each run of lines between empty ones, with the number of its first."""
    while start < len(lines):
        try:
            stop = lines.index("", start)
        except ValueError:
            stop = len(lines)
        yield start + 1, lines[start:stop]
        start = stop + 1


def _regular_cells(block: list[str], separator: str | None, width: int) -> list[str] | None:
    """Splits a whole sentence in one call, if every line is a plain row of the usual width."""
    joined = "\0\t" + "\t\0\t".join(block)  # a NUL cell before each row shows where it starts
    if _IRREGULAR_START.search(joined):
        return None
    cells = joined.split(separator)
    if len(cells) != len(block) * (width + 1) or cells[:: width + 1] != ["\0"] * len(block):
        return None
    del cells[:: width + 1]
    return cells


def _take_line(line: str, number: int, table: TokenRows, shape: _Shape, notes: Notes) -> None:
    line, tokens, width = line.removeprefix("\ufeff"), table.tokens, table.width
    if not line.strip():
        tokens.sentence_starts.add(len(table))
        return
    if line.lstrip().upper().startswith(DOCUMENT_MARK):
        tokens.document_starts.add(len(table))
        return
    row = _split_row(line, shape.separator, width)
    if line[0] == "#" and _is_comment(line, row, width, shape.has_tags):
        _take_comment(line, table)
        return
    if shape.separator is None and (extra := len(row) - width) > 0:
        place, at = f"{tokens.path}:{number}", shape.tag_index
        if at and _is_spaced_label(row[at : at + extra + 1]):
            row[at : at + extra + 1] = [" ".join(row[at : at + extra + 1])]
            notes.add(place, "read a row's extra cells as a label with spaces")
        elif _has_spaced_token(row, width):
            row = [" ".join(row[: 1 - width]), *row[1 - width :]]
            notes.add(place, "read a row's extra cells as a token with spaces")
        elif at == width - 1 and not has_tag(row[at:]):
            cause = "either the token or the tag has spaces. Separate the two with a tab."
            tokens.faults[len(table)] = cause
            row[at] = OUTSIDE
    table.add_row(row, number)


def _find_shape(sample: list[str]) -> _Shape:
    separator = _separator(sample)
    rows = [line.split(separator) for line in sample]
    outside = [row for row in rows if OUTSIDE in row[1:]]
    if separator is None and not outside and (at := _spaced_tag_index(rows)):
        return _Shape(None, at + 1, True, at)
    # Rows outside any entity have the true width, where labels with spaces make others wider.
    widths = Counter(map(len, rows if separator else outside or rows))
    width = max(widths, key=lambda count: (count > 1, widths[count], -count), default=2)
    last = (width - 1 - row[::-1].index(OUTSIDE) for row in outside if len(row) == width)
    has_tags = any(has_tag(line.split()) for line in sample)
    return _Shape(separator, width, has_tags, max(last, default=None))


def _spaced_tag_index(rows: list[list[str]]) -> int | None:
    """Where the tags stand in rows that have no O, if only the words of a label follow each."""
    for at in range(1, min(map(len, rows), default=0)):
        if all(_is_spaced_label(row[at:]) for row in rows) and not has_tag(rows[0][at - 1 : at]):
            return at
    return None


def _is_spaced_label(cells: list[str]) -> bool:
    """Whether cells are a tag such as "B-First Name"."""
    is_tag = standard_tag(" ".join(cells)) is not None and standard_tag(cells[0]) is not None
    return is_tag and not (len(cells) == 2 and _NOT_OF_A_LABEL.fullmatch(cells[1]))


def _separator(sample: list[str]) -> str | None:
    """A tab, or None for any run of white space."""
    tabbed = [line for line in sample if "\t" in line.rstrip()]
    if 2 * len(tabbed) <= len(sample) or any(line.endswith("\tO O") for line in tabbed):
        return None
    aligned_with_tabs = any("\t\t" in line for line in tabbed) and (
        len({line.count("\t") for line in tabbed}) > 1
    )
    return None if aligned_with_tabs else "\t"


def _split_row(line: str, separator: str | None, width: int) -> list[str]:
    """A row's cells, split in whichever way fits the file."""
    row = line.split(separator)
    if len(row) == width:
        return row
    if separator is None and line[0].isspace() and len(row) == width - 1 and has_tag(row):
        return ["", *row]
    tabbed = line.split("\t")
    others = [tabbed, [cell for cell in tabbed if cell.strip()], re.findall(r"[^ \t]+", line)]
    return next((cells for cells in others if len(cells) == width), row)


def _has_spaced_token(row: list[str], width: int) -> bool:
    return width > 1 and has_tag(row[-1:]) and not has_tag(row[1:width])


def _is_comment(line: str, row: list[str], width: int, has_tags: bool) -> bool:
    """Tells a comment from a row whose token is "#" or a hashtag."""
    if _METADATA.match(line):
        return True
    if len(line.split()) == 1:
        return not line.strip("#-=* ")  # a lone hashtag is a row that lacks its tag
    if "\t" in line and len(row) > 1 and row[1].strip():
        return _REMARK.match(line) is not None and not has_tag(line.split("\t")[1:])
    return len(row) != width or (has_tags and not has_tag(row[1:]))


def _take_comment(line: str, table: TokenRows) -> None:
    if not (match := _METADATA.match(line)):
        return
    key, value = match[1] or match[2] or match[3], match[4].strip()
    if key.startswith("newdoc"):
        table.tokens.document_starts.add(len(table))
    elif key == "text":
        table.tokens.sentence_texts[len(table)] = value
    elif key == "global.columns":
        table.names = value.split()
