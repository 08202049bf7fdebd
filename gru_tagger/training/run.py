"""`gru_tagger.train`: a whole run, from its options to the saved model."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import keras

from gru_tagger.corpus import read_records
from gru_tagger.documents import Corpus, Document
from gru_tagger.tagger.building import VectorSource
from gru_tagger.tagger.core import Tagger
from gru_tagger.training.options import Options
from gru_tagger.training.out_folder import claimed
from gru_tagger.training.progress import ShowProgress
from gru_tagger.training.recipe import follow_recipe


def train(
    corpus: Iterable[Document],
    dev: Iterable[Document] | None = None,
    *,
    init: Tagger | str | Path | None = None,
    add_labels: bool = False,
    model_labelled: Iterable[Document] = (),
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    vectors: VectorSource = None,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
    **settings: Any,
) -> Tagger:
    """Trains as the `train` command does, and returns the tagger of the best epoch on dev.

    Args:
        corpus: Documents, as `read_corpus` and `read_records` give them.
        dev: Chooses the epoch. None holds out a tenth, and an empty one keeps the last epoch.
        init: A tagger, a model's folder or name, or "none". By default the bundled model,
            unless `vectors` or `settings` are given.
        add_labels: Keep the labels of `init` that the corpus lacks.
        model_labelled: A teacher's documents, learned from beside the gold and never used as dev.
        epochs, learning_rate: By default they fit the data.
        vectors, settings: As in `Tagger.build`.
        out: A folder to save the model in, and until then the state that `resume` goes on from.
        overwrite: Replace the model in `out`, once the new one is done.
        callbacks: Further Keras callbacks, which see `val_f1`.
        verbose: Show progress, and notes on the data, on standard error.
    """
    taught = _as_corpus(model_labelled)
    options = Options(init, add_labels, taught, epochs, learning_rate, seed, vectors, settings)
    data = _as_corpus(corpus), None if dev is None else _as_corpus(dev)
    if out is None:
        return run(*data, options, None, False, callbacks, verbose)
    with claimed(Path(out), resume, overwrite) as checkpoint:
        return run(*data, options, checkpoint, resume, callbacks, verbose)


def run(
    corpus: Corpus,
    dev: Corpus | None,
    options: Options,
    checkpoint: Path | None,
    resume: bool,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
) -> Tagger:
    """Trains, and saves the model beside the checkpoint if there is one."""
    progress = ShowProgress(quiet=not verbose)
    with progress.bar:
        tagger = follow_recipe(
            corpus, dev, options, checkpoint, resume, [progress, *callbacks], progress.note
        )
    if checkpoint is not None:
        tagger.save(checkpoint.parent)
        checkpoint.unlink()
    return tagger


def _as_corpus(data: Iterable[Any]) -> Corpus:
    if isinstance(data, Corpus):
        return data
    if isinstance(data, Sequence) and all(isinstance(item, Document) for item in data):
        return Corpus(tuple(data))
    return read_records(data)
