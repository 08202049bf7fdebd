"""The default way to train, which the `train` command runs."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np

from gru_tagger.documents import Corpus, Document, labels_of
from gru_tagger.evaluation import score
from gru_tagger.model.network import CLIP_NORM
from gru_tagger.tagger.batches import Batches, Variation
from gru_tagger.tagger.core import Tagger
from gru_tagger.training.callbacks import EntityF1
from gru_tagger.training.checkpoint import Checkpoint
from gru_tagger.training.holdout import hold_out
from gru_tagger.training.mixing import keep_labels, mix
from gru_tagger.vectors import Vectors

# For a fresh start, and for a starting model that is at home in the text.
_EPOCHS = (40, 20)
_LEARNING_RATES = (6e-3, 1.5e-3)
_FAMILIARITIES = (0.6, 0.9)  # the share of tokens that the starting model has learned
_MIN_EPOCHS = 5
_TOKEN_BUDGET = 9_000_000  # a large corpus gets fewer epochs
_WEIGHT_DECAY = 0.1
_WARM_UP_SHARE = 0.04


@dataclass(frozen=True)
class Recipe:
    """How to train. `epochs` and `learning_rate` have defaults that need no tuning.

    Attributes:
        init, vectors, settings: As in `Tagger.build`.
        add_labels: Keep the labels of `init` that the data lacks.
        model_labelled: A teacher's documents, learned from beside the gold and never used as dev.
    """

    init: Tagger | None = None
    vectors: Vectors | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    add_labels: bool = False
    model_labelled: Sequence[Document] = ()
    epochs: int | None = None
    learning_rate: float | None = None
    variation: Variation = field(default_factory=Variation)
    seed: int = 0


def train(
    corpus: Corpus,
    dev: Corpus | None,
    recipe: Recipe,
    checkpoint_path: Path | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    note: Callable[[str], None] = lambda _: None,
) -> Tagger:
    """Trains through `fit`, and returns the tagger of the best epoch on dev.

    Args:
        dev: None holds out a tenth of the corpus. An empty one keeps the last epoch.
        checkpoint_path: Where each epoch's state is kept. A run goes on from what is there.
        note: Takes remarks on the data.
    """
    fingerprint = _fingerprint(corpus, dev, recipe)
    if dev is None:
        corpus, dev = hold_out(corpus, recipe.seed)
        note(
            f"held out {len(dev):,} of {len(corpus) + len(dev):,} documents as dev."
            if dev
            else "no document can be spared as dev, so the last epoch is kept. See --dev."
        )
    corpus = mix(corpus, recipe.model_labelled)
    if recipe.add_labels:
        corpus, dev = keep_labels(recipe.init, corpus, dev)
    tagger = Tagger.build(
        corpus,
        init=recipe.init,
        add_labels=recipe.add_labels,
        vectors=recipe.vectors,
        seed=recipe.seed,
        **recipe.settings,
    )
    if unlearned := sorted(set(labels_of(dev)) - set(tagger.labels)):
        note(f"training lacks the dev labels {', '.join(unlearned)}; they count as missed.")

    batches = Batches(tagger.pipeline, corpus, recipe.variation, recipe.seed)
    if spans := batches.examples.inexpressible:
        note(
            f"{len(spans):,} spans start or end inside a token and are learned as whole tokens, "
            f"such as {'; '.join(spans[:3])}."
        )
    affordable = _TOKEN_BUDGET // len(batches.examples.word)
    known = recipe.init.model.get_layer("learned").words if recipe.init else []
    familiarity = batches.examples.share_of(known)
    wanted = round(np.interp(familiarity, _FAMILIARITIES, _EPOCHS))
    epochs = recipe.epochs or max(_MIN_EPOCHS, min(wanted, affordable))
    peak = recipe.learning_rate or float(np.interp(familiarity, _FAMILIARITIES, _LEARNING_RATES))
    with tagger.model.distribute_strategy.scope():
        tagger.model.compile(default_optimizer(peak, epochs * batches.batches_per_epoch))
        checkpoint = Checkpoint(tagger.model, checkpoint_path, fingerprint)
    checkpoint.restore()
    tagger.model.fit(
        batches.epochs(checkpoint.epochs_done, epochs + 1),  # never empty, even if all are done
        steps_per_epoch=batches.batches_per_epoch,
        initial_epoch=checkpoint.epochs_done,
        epochs=epochs,
        callbacks=[*([EntityF1(tagger, dev)] if dev else []), checkpoint, *callbacks],
        shuffle=False,
        verbose=0,
    )
    if dev:
        scores = score(dev, tagger.predict(document.text for document in dev))
        tagger.scores = {"epoch": checkpoint.best_epoch, "dev": scores.as_dict()}
    return tagger


def default_optimizer(peak: float, steps: int) -> keras.optimizers.Optimizer:
    """Muon for the matrices and AdamW for the tables, on a warm-up and a cosine."""
    warm_up = math.ceil(_WARM_UP_SHARE * steps)
    return keras.optimizers.Muon(
        keras.optimizers.schedules.CosineDecay(
            peak / 20, steps - warm_up, alpha=0.01, warmup_target=peak, warmup_steps=warm_up
        ),
        weight_decay=_WEIGHT_DECAY,
        adam_weight_decay=_WEIGHT_DECAY,
        adam_beta_2=0.99,
        momentum=0.9,
        ns_steps=4,
        exclude_embeddings=False,
        exclude_layers=["table", "bytes", "shapes", "scorer"],
        global_clipnorm=CLIP_NORM,
    )


def _fingerprint(corpus: Corpus, dev: Corpus | None, recipe: Recipe) -> str:
    digest = hashlib.sha256()
    for documents in (corpus, dev or (), recipe.model_labelled):
        digest.update(ascii(len(documents)).encode())
        for document in documents:
            digest.update(ascii((document.text, [e[:3] for e in document.entities])).encode())
    options = [sorted(recipe.settings.items()), recipe.add_labels, recipe.variation]
    digest.update(ascii([*options, recipe.epochs, recipe.learning_rate, recipe.seed]).encode())
    if recipe.vectors:
        digest.update(recipe.vectors.codes.tobytes())
    if recipe.init:
        digest.update(recipe.init.model.get_layer("scorer").kernel.numpy().tobytes())
    return digest.hexdigest()
