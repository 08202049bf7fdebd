"""The options of the commands that read unlabelled text."""

import functools
from typing import Any

import click

from gru_tagger.cli.options import Command
from gru_tagger.corpus.texts import TEXT_FORMATS


def text_options(command: Command) -> Command:
    """Adds the options of `read_texts`, and passes them as the dict `reading`."""

    @click.option("--lines", is_flag=True, help="Each line of plain text is a document.")
    @click.option("--text-field", metavar="NAME", help="The JSON field or CSV column of the text.")
    @click.option("--encoding", metavar="NAME", help="The files' encoding, if not UTF-8.")
    @click.option(
        "--input-format",
        "format",
        type=click.Choice(TEXT_FORMATS, case_sensitive=False),
        help="The files' format, if it is not recognised.",
    )
    @functools.wraps(command)
    def gather(**kwargs: Any) -> Any:
        reading = {name: kwargs.pop(name) for name in ("lines", "text_field", "encoding", "format")}
        return command(reading=reading, **kwargs)

    return gather
