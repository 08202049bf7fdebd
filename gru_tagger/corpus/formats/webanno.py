"""WebAnno TSV 3, as WebAnno and INCEpTION write it: a token a row, and a column a feature."""

import re
from typing import NamedTuple

from gru_tagger.corpus.formats.token_rows import plain
from gru_tagger.corpus.from_tags import lay_out
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import CODE_POINTS, ReadingOptions
from gru_tagger.corpus.spans.given import GivenSpan, Origin, SpanRecord
from gru_tagger.errors import InputError

_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t.*")
_VALUE = re.compile(r"((?:\\.|[^|\[\\])++)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_BUILT_IN = "de.tudarmstadt.ukp.dkpro"


class _Column(NamedTuple):
    position: int
    layer: str
    feature: str

    @property
    def name(self) -> str:
        return f"{self.layer.rpartition('.')[2]}.{self.feature}".rstrip(".")


class _Row(NamedTuple):
    """A token, or a part of one that a span covers, with its place in the document's text."""

    line: int
    start: int
    end: int
    cells: list[str]


def is_webanno(lines: list[str]) -> bool:
    return any(line.startswith("#FORMAT=WebAnno TSV 3") for line in lines[:3])


def read_webanno(
    lines: list[str], path: str, options: ReadingOptions, notes: Notes
) -> list[SpanRecord]:
    """The file's one document, with the spans of one feature of one layer."""
    text, rows = _text_and_rows(lines, path)
    column = _label_column(_columns(lines), rows, path, options)
    spans: dict[object, GivenSpan] = {}
    for line, start, end, cells in rows if column else ():
        cell = cells[column.position] if column and column.position < len(cells) else "_"
        for value, number in _VALUE.findall(cell) if cell != "_" else ():
            if value == "*" and column and column.feature:
                notes.add(f"{path}:{line}", "passed over a token of a span that has no label")
                continue
            label = column.name if column and value == "*" else _unescaped(value)
            key = number or (line, label)  # the tokens of a longer span share its number
            first = spans.get(key) or GivenSpan(start, end, label, line=line)
            spans[key] = first._replace(end=end, text=text[first.start : end])
    origin = Origin("WebAnno", "")  # a project's export has the document once for each member
    return [SpanRecord(text, list(spans.values()), path, 1, CODE_POINTS, origin)] if rows else []


def _text_and_rows(lines: list[str], path: str) -> tuple[str, list[_Row]]:
    texts: list[str] = []
    rows: list[_Row] = []
    typed: list[str] = []
    sentence: list[_Row] = []
    base = 0
    for number, line in enumerate([*lines, ""], 1):
        if match := _ROW.fullmatch(line):
            sentence.append(_Row(number, int(match[2]), int(match[3]), line.split("\t")))
        elif line.startswith("#FORMAT=") and rows:
            raise InputError(f"{path}:{number}: a second document starts. Keep one a file.")
        elif line.strip() and line[0] != "#":
            raise InputError(f"{path}:{number}: {quote(line)} is not a row of WebAnno TSV 3.")
        elif sentence:
            text, placed = _placed(sentence, _unescaped("\n".join(typed)), base)
            texts.append(text)
            rows += placed
            typed, sentence, base = [], [], base + len(text) + 1
        if line.startswith("#Text="):
            typed.append(line.removeprefix("#Text="))
    return "\n".join(texts), rows


def _placed(sentence: list[_Row], typed: str, base: int) -> tuple[str, list[_Row]]:
    """A sentence's text, and its rows with offsets in code points when it starts at `base`."""
    words = [_word(row) for row in sentence if "." not in row.cells[0]]
    text, offsets = lay_out(words, typed, base)
    placed, tokens = [], iter(offsets)
    given_start = start = end = base
    for row in sentence:
        if "." not in row.cells[0]:
            given_start, (start, end) = row.start, next(tokens)
            placed.append(row._replace(start=start, end=end))
        else:
            first = min(start + row.start - given_start, end)
            placed.append(row._replace(start=first, end=min(first + len(_word(row)), end)))
    return text, placed


def _word(row: _Row) -> str:
    """Some versions escape a token's text. Its offsets, in UTF-16 units, tell."""
    word = row.cells[2]
    units = len(word.encode("utf-16-le", "surrogatepass")) // 2
    return word if units == row.end - row.start else _unescaped(word)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _columns(lines: list[str]) -> list[_Column]:
    columns: list[_Column] = []
    for line in lines[:200]:
        if line.startswith("#T_SP="):
            layer, *features = line.removeprefix("#T_SP=").strip().rstrip("|").split("|")
            for feature in features or [""]:
                columns.append(_Column(3 + len(columns), layer, feature))
    return columns


def _label_column(
    columns: list[_Column], rows: list[_Row], path: str, options: ReadingOptions
) -> _Column | None:
    """The column that the user named, the built-in layer's, or else the only other in use."""

    def in_use(column: _Column) -> bool:
        cells = (cell for row in rows for cell in row.cells[column.position :][:1])
        return any(cell[:1] not in ("_", "", "*" * bool(column.feature)) for cell in cells)

    if (given := options.tag_column) is not None:
        found = [
            column
            for column in columns
            if plain(given)
            in map(plain, (column.position + 1, column.name, *column.name.split(".")))
        ]
    else:
        usual = (
            ("POS.PosValue", "POS.coarseValue") if options.token_classes else ("NamedEntity.value",)
        )
        found = [c for name in usual for c in columns if c.name == name and in_use(c)][:1]
        own = [c for c in columns if not c.layer.startswith(_BUILT_IN) and "." not in c.feature]
        found = found or [c for c in own if not c.feature.startswith("ROLE_") and in_use(c)]
        if not found:
            return None
    if len(found) != 1:
        raise InputError(
            f"{path}: name the column of the labels with --tag-column, one of: "
            f"{', '.join(column.name for column in found or columns)}."
        )
    return found[0]
