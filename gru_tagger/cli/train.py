"""`gru-tagger train`: learn a model from annotated files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gru_tagger.cli.options import NumberRange, label_options, reading_options, report
from gru_tagger.cli.startup import import_tensorflow
from gru_tagger.corpus import read_corpus, relabel, unlabelled_runs
from gru_tagger.documents import Corpus
from gru_tagger.errors import InputError
from gru_tagger.model_folder import StoredModel
from gru_tagger.settings import CELLS, Settings
from gru_tagger.terminal import printable
from gru_tagger.training.options import Options
from gru_tagger.training.out_folder import claimed

_POSITIVE = click.IntRange(min=1)


@click.command("train")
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
@click.option("--epochs", type=_POSITIVE, help="[default: by the size of the data]")
@click.option("--learning-rate", type=NumberRange(0, 1, min_open=True), help="Its peak.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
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
    options = Options(init, add_labels, (), epochs, learning_rate, seed, vectors, settings)

    def read(paths: tuple[str, ...], **how: Any) -> Corpus:
        corpus = relabel(read_corpus(*paths, **how), mapping, ignore)
        report([*corpus.notes, *unlabelled_runs(corpus)])
        if not corpus.labels:
            raise InputError(f"{', '.join(paths)}: found no entity to learn from or to score.")
        return corpus

    with claimed(out, resume, overwrite) as checkpoint:
        if not options.starts_fresh:  # a bad folder is refused before the long wait
            options = replace(options, stored_init=StoredModel.read(init))
        corpus, dev_corpus = read(files, **reading), read(dev, **reading) if dev else None
        if model_labelled:
            options = replace(options, model_labelled=read(model_labelled))
        import_tensorflow()
        from gru_tagger.training.run import run

        try:
            scores = run(corpus, dev_corpus, options, checkpoint, resume).scores
        except KeyboardInterrupt:
            report(["stopped. To go on, repeat the command with --resume."])
            raise
    click.echo(printable(f"Saved {out}{_summary(scores)}"))


def _summary(scores: dict[str, Any]) -> str:
    if not scores:
        return ""
    summary = f": epoch {scores['epoch']}, dev F1 {100 * scores['dev']['f1']:.2f}"
    if "agreement" in scores:
        summary += (
            f"; on its old labels it agrees with --init at F1 {100 * scores['agreement']['f1']:.2f}"
        )
    return summary
