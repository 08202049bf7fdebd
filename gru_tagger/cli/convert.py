"""`gru-tagger convert`: rewrite annotations in another format."""

from typing import Any

import click

from gru_tagger.cli.options import label_options, reading_options, report
from gru_tagger.cli.output import open_output
from gru_tagger.corpus import format_corpus, read_corpus, relabel
from gru_tagger.corpus.writing import OUTPUT_FORMATS


@click.command("convert")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--to",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="The format to write.",
)
@click.option("--out", metavar="FILE", help="Write here instead of to standard output.")
@reading_options
@label_options
def command(
    files: tuple[str, ...],
    to: str,
    out: str | None,
    reading: dict[str, Any],
    mapping: dict[str, str],
    ignore: tuple[str, ...],
) -> None:
    """Rewrite annotations as span JSON Lines, CoNLL or for Doccano.

    FILE is an annotation file, a folder or an archive; - is standard input.
    """
    with open_output(out, [*files, reading.get("labels")]) as stream:
        corpus = relabel(read_corpus(*files, **reading), mapping, ignore)
        report(corpus.notes)
        stream.writelines(format_corpus(corpus, to))
