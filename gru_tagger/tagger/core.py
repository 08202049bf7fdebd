"""`Tagger`, and loading one."""

import json
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.documents import Document, Entity, labels_of
from gru_tagger.errors import InputError
from gru_tagger.folder import FORMAT_VERSION, META_FILE, NETWORK_FILE, bundled_folder, read_meta
from gru_tagger.model.embedding import frozen_table, learned_table
from gru_tagger.model.network import TaggerNetwork, build_network
from gru_tagger.model.scorer import TagScorer
from gru_tagger.model.transfer import transfer
from gru_tagger.settings import Settings
from gru_tagger.staging import staged
from gru_tagger.tagger.batches import Batches, Variation
from gru_tagger.tagger.examples import Examples
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.tagger.predictor import Predictor
from gru_tagger.text.features import Featurizer
from gru_tagger.vectors import Vectors, read_vectors


class Tagger:
    """Finds entities in raw text.

    Get one from `gru_tagger.load` or `Tagger.build`. `Tagger(model)` wraps a network that Keras
    loaded, such as the file of a `ModelCheckpoint`.

    Attributes:
        model: The `keras.Model`, which holds all that the tagger knows.
        scores: The dev scores that `save` records.
    """

    def __init__(self, model: keras.Model, scores: dict[str, Any] | None = None) -> None:
        if not isinstance(model, TaggerNetwork):
            raise InputError("this Keras model is not a gru_tagger network")
        self.model = model
        self.scores = scores or {}

    @classmethod
    def build(
        cls,
        corpus: Sequence[Document],
        *,
        init: "Tagger | None" = None,
        add_labels: bool = False,
        vectors: str | Path | Vectors | None = None,
        seed: int | None = None,
        **settings: Any,
    ) -> "Tagger":
        """A compiled tagger for the labels and words of a corpus, ready for `model.fit`.

        Args:
            init: A tagger whose shape, vectors and weights to start from. It is left unchanged.
            add_labels: Keep the labels of `init` that the corpus lacks.
            vectors: A GloVe, word2vec or fastText text file, or a spaCy model folder.
            seed: Seeds Python, NumPy and TensorFlow, for a repeatable run.
            settings: Fields of `Settings`, such as `units` and `layers`.
        """
        labels = labels_of(corpus)
        if not labels:
            raise InputError("the training data marks no entity, so there is nothing to learn")
        if init is not None and (vectors is not None or settings):
            raise InputError("a model to start from has its own vectors and shape; give only one")
        if init is not None and add_labels:
            labels = sorted({*labels, *init.labels})
        if seed is not None:
            keras.utils.set_random_seed(seed)
        words = Examples.of(corpus, labels).frequent_words()
        scorer = TagScorer(labels, getattr(corpus, "token_classes", False), name="scorer")
        if init is not None:
            model = transfer(init.model, scorer, words)
        else:
            shape = Settings(**settings)
            if isinstance(vectors, str | Path):
                vectors = read_vectors(vectors)
            frozen = frozen_table(vectors.words, vectors.codes) if vectors else None
            model = build_network(shape, scorer, learned_table(words), frozen)
        model.compile()
        return cls(model)

    @property
    def labels(self) -> list[str]:
        """The labels that it predicts."""
        return list(self.model.get_layer("scorer").labels)

    @property
    def token_classes(self) -> bool:
        """Whether it gives every token a class, as with parts of speech."""
        return self.model.get_layer("scorer").token_classes

    def dataset(self, corpus: Sequence[Document], seed: int | None = None) -> tf.data.Dataset:
        """Batches for `model.fit`, shuffled and varied anew in each epoch.

        Without a seed, it draws one from the generator that `keras.utils.set_random_seed` sets.
        """
        seed = random.getrandbits(32) if seed is None else seed
        return Batches(self.pipeline, corpus, Variation(), seed).dataset()

    def predict(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Each text's entities, in order. A text is a document, and their only context."""
        return list(self.stream(texts))

    def stream(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """As `predict`, lazily and in constant memory."""
        if isinstance(texts, str | bytes):
            raise TypeError("expected a list of texts; for a single one, pass [text]")
        return self._predictor.stream(texts)

    def save(self, folder: str | Path) -> None:
        """Writes `model.keras` and `meta.json`, each whole or not at all. Other files stay."""
        meta = {
            "format_version": FORMAT_VERSION,
            "labels": self.labels,
            "token_classes": self.token_classes,
            "settings": asdict(self.model.settings),
            "scores": self.scores,
        }
        # A second model over the same layers leaves the optimizer's state behind.
        uncompiled = TaggerNetwork(self.model.input, self.model.output, name=self.model.name)
        with staged(Path(folder, META_FILE)) as text, staged(Path(folder, NETWORK_FILE)) as network:
            text.write_text(json.dumps(meta, indent=2) + "\n")
            uncompiled.save(network)

    def export(self, folder: str | Path) -> Path:
        """Writes a SavedModel as the next version in `folder`, and returns that version's path."""
        from gru_tagger.tagger.saved_model import export_saved_model  # it imports gRPC's protos

        return export_saved_model(self.pipeline, Path(folder))

    @cached_property
    def pipeline(self) -> Pipeline:
        """The TensorFlow functions around the network, which training and the exports share."""
        vectors = self.model.vectors
        learned_words = self.model.get_layer("learned").words
        return Pipeline(self.model, Featurizer(learned_words, vectors.words if vectors else None))

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.pipeline)


def load(folder: str | Path | None = None) -> Tagger:
    """The model in a folder, or the bundled English one. Loading runs no code from the folder."""
    folder = bundled_folder() if folder is None else Path(folder)
    meta = read_meta(folder)
    try:
        # An absolute path cannot be taken for a URL.
        path = (folder / NETWORK_FILE).absolute()
        tagger = Tagger(keras.saving.load_model(path, compile=False, safe_mode=True))
    except Exception as error:  # Keras raises many kinds for a bad file
        reason = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"{folder / NETWORK_FILE}: cannot be loaded: {reason}") from error
    tagger.scores = meta.get("scores") or {}
    tagger.model.compile()
    return tagger
