"""`gru-tagger train`: learn a model from annotated files."""

from pathlib import Path
from typing import Any

import click

from gru_tagger.cli.options import NumberRange, label_options, reading_options, report
from gru_tagger.cli.startup import import_tensorflow, load_tagger
from gru_tagger.corpus import read_corpus, relabel, unlabelled_runs
from gru_tagger.documents import Corpus, labels_of
from gru_tagger.errors import InputError
from gru_tagger.folder import META_FILE, NETWORK_FILE
from gru_tagger.settings import CELLS, Settings
from gru_tagger.terminal import printable

_CHECKPOINT_FILE = "checkpoint.npz"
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
@click.option("--init", metavar="none|DIR", help="Where to start.  [default: the bundled model]")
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
    Settings(**settings)
    fresh = bool(settings or vectors) or (init or "").lower() == "none"
    if fresh and init is not None and init.lower() != "none":
        raise InputError("--vectors and the network's shape are fixed by --init; give only one.")
    if fresh and add_labels:
        raise InputError("--add-labels needs a model to add them to, but this run starts fresh.")
    checkpoint = out / _CHECKPOINT_FILE
    _check_output(out, resume, overwrite)

    def read(paths: tuple[str, ...], **options: Any) -> Corpus:
        corpus = relabel(read_corpus(*paths, **options), mapping, ignore)
        report([*corpus.notes, *unlabelled_runs(corpus)])
        if not labels_of(corpus):
            raise InputError(f"{', '.join(paths)}: found no entity to learn from or to score.")
        return corpus

    corpus = read(files, **reading)
    dev_corpus = read(dev, **reading) if dev else None
    teacher_corpus = read(model_labelled) if model_labelled else ()
    from gru_tagger.vectors import read_vectors

    table = read_vectors(vectors) if vectors else None
    start = None if fresh else load_tagger(init)
    import_tensorflow()
    from gru_tagger.training.progress import ShowProgress
    from gru_tagger.training.recipe import Recipe, train

    recipe = Recipe(
        start, table, settings, add_labels, teacher_corpus, epochs, learning_rate, seed=seed
    )
    out.mkdir(parents=True, exist_ok=True)
    if not resume:
        checkpoint.unlink(missing_ok=True)
    progress = ShowProgress()
    try:
        with progress.bar:
            tagger = train(
                corpus, dev_corpus, recipe, checkpoint, [progress], lambda x: report([x])
            )
    except KeyboardInterrupt:
        report(["stopped. To go on, repeat the command with --resume."])
        raise
    tagger.save(out)
    checkpoint.unlink()
    scores = tagger.scores
    best = f": epoch {scores['epoch']}, dev F1 {100 * scores['dev']['f1']:.2f}" if scores else ""
    click.echo(printable(f"Saved {out}{best}"))


def _check_output(out: Path, resume: bool, overwrite: bool) -> None:
    stopped = (out / _CHECKPOINT_FILE).exists()
    if overwrite or (resume and stopped):
        return
    if stopped:
        raise InputError(
            f"{out}: holds a run that was stopped. Go on with --resume, "
            "or start anew with --overwrite."
        )
    if (out / NETWORK_FILE).exists() or (out / META_FILE).exists():
        raise InputError(
            f"{out}: holds a finished model. Choose another --out, or add --overwrite."
        )
