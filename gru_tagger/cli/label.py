"""`gru-tagger label`: have a teacher label text to train on."""

from pathlib import Path
from typing import Any

import click

from gru_tagger.cli.text_options import text_options
from gru_tagger.corpus import read_texts


@click.command("label")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--teacher",
    metavar="NAME",
    default="dslim/bert-base-NER",
    show_default=True,
    help="A Hugging Face token-classification model, by name or folder.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="JSON Lines to write. Run the command again to go on where it stopped.",
)
@text_options
def command(files: tuple[str, ...], teacher: str, out: Path, reading: dict[str, Any]) -> None:
    """Label text with a transformer, for train --model-labelled."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from gru_tagger.training.labelling import label_texts
    from gru_tagger.training.teacher import Teacher

    texts = [record.text for record in read_texts(files, **reading)]
    label = Teacher(teacher).label
    console = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as bar:
        task = bar.add_task("Labelling", total=len(texts))
        for done in label_texts(texts, label, teacher, out):
            bar.update(task, completed=done)
            if not console.is_terminal:
                click.echo(f"{done:,} of {len(texts):,} texts", err=True)
