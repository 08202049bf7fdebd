"""Rows of cells with a token a row, and the names that people give their columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import has_tag
from gru_tagger.errors import InputError

MAX_COLUMNS = 1000
HEADER_SEARCH_LINES = 20
TOKEN_NAME = re.compile(r"(token|word|form|orth|char|character)s?(text)?|text")
TAG_NAME = re.compile(
    r"(gold|true|conll|ner?|bio|iob2?|entity)*(tag|label|ner|bio|iob2?|entity|class|gold|type)s?"
)
POS_NAME = re.compile(r"u?pos(tag)?s?")
SENTENCE_NAME = re.compile(r"(sentence|sent|s(?=id))(id|idx|index|no|nr|num|number)?")
DOCUMENT_NAME = re.compile(r"(document|doc|article|file)(id|idx|index|no|nr|num|number|name)?")


@dataclass
class TokenRows:
    """A column file or spreadsheet.

    Attributes:
        tokens: The rows' lines and breaks, with no words or tags yet.
        cells: The rows end to end, which is far faster to fill and to slice than a list a row.
    """

    tokens: TaggedTokens
    width: int
    names: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.width > MAX_COLUMNS:
            raise InputError(
                f"{self.tokens.path}:1: more than {MAX_COLUMNS:,} columns. Expected a token a row."
            )

    def __len__(self) -> int:
        return len(self.tokens.lines)

    def add_row(self, row: list[str], line: int) -> None:
        """Adds a row, padded or cut to the table's width. To cut off a tag is a fault."""
        if len(row) != self.width:
            if self.width > 1 and has_tag(row[self.width :]):
                self.tokens.faults[len(self)] = (
                    f"the row has {len(row)} cells where others have {self.width}. "
                    "In CSV, quote a token that holds the delimiter."
                )
            row = (row + [""] * self.width)[: self.width]
        self.cells += row
        self.tokens.lines.append(line)

    def column(self, index: int, every: int = 1) -> list[str]:
        """A column's trimmed cells."""
        return list(map(str.strip, self.cells[index :: self.width * every]))

    def sample(self, index: int) -> list[str]:
        """Some of a column's cells, from all over the file."""
        return self.column(index, every=len(self) // 1000 + 1)

    def named(self, pattern: re.Pattern[str]) -> int | None:
        """The first column with such a name, preferring any other name to "text" or "label"."""
        found = [
            i for i, name in enumerate(self.names[: self.width]) if pattern.fullmatch(plain(name))
        ]
        return min(found, key=lambda i: plain(self.names[i]) in ("text", "label"), default=None)


def plain(name: object) -> str:
    """A column's or field's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def find_header(rows: Iterable[list[str]], options: ReadingOptions) -> int | None:
    """The index of the header, which may stand below a title but not below a tagged row."""
    for index, row in enumerate(islice(rows, HEADER_SEARCH_LINES)):
        if _is_header(row, options):
            return index
        if has_tag(row):
            break
    return None


def _is_header(cells: list[str], options: ReadingOptions) -> bool:
    """Whether a row names a token column and another that could hold tags."""
    names = {plain(cell) for cell in cells} - {""}
    given = {plain(column) for column in (options.token_column, options.tag_column) if column}
    if len(names) < 2 or has_tag([cell for cell in cells if len(cell.strip()) == 1]):
        return False
    if any(name in given and not name.isdecimal() for name in names):
        return True
    return any(TOKEN_NAME.fullmatch(name) for name in names) and any(
        TAG_NAME.fullmatch(name) or POS_NAME.fullmatch(name) for name in names
    )
