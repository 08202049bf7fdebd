"""`gru-tagger export`: write a model for a server or a device."""

import click

from gru_tagger.cli.startup import load_tagger
from gru_tagger.terminal import printable


@click.command("export")
@click.option("--out", metavar="DIR", required=True, help="Each export is the next version in it.")
@click.option("--model", metavar="DIR", help="A model folder.  [default: the bundled English one]")
def command(out: str, model: str | None) -> None:
    """Write a model for TF Serving, and print its folder."""
    click.echo(printable(str(load_tagger(model).export(out))))
