"""The default way to train."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gru_tagger.batches.examples import LONGEST_ENTITY, Examples
from gru_tagger.batches.padding import Batches
from gru_tagger.batches.variation import Variation
from gru_tagger.documents import Corpus, Document
from gru_tagger.evaluation import score
from gru_tagger.model.network import embedding_of, scorer_of, settings_of
from gru_tagger.runtime import check_process
from gru_tagger.schedule import epochs_for, peak_rate
from gru_tagger.tagger.building import examples_for, new_model
from gru_tagger.tagger.core import Tagger, load_stored
from gru_tagger.training.callbacks import EntityF1, only_labels
from gru_tagger.training.checkpoint import Checkpoint
from gru_tagger.training.mixing import free_of, keep_labels, mix
from gru_tagger.training.optimizer import default_optimizer
from gru_tagger.training.options import Options

_TRUSTED_DEV_ENTITIES = 100  # on fewer, a half-trained epoch often wins by luck
_USUALLY_WHOLE = 30  # tokens; a cut finds a place outside a shorter entity


def follow_recipe(
    corpus: Corpus,
    dev: Corpus,
    options: Options,
    checkpoint_path: Path | None,
    resume: bool,
    callbacks: Sequence[keras.callbacks.Callback],
    note: Callable[[str], None],
) -> Tagger:
    """Trains through `fit`, and returns the tagger of the best epoch on dev.

    Args:
        checkpoint_path: Where each epoch's state is kept.
        resume: Go on from the state there, if there is one.
        note: Takes remarks on the data.
    """
    check_process()
    given = _starting_tagger(options)
    init = given and Tagger(given.model)  # rules play no part in training
    scored_labels = {*corpus.labels, *dev.labels}  # a teacher may know more than the gold marks
    corpus = mix(corpus, options.model_labelled)
    if init and options.add_labels:
        corpus = keep_labels(init, corpus)

    keras.utils.set_random_seed(int(options.seed))
    start = init.model if init else None
    examples = examples_for(corpus, start, options.add_labels)
    model = new_model(examples, corpus.token_classes, start, options.vectors, options.settings)
    tagger, embedding = Tagger(model), embedding_of(model)
    for remark in _remarks(corpus, dev, examples, tagger, init if options.init else None):
        note(remark)

    pipeline = tagger.pipeline
    batches = Batches(
        examples, embedding, pipeline.featurizer, pipeline.long_rows, Variation(), options.seed
    )
    epochs, peak = _schedule(examples, start)
    epochs, peak = int(options.epochs or epochs), float(options.learning_rate or peak)
    is_tiny = sum(len(document.entities) for document in dev) < _TRUSTED_DEV_ENTITIES
    steps = batches.batches_per_epoch
    with model.distribute_strategy.scope():
        model.compile(default_optimizer(epochs * steps, peak))
        fingerprint = _fingerprint(examples, dev, model, epochs, peak, options.seed)
        checkpoint = Checkpoint(model, checkpoint_path, fingerprint, epochs // 2 * is_tiny)
    if resume:
        checkpoint.restore()
    model.fit(
        # One more, so that it is not empty even if all epochs are done.
        batches.stretch(checkpoint.epochs_done * steps, epochs * steps + 1),
        steps_per_epoch=steps,
        initial_epoch=checkpoint.epochs_done,
        epochs=epochs,
        callbacks=[
            *([EntityF1(tagger, dev, scored_labels)] if dev else []),
            checkpoint,
            *callbacks,
        ],
        shuffle=False,
        verbose=0,
    )
    if dev:
        tagger.scores = {"epoch": checkpoint.best_epoch} | _scores(tagger, init, dev, scored_labels)
    if given and given.rules and not corpus.token_classes:
        note(
            f"the new model keeps the {len(given.rules):,} rules of --init; dev F1 is without them."
        )
        return tagger.with_rules(given.rules)
    return tagger


def _starting_tagger(options: Options) -> Tagger | None:
    if isinstance(options.init, Tagger):
        return options.init
    stored = options.with_init_read().stored_init
    return load_stored(stored) if stored else None


def default_schedule(corpus: Sequence[Document], init: Tagger | None = None) -> tuple[int, float]:
    """The epochs and the peak learning rate that `train` takes for this corpus and start."""
    start = init.model if init else None
    return _schedule(examples_for(corpus, start), start)


def _schedule(examples: Examples, start: keras.Model | None) -> tuple[int, float]:
    familiarity = examples.share_of(embedding_of(start).learned.words if start else [])
    return epochs_for(len(examples.word), familiarity), peak_rate(familiarity)


def _remarks(
    corpus: Corpus, dev: Corpus, examples: Examples, tagger: Tagger, chosen_init: Tagger | None
) -> Iterator[str]:
    """What the model will not learn, or will no longer know."""
    if unlearned := sorted(set(dev.labels) - set(tagger.labels)):
        yield f"training lacks the dev labels {', '.join(unlearned)}; they count as missed."
    if dropped := sorted(set(chosen_init.labels if chosen_init else ()) - set(tagger.labels)):
        yield (
            f"the data lacks the labels {', '.join(dropped)} of --init, so the new model will "
            "not find them. To keep them, add --add-labels."
        )
    if examples.is_known is None and any(document.unannotated for document in corpus):
        yield (
            "no word is marked as outside every entity, so the unannotated text has to teach "
            "that, and the model will learn to miss entities there. Add some fully annotated texts."
        )
    if examples.inexact:
        shown = (
            f"{corpus[d].place}{corpus[d].entities[e].text!r}" for d, e in examples.inexact[:3]
        )
        yield (
            f"{len(examples.inexact):,} spans start or end inside a token and are learned as "
            f"whole tokens, such as {'; '.join(shown)}."
        )
    first, length = examples.entities
    limit = max(embedding_of(tagger.model).windowing.overlap, _USUALLY_WHOLE)
    if len(long := first[length > limit]):
        document = corpus[int(np.searchsorted(examples.first_token, long[0], side="right")) - 1]
        yield (
            f"{document.place}entities of over {limit} tokens, as here, {len(long):,} in all, "
            "may be found only in part. Windows widen for a label whose entities are often long, "
            f"up to {LONGEST_ENTITY} tokens."
        )


def _scores(tagger: Tagger, init: Tagger | None, dev: Corpus, labels: set[str]) -> dict[str, Any]:
    """F1 on the labels that the data marks, and on the others, agreement with the old model."""
    texts = [document.text for document in dev]
    predicted = tagger.predict(texts)
    scores = {"dev": score(dev, only_labels(predicted, labels)).as_dict()}
    if init and (kept := {*tagger.labels} & {*init.labels} - labels):
        found = only_labels(init.predict(texts), kept)
        old = [Document(d.text, free_of(d, own)) for d, own in zip(dev, found, strict=True)]
        scores["agreement"] = score(old, only_labels(predicted, kept)).as_dict()
    return scores


def _fingerprint(examples: Examples, dev: Corpus, model: keras.Model, *options: float) -> str:
    """Stands for the data, the starting weights and the options, which a resumed run must share."""
    digest = hashlib.sha256(ascii([options, scorer_of(model).tagset.labels]).encode())
    digest.update(ascii([(d.text, [e[:3] for e in d.entities]) for d in dev]).encode())
    digest.update(ascii(settings_of(model)).encode() + b"\n".join(examples.words))
    arrays = examples.word, examples.tag, examples.gap, examples.first_token
    for array in (*arrays, scorer_of(model).kernel.numpy()):
        digest.update(array.data)
    if examples.is_known is not None:
        digest.update(examples.is_known.data)
    if vectors := embedding_of(model).vectors:
        digest.update(vectors.table.numpy().data)
    return digest.hexdigest()
