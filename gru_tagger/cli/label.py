"""`gru-tagger label`: have a teacher label text to train on."""

from pathlib import Path

import click

from gru_tagger.cli.output import check_is_free
from gru_tagger.cli.text_options import BadRecords, read_all, text_options
from gru_tagger.corpus.texts import TextReader


@click.command("label")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--teacher",
    metavar="NAME",
    default="dslim/bert-base-NER",
    show_default=True,
    help="A Hugging Face token-classification model, by name or folder, "
    "such as the one that train --teacher keeps.",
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
    from gru_tagger.display import Display
    from gru_tagger.teaching.labelling import label_texts

    check_is_free(out, files)
    records = read_all(files, reader, bad_records)
    texts, fields = [record.text for record in records], [record.fields for record in records]
    from gru_tagger.teaching.teacher import Teacher  # it imports torch, which takes seconds

    label = Teacher.load(teacher).label
    with Display() as display:
        for done in label_texts(texts, label, teacher, out, fields):
            display.progress("Labelling", done, len(texts))
        display.say(f"{out} holds {len(texts):,} model-labelled texts.")
