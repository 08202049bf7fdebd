"""`gru-tagger tag`: find the entities in text."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee
from typing import Any

import click

from gru_tagger.cli.output import open_output
from gru_tagger.cli.startup import load_tagger
from gru_tagger.cli.text_options import text_options
from gru_tagger.corpus import TextRecord, format_document, read_texts
from gru_tagger.documents import Document
from gru_tagger.terminal import printable

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


@click.command("tag")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--text", help="Tag this text instead of files.")
@click.option("--model", metavar="DIR", help="A model folder.  [default: the bundled English one]")
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "conll", "doccano", "html", "text"], case_sensitive=False),
    help="What to write.  [default: jsonl; on a terminal, coloured text]",
)
@click.option("--out", metavar="FILE", help="Write here instead of to standard output.")
@click.option(
    "--min-score", type=click.FloatRange(0, 1), default=0.0, help="Drop entities scored below this."
)
@text_options
def command(
    files: tuple[str, ...],
    text: str | None,
    model: str | None,
    form: str | None,
    out: str | None,
    min_score: float,
    reading: dict[str, Any],
) -> None:
    """Find the entities in text.

    FILE is plain text, or JSON Lines or CSV with a text field, whose other fields pass through.
    With none, standard input is read.
    """
    if text is not None and files:
        raise click.UsageError("Give --text or files, not both.")
    with open_output(out, files or (["-"] if text is None else [])) as stream:
        if text is None:
            records = read_texts(files, **reading)
        else:
            texts = text.splitlines() if reading["lines"] else [text]
            records = (TextRecord(line, {}) for line in texts)
        first = list(islice(records, 1))  # a bad file is refused before the model loads
        tagger = load_tagger(model)
        written, tagged = tee(chain(first, records))
        results = (
            (Document(record.text, tuple(e for e in found if e.score >= min_score)), record.fields)
            for record, found in zip(written, tagger.stream(r.text for r in tagged), strict=True)
        )
        on_terminal = stream.isatty()
        form = form or ("text" if on_terminal else "jsonl")
        for piece in _formatted(results, form, tagger.token_classes):
            if form == "text":
                click.echo(piece, stream)  # it drops the colours outside a terminal
            else:
                stream.write(printable(piece) if on_terminal else piece)


def _formatted(
    results: Iterable[tuple[Document, dict[str, Any]]], form: str, token_classes: bool
) -> Iterator[str]:
    if form == "html":
        from gru_tagger.evaluation.pages import entity_page

        return entity_page(document for document, _ in results)
    if form == "text":
        return (_coloured(document) for document, _ in results)
    return (
        format_document(document, form, fields=fields, scores=True, token_classes=token_classes)
        for document, fields in results
    )


def _coloured(document: Document) -> str:
    def shown(text: str) -> str:
        return printable(text.replace("\r\n", "\n"))

    pieces, position = [], 0
    for entity in document.entities:
        colour = _COLOURS[zlib.adler32(entity.label.encode(errors="replace")) % len(_COLOURS)]
        pieces.append(shown(document.text[position : entity.start]))
        pieces.append(click.style(shown(f"[{entity.text} {entity.label}]"), fg=colour, bold=True))
        position = entity.end
    return "".join([*pieces, shown(document.text[position:].rstrip("\r\n"))])
