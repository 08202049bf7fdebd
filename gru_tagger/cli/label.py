"""`gru-tagger label`: have a teacher label text to train on."""

from itertools import chain
from pathlib import Path

import click

from gru_tagger.cli.options import report
from gru_tagger.cli.output import check_is_free
from gru_tagger.cli.text_batches import batches
from gru_tagger.cli.text_options import BadRecords, text_options
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.texts import TextReader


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
def command(
    files: tuple[str, ...], teacher: str, out: Path, reader: TextReader, bad_records: BadRecords
) -> None:
    """Label text with a transformer, for train --model-labelled."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from gru_tagger.training.labelling import label_texts
    from gru_tagger.training.teacher import Teacher

    check_is_free(out, files)
    notes = Notes()
    records = list(
        chain.from_iterable(batches(reader.read(files, notes), bad_records.goes_on_after))
    )
    report(notes.sentences())
    bad_records.conclude(len(records))
    texts, fields = [record.text for record in records], [record.fields for record in records]
    label = Teacher(teacher).label
    console = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as bar:
        task = bar.add_task("Labelling", total=len(texts))
        for done in label_texts(texts, label, teacher, out, fields):
            bar.update(task, completed=done)
            if not console.is_terminal:
                click.echo(f"{done:,} of {len(texts):,} texts", err=True)
