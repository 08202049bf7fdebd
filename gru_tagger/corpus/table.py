"""Rows of cells with a token a row, and the names that people give their columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tagged import TaggedTokens
from gru_tagger.corpus.tags import has_tag

TOKEN_NAME = re.compile(r"(token|word|form|orth|char|character)s?(text)?|text")
TAG_NAME = re.compile(
    r"(gold|true|conll|ner?|bio|iob2?|entity)*(tag|label|ner?|bio|iob2?|entity|class|gold)s?"
)
POS_NAME = re.compile(r"u?pos(tag)?s?")
SENTENCE_NAME = re.compile(r"(sentence|sent|s(?=id))(id|idx|index|no|nr|num|number)?")
DOCUMENT_NAME = re.compile(r"(document|doc|article|file)(id|idx|index|no|nr|num|number|name)?")


@dataclass
class Table:
    """A column file or spreadsheet. `tokens` has its lines and breaks, but no words or tags yet."""

    tokens: TaggedTokens
    width: int
    names: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    _columns: dict[int, list[str]] = field(default_factory=dict)

    def column(self, index: int) -> list[str]:
        """A column's trimmed cells; empty where a row is too short."""
        if index not in self._columns:
            try:
                cells = [row[index].strip() for row in self.rows]
            except IndexError:
                cells = [row[index].strip() if index < len(row) else "" for row in self.rows]
            self._columns[index] = cells
        return self._columns[index]

    def sample(self, index: int) -> list[str]:
        """Some of a column's cells, from all over the file."""
        rows = self.rows[:: len(self.rows) // 1000 + 1]
        return [row[index].strip() if index < len(row) else "" for row in rows]

    def named(self, pattern: re.Pattern[str]) -> int | None:
        """The first column with such a name, preferring any other name to "text" or "label"."""
        found = [i for i, name in enumerate(self.names) if pattern.fullmatch(plain(name))]
        return min(found, key=lambda i: plain(self.names[i]) in ("text", "label"), default=None)


def plain(name: object) -> str:
    """A column's or field's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def is_header(cells: Iterable[str], options: ReadingOptions) -> bool:
    """Whether a row names a token column and another that could hold tags."""
    cells = list(cells)
    names = {plain(cell) for cell in cells} - {""}
    given = {plain(column) for column in (options.token_column, options.tag_column) if column}
    if len(names) < 2 or has_tag([cell for cell in cells if len(cell.strip()) == 1]):
        return False
    if any(name in given and not name.isdecimal() for name in names):
        return True
    return any(TOKEN_NAME.fullmatch(name) for name in names) and any(
        TAG_NAME.fullmatch(name) or POS_NAME.fullmatch(name) for name in names
    )
