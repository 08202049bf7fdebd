"""`gru-tagger train`: learn a model from annotated files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gru_tagger.cli.options import NumberRange, label_options, reading_options, report, seed_option
from gru_tagger.cli.startup import import_tensorflow
from gru_tagger.cli.text_options import BadRecords, read_all
from gru_tagger.corpus import read_corpus, relabel, unlabelled_runs
from gru_tagger.corpus.texts import TextReader
from gru_tagger.documents import Corpus
from gru_tagger.errors import InputError
from gru_tagger.settings import CELLS, Settings
from gru_tagger.terminal import printable
from gru_tagger.training.options import Options
from gru_tagger.training.out_folder import claimed

_POSITIVE = click.IntRange(min=1)


class _TakingManyUnlabelled(click.Command):
    """Lets a shell pattern follow --unlabelled, though click gives an option only one value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        for argument in args:
            if spelled_out[-2:-1] == ["--unlabelled"] and not argument.startswith("-"):
                spelled_out.append("--unlabelled")
            spelled_out += argument.split("=", 1 if argument.startswith("--unlabelled=") else 0)
        return super().parse_args(ctx, spelled_out)


@click.command("train", cls=_TakingManyUnlabelled)
@click.argument("files", metavar="TRAIN...", nargs=-1, required=True)
@click.option("--dev", metavar="DEV", multiple=True, help="Chooses the epoch.  [default: a tenth]")
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    help="The model folder to write.",
)
@click.option("--init", metavar="NAME|DIR|none", help="Where to start.  [default: english]")
@click.option("--add-labels", is_flag=True, help="Keep the labels of --init that TRAIN lacks.")
@click.option(
    "--model-labelled",
    metavar="FILE",
    multiple=True,
    help="Also learn from what the label command wrote.",
)
@click.option(
    "--teacher",
    metavar="NAME|DIR",
    help="A Hugging Face encoder, such as FacebookAI/xlm-roberta-base, to tune on TRAIN. "
    "It labels --unlabelled, which is then learned from too.",
)
@click.option(
    "--unlabelled",
    metavar="FILE...",
    multiple=True,
    help="Plain text for --teacher: any files that tag reads.",
)
@click.option(
    "--lines", is_flag=True, help="Each line of plain text in --unlabelled is a document."
)
@click.option("--epochs", type=_POSITIVE, help="[default: by the size of the data]")
@click.option("--learning-rate", type=NumberRange(0, 1, min_open=True), help="Its peak.")
@seed_option
@click.option("--resume", is_flag=True, help="Go on with a run that was stopped.")
@click.option(
    "--overwrite", is_flag=True, help="Replace the model in --out, once the new one is done."
)
@click.option(
    "--vectors",
    metavar="PATH",
    help="GloVe, word2vec or fastText text, or a spaCy model. "
    "This and the options down to --memory imply --init none.",
)
@click.option("--units", type=_POSITIVE, help=f"In each direction.  [default: {Settings.units}]")
@click.option("--layers", type=_POSITIVE, help=f"[default: {Settings.layers}]")
@click.option(
    "--width", type=_POSITIVE, help=f"Of each layer's input.  [default: {Settings.width}]"
)
@click.option("--dropout", type=float, help=f"[default: {Settings.dropout}]")
@click.option("--cell", type=click.Choice(CELLS, case_sensitive=False), help="[default: gru]")
@click.option(
    "--bidirectional/--forward-only", default=None, help="A forward-only model can stream."
)
@click.option("--reset-after/--reset-before", default=None, help="The reset gate's place.")
@click.option("--learned-initial-state/--zero-initial-state", default=None)
@click.option("--memory/--no-memory", default=None, help="Document memory.")
@reading_options
@label_options
def command(
    files: tuple[str, ...],
    dev: tuple[str, ...],
    out: Path,
    init: str | None,
    add_labels: bool,
    model_labelled: tuple[str, ...],
    teacher: str | None,
    unlabelled: tuple[str, ...],
    lines: bool,
    epochs: int | None,
    learning_rate: float | None,
    seed: int,
    resume: bool,
    overwrite: bool,
    vectors: str | None,
    reading: dict[str, Any],
    mapping: dict[str, str],
    ignore: tuple[str, ...],
    **shape: Any,
) -> None:
    """Learn a model from annotated files, folders or archives."""
    settings = {name: value for name, value in shape.items() if value is not None}
    options = Options(
        init=init,
        add_labels=add_labels,
        teacher=teacher,
        unlabelled=[text for file in unlabelled for text in _plain_texts(file, lines, reading)],
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        vectors=vectors,
        settings=settings,
    )

    def read(paths: tuple[str, ...], **how: Any) -> Corpus:
        corpus = relabel(read_corpus(*paths, **how), mapping, ignore)
        report([*corpus.notes, *unlabelled_runs(corpus)])
        if not corpus.labels:
            raise InputError(f"{', '.join(paths)}: found no entity to learn from or to score.")
        return corpus

    with claimed(out, resume, overwrite) as workspace:
        options = options.with_init_read()
        corpus, dev_corpus = read(files, **reading), read(dev, **reading) if dev else None
        if model_labelled:
            options = replace(options, model_labelled=read(model_labelled))
        import_tensorflow()
        from gru_tagger.training.run import run

        try:
            scores = run(corpus, dev_corpus, options, workspace, resume).scores
        except KeyboardInterrupt:
            report(["stopped. To go on, repeat the command with --resume."])
            raise
    click.echo(printable(f"Saved {out}{_summary(scores)}"))
    if teacher:
        click.echo(printable(f"The tuned teacher is in {workspace.kept_teacher}."))


def _plain_texts(file: str, lines: bool, reading: dict[str, Any]) -> list[str]:
    """Of the options for reading TRAIN, those that are about any text apply."""
    text_field = None if ".txt" in Path(file).suffixes else reading.get("text_field")
    reader = TextReader(lines=lines, text_field=text_field, encoding=reading.get("encoding"))
    records = read_all([file], reader, BadRecords(reading.get("skip_bad", False)))
    if not records:
        raise InputError(f"{file}: found no text for the teacher to label.")
    opening = "\n".join(record.text[:5000] for record in records[:100])
    rows = [line.split() for line in opening.splitlines() if line.strip()]
    if 2 * sum(len(row) < 12 and "O" in row[1:] for row in rows) > len(rows):
        raise InputError(
            f"{file}: holds tokens and tags, but --unlabelled takes plain text. Name it before "
            "--unlabelled to train on it, or convert it to have its text labelled anew."
        )
    return [record.text for record in records]


def _summary(scores: dict[str, Any]) -> str:
    if not scores:
        return ""
    summary = f": epoch {scores['epoch']}, dev F1 {100 * scores['dev']['f1']:.2f}"
    if "teacher" in scores:
        summary += f"; the teacher's is {100 * scores['teacher']['f1']:.2f}"
    if "agreement" in scores:
        summary += (
            f"; on its old labels it agrees with --init at F1 {100 * scores['agreement']['f1']:.2f}"
        )
    return summary
