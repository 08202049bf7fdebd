"""`gru_tagger.train`: a whole run, from its options to the saved model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras

from gru_tagger.corpus import read_records
from gru_tagger.display import Display
from gru_tagger.documents import Corpus, Document
from gru_tagger.tagger.building import VectorSource
from gru_tagger.tagger.core import Tagger
from gru_tagger.teaching.leaks import hiding
from gru_tagger.training.holdout import hold_out
from gru_tagger.training.options import Options
from gru_tagger.training.out_folder import claimed
from gru_tagger.training.progress import ShowProgress
from gru_tagger.training.recipe import follow_recipe
from gru_tagger.vectors import read_vectors
from gru_tagger.workspace import Workspace


def train(
    corpus: Iterable[Document],
    dev: Iterable[Document] | None = None,
    *,
    init: Tagger | str | Path | None = None,
    add_labels: bool = False,
    model_labelled: Iterable[Document] = (),
    teacher: str | Path | None = None,
    unlabelled: Iterable[str] = (),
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
        teacher: A Hugging Face encoder, by name or folder. It is tuned on the corpus, and then
            labels `unlabelled`, plain texts, to learn from as well. It is kept in `out`.
        epochs, learning_rate: By default they fit the data.
        vectors, settings: As in `Tagger.build`.
        out: A folder to save the model in, and until then the state that `resume` goes on from.
        overwrite: Replace the model in `out`, once the new one is done.
        callbacks: Further Keras callbacks, which see `val_f1`.
        verbose: Show progress, and notes on the data, on standard error.
    """
    options = Options(
        init=init,
        add_labels=add_labels,
        model_labelled=_as_corpus(model_labelled),
        teacher=teacher,
        unlabelled=_as_texts(unlabelled),
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        vectors=vectors,
        settings=settings,
    )
    data = _as_corpus(corpus), None if dev is None else _as_corpus(dev)
    if out is None:
        return run(*data, options, None, False, callbacks, verbose)
    with claimed(Path(out), resume, overwrite) as workspace:
        return run(*data, options, workspace, resume, callbacks, verbose)


def run(
    corpus: Corpus,
    dev: Corpus | None,
    options: Options,
    workspace: Workspace | None,
    resume: bool,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
) -> Tagger:
    """Trains, and saves the model in the workspace's folder if there is one."""
    teacher_scores: dict[str, Any] = {}
    with Display(quiet=not verbose) as display:
        if dev is None:
            corpus, dev = _with_dev(corpus, options.seed, display)
        if options.teacher is not None:
            options, teacher_scores = _taught(corpus, dev, options, workspace, resume, display)
        elif workspace and resume:
            workspace.check_is_for(None)
        elif workspace:
            workspace.clear_teaching()
        if dev and options.model_labelled and not corpus.token_classes:
            options = replace(options, model_labelled=list(hiding(dev, options.model_labelled)))
        state = workspace.student_state if workspace else None
        watchers = [ShowProgress(display), *callbacks]
        tagger = follow_recipe(corpus, dev, options, state, resume, watchers, display.note)
    if teacher_scores:
        tagger.scores["teacher"] = teacher_scores
    if workspace:
        tagger.save(workspace.out)
        workspace.finish()
    return tagger


def _with_dev(corpus: Corpus, seed: int, display: Display) -> tuple[Corpus, Corpus]:
    training, dev = hold_out(corpus, seed)
    display.note(
        f"held out {len(dev):,} of {len(corpus):,} documents as dev."
        if dev
        else "no document can be spared as dev, so the last epoch is kept. See --dev."
    )
    return training, dev


def _taught(
    corpus: Corpus,
    dev: Corpus,
    options: Options,
    workspace: Workspace | None,
    resume: bool,
    display: Display,
) -> tuple[Options, dict[str, Any]]:
    """The options with the teacher's documents among the model-labelled, and its dev scores."""
    from gru_tagger.teaching.stages import teach  # it imports torch

    options = options.with_init_read()  # so that a bad folder or file is refused before the wait
    if isinstance(options.vectors, str | Path):
        options = replace(options, vectors=read_vectors(options.vectors))
    data = corpus, dev, options.unlabelled
    with TemporaryDirectory() as scratch:
        place = workspace or Workspace(Path(scratch))
        taught, scores = teach(str(options.teacher), *data, options.seed, place, resume, display)
    return replace(options, model_labelled=(*options.model_labelled, *taught)), scores


def _as_texts(texts: Iterable[str]) -> list[str]:
    is_one_thing = isinstance(texts, str | Mapping) or hasattr(texts, "columns")
    listed = [] if is_one_thing else list(texts)
    if is_one_thing or not all(isinstance(text, str) for text in listed):
        raise TypeError("unlabelled must be a list of texts, not a path, a table or documents")
    return listed


def _as_corpus(data: Iterable[Any]) -> Corpus:
    if isinstance(data, Corpus):
        return data
    if isinstance(data, Sequence) and all(isinstance(item, Document) for item in data):
        return Corpus(tuple(data))
    return read_records(data)
