"""The formats that `tag` writes, each a generator of text over batches of results."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, tee
from typing import Any

import click

from gru_tagger.corpus import TextRecord, format_document
from gru_tagger.corpus.json_writing import as_text, json_lines
from gru_tagger.corpus.writing import doccano_record, renamed, span_record
from gru_tagger.documents import Document, Entity
from gru_tagger.terminal import printable

Results = Iterable[Iterable[tuple[TextRecord, Sequence[Entity]]]]

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_PLACE_COLUMNS = ("file", "line", "record")
_ENTITY_COLUMNS = ("start", "end", "label", "score", "text")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def jsonl(results: Results) -> Iterator[str]:
    for batch in results:
        yield json_lines([span_record(r.text, found, r.fields, True) for r, found in batch])


def doccano(results: Results, names: Sequence[str]) -> Iterator[str]:
    """Every record gets all of `names`: Doccano fills a gap with NaN, and then rejects it."""
    blank = dict.fromkeys(names, "")
    for batch in results:
        yield json_lines([doccano_record(r.text, found, blank | r.fields) for r, found in batch])


def conll(results: Results, token_classes: bool) -> Iterator[str]:
    for record, found in chain.from_iterable(results):
        document = Document(record.text, tuple(found))
        yield format_document(document, "conll", fields=record.fields, token_classes=token_classes)


def html(results: Results) -> Iterator[str]:
    from gru_tagger.evaluation.pages import entity_page

    shown, captioned = tee(chain.from_iterable(results))
    documents = (Document(record.text, tuple(found)) for record, found in shown)
    return entity_page(documents, (_caption(record) for record, _ in captioned))


def csv(results: Results, names: Sequence[str]) -> Iterator[str]:
    """An entity a row. `names` are those of the records' `csv_fields`."""
    columns = renamed(dict.fromkeys(names), _PLACE_COLUMNS + _ENTITY_COLUMNS)
    yield ",".join(map(_cell, [*_PLACE_COLUMNS, *columns, *_ENTITY_COLUMNS])) + "\n"
    numbers = count(1)
    for batch in results:
        rows = []
        for (record, found), number in zip(batch, numbers, strict=False):
            if found:
                fields = csv_fields(record)
                cells = "".join([_cell(as_text(fields.get(name))) + "," for name in names])
                shared = f"{_cell(record.path)},{record.line},{number},{cells}"
                rows += [
                    f"{shared}{start},{end},{_cell(label)},{score:.4f},{_cell(text)}\n"
                    for start, end, label, text, score in found
                ]
        yield "".join(rows)


def csv_fields(record: TextRecord) -> dict[str, Any]:
    """Plain text has no fields but its place, which every row gives anyway."""
    return record.other_fields() if record.route else {}


def _cell(text: str) -> str:
    """A CSV cell that no spreadsheet runs. The csv module would leave a lone \\r unquoted."""
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def coloured(results: Results) -> Iterator[str]:
    for record, found in chain.from_iterable(results):
        text, pieces, position = record.text, [], 0
        if caption := _caption(record):
            gap = "\n" if "\n" in text.strip() else "  "
            pieces.append(click.style(printable(caption).replace("\n", "\\n"), dim=True) + gap)
        for start, end, label, name, _ in found:
            colour = _COLOURS[zlib.adler32(label.encode(errors="replace")) % len(_COLOURS)]
            pieces.append(_shown(text[position:start]))
            pieces.append(click.style(_shown(f"[{name} {label}]"), fg=colour, bold=True))
            position = end
        yield "".join([*pieces, _shown(text[position:].rstrip("\r\n")), "\n"])


def _shown(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))


def _caption(record: TextRecord) -> str:
    """A record's other fields, or the file and line of plain text."""
    if record.route:
        return "  ".join(f"{k}={as_text(value)}" for k, value in record.other_fields().items())
    return ":".join(map(str, record.fields.values())) if "file" in record.fields else ""
