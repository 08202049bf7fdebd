"""`gru-tagger export`: write a model for a server or a device."""

from pathlib import Path

import click

from gru_tagger.cli.options import model_option, rules_option
from gru_tagger.cli.startup import load_tagger
from gru_tagger.terminal import printable


@click.command("export")
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    help="Each export is the next version in it.",
)
@model_option
@rules_option
@click.option(
    "--format",
    "export_format",
    type=click.Choice(["savedmodel", "tflite"], case_sensitive=False),
    default="savedmodel",
    show_default=True,
    help="For TF Serving, or for a device.",
)
def command(out: Path, model: str | None, rule_files: tuple[str, ...], export_format: str) -> None:
    """Write a model for TF Serving or TFLite, and print its folder."""
    version = load_tagger(model, rule_files).export(out, export_format)
    click.echo(printable(str(version)))
