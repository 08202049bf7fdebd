"""`Tagger`, and loading one."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.batches.examples import Examples
from gru_tagger.batches.padding import Batches
from gru_tagger.batches.variation import Variation
from gru_tagger.documents import Corpus, Document, Entity, sentence_documents, token_tags
from gru_tagger.errors import InputError
from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.model.network import embedding_of, fit_weighing_tokens, scorer_of, settings_of
from gru_tagger.model_folder import ModelName, StoredModel
from gru_tagger.rules.matching import Matcher
from gru_tagger.rules.reading import RuleSource, read_rules, stored_rules
from gru_tagger.rules.rule import Rule
from gru_tagger.runtime import check_process
from gru_tagger.tagger import storage, token_lists
from gru_tagger.tagger.building import VectorSource, examples_for, new_embedding, new_model
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.tagger.predictor import Predictor

# Keras 3.16 has these pass no mask on, unlike the releases before it.
_MASK_DROPPERS = (keras.layers.RNN, keras.layers.Bidirectional, keras.layers.TimeDistributed)


class Tagger:
    """Finds entities in raw text.

    Get one from `gru_tagger.load`, `gru_tagger.train` or `Tagger.build`. `Tagger(model)` wraps a
    Keras model from `token_input` through a `TokenEmbedding` to a `TagScorer`: one of your own,
    or the file of a `ModelCheckpoint`.

    Attributes:
        model: The `keras.Model`, which holds all that the tagger has learned.
        rules: The names and expressions that overrule it. See `with_rules`.
        scores: The dev scores that `save` records.
    """

    def __init__(self, model: keras.Model, scores: dict[str, Any] | None = None) -> None:
        check_process()
        embedding_of(model)
        if scorer_of(model) is not model.operations[-1] or len(model.outputs) > 1:
            raise InputError("a tagger's model must end in its TagScorer, and have no other output")
        self.model = _made_to_fit(model)
        self.scores = scores or {}
        self.rules: tuple[Rule, ...] = ()
        self._lock = Lock()

    @classmethod
    def build(
        cls,
        corpus: Sequence[Document],
        *,
        init: "Tagger | None" = None,
        add_labels: bool = False,
        vectors: VectorSource = None,
        seed: int | None = None,
        **settings: Any,
    ) -> "Tagger":
        """A compiled tagger for the labels and words of a corpus, ready for `model.fit`.

        Args:
            init: A tagger whose layers, weights and rules to start from. It is left unchanged.
            add_labels: Keep the labels of `init` that the corpus lacks.
            vectors: A GloVe, word2vec or fastText text file, or a spaCy model folder.
            seed: Seeds Python, NumPy and TensorFlow, for a repeatable run.
            settings: Fields of `Settings`, such as `units` and `layers`.
        """
        check_process()
        if seed is not None:
            keras.utils.set_random_seed(seed)
        start = None if init is None else init.model
        examples = examples_for(corpus, start, add_labels)
        token_classes = getattr(corpus, "token_classes", False)
        tagger = cls(new_model(examples, token_classes, start, vectors, settings))
        return (
            tagger.with_rules(init.rules) if init and init.rules and not token_classes else tagger
        )

    def with_rules(self, rules: RuleSource) -> "Tagger":
        """A tagger over the same model, with these rules ahead of any that it has.

        Args:
            rules: A JSON Lines or CSV file, or a list of such files or of records like
                `{"label": "PRODUCT", "pattern": "Dune Runner 4"}`.
        """
        tagger, distinct = Tagger(self.model, self.scores), dict[tuple, Rule]()
        for rule in (*read_rules(rules), *self.rules):
            distinct.setdefault(rule[:4], rule)
        tagger.rules = tuple(distinct.values())
        if tagger._matcher and self.token_classes:  # building it checks the rules, too
            raise InputError("rules mark entities, but this model gives every token a class")
        return tagger

    @property
    def labels(self) -> list[str]:
        """The labels that it predicts: the network's, then those of its rules alone."""
        return list((self._matcher or scorer_of(self.model).tagset).labels)

    @property
    def tags(self) -> list[str]:
        """The BIOES tag of each of the model's logits, and of each number in a dataset's `y`."""
        return list(scorer_of(self.model).tagset.names)

    @property
    def token_classes(self) -> bool:
        """Whether it gives every token a class, as with parts of speech."""
        return scorer_of(self.model).token_classes

    def dataset(
        self,
        corpus: Sequence[Document],
        seed: int | None = None,
        *,
        batch_size: int | None = None,
        augment: bool = True,
    ) -> tf.data.Dataset:
        """Batches of tokens `[batch, time, columns]` and tags `[batch, time]`, padded with zeros.

        A row is a document, or a part of a long one. If the corpus has unannotated text, a batch
        has weights as well, which are 0 there.

        Args:
            seed: By default, drawn from the generator that `keras.utils.set_random_seed` sets.
            batch_size: The rows of a batch. By default, 32 without `augment`, and with it as
                many as make a steady number of tokens.
            augment: Shuffle and vary the documents anew in each epoch. With False they stay in
                order and unchanged, as `validation_data` needs them, and a label that the model
                lacks is read as O.
        """
        pipeline = self.pipeline
        if not augment:
            corpus = [_with_labels(document, pipeline.tagset.labels) for document in corpus]
        examples = Examples.of(corpus, pipeline.tagset, pipeline.embedding.rules)
        seed = random.getrandbits(32) if seed is None else seed
        reading = pipeline.embedding, pipeline.featurizer, pipeline.long_rows
        variation = Variation() if augment else None
        return Batches(examples, *reading, variation, seed, batch_size).dataset()

    def predict(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Each text's entities, in order. A text is a document, and their only context."""
        return list(self.stream(texts))

    def stream(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """As `predict`, lazily and in constant memory."""
        if isinstance(texts, str | bytes):
            raise TypeError("expected a list of texts; for a single one, pass [text]")
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # it would give their names
            raise TypeError("expected a list of texts; of a table, pass one column: table['text']")
        return self._ready_predictor().stream(texts)

    def annotate(self, texts: Iterable[str]) -> Corpus:
        """The texts with their entities, which a notebook shows in colour."""
        given = list(texts) if isinstance(texts, Iterator) else texts
        found = zip(self.predict(given), given, strict=True)
        return Corpus(tuple(Document(text, tuple(own)) for own, text in found), self.token_classes)

    def tag_tokens(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """An IOB2 tag for each token of each list, or its class in a model of token classes."""
        documents = sentence_documents(sentences, "sentences")
        found = self.stream(document.text for document in documents)
        scheme = None if self.token_classes else "IOB2"
        return [token_tags(*each, scheme) for each in zip(documents, found, strict=True)]

    def tag_probabilities(self, sentences: Iterable[Sequence[str]]) -> list[list[dict[str, float]]]:
        """For each token of each list, the network's probability of each of its IOB2 tags."""
        return token_lists.probabilities(self.pipeline, sentence_documents(sentences, "sentences"))

    def warm_up(self) -> None:
        """Does the work that the first call would otherwise wait for."""
        self._ready_predictor().warm_up()

    def save(self, folder: str | Path) -> None:
        """Writes the network, `meta.json` and any rules, each whole or not at all."""
        storage.save_model(self.model, self.scores, self.rules, Path(folder))

    def export(self, folder: str | Path, format: str = "savedmodel") -> Path:
        """Writes a "savedmodel" or "tflite" as the next version in `folder`; returns its path."""
        from gru_tagger.export import export  # it builds on this package, and is slow to import

        return export(self.pipeline, Path(folder), format)

    @cached_property
    def model(self) -> keras.Model:
        # Only a copy gets here. It loads on first use, since an error while a pool's worker
        # unpickles its task would leave the pool waiting.
        check_process()
        return _made_to_fit(storage.load_model(vars(self).pop("_stored")))

    @property
    def pipeline(self) -> Pipeline:
        """The TensorFlow functions around the model, which training and the exports share."""
        check_process()
        return self._pipeline

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self.model, self._matcher)

    @cached_property
    def _matcher(self) -> Matcher | None:
        if not self.rules:
            return None
        labels = scorer_of(self.model).tagset.labels
        return Matcher(self.rules, embedding_of(self.model).rules, labels)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.pipeline)

    def _ready_predictor(self) -> Predictor:
        check_process()
        with self._lock:
            return self._predictor

    def __getstate__(self) -> dict[str, Any]:
        stored = vars(self).get("_stored") or storage.stored_copy(self.model, self.scores, ())
        return {"_stored": stored, "scores": self.scores, "rules": self.rules}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=Lock())

    def __repr__(self) -> str:
        settings, vectors = settings_of(self.model), embedding_of(self.model).vectors
        parts = [f"labels={self.labels}", "a network of your own"]
        if settings:
            parts[1] = f"{settings.layers} x {settings.units} {settings.cell.upper()} units"
        if vectors:
            parts.append(f"{vectors.rows - 1:,} word vectors")
        if self.rules:
            parts.append(f"{len(self.rules):,} rules")
        if "dev" in self.scores:
            parts.append(f"dev F1 {100 * self.scores['dev']['f1']:.1f}")
        return f"Tagger({', '.join(parts)})"


def load(folder: ModelName = None, rules: RuleSource | None = None) -> Tagger:
    """The model in a folder, or a bundled one: "english", the default, or "english_detailed".

    Loading runs no code from the folder.

    Args:
        rules: Further rules, as `Tagger.with_rules` takes them.
    """
    return load_stored(StoredModel.read(folder), () if rules is None else read_rules(rules))


def load_stored(stored: StoredModel, further_rules: Sequence[Rule] = ()) -> Tagger:
    check_process()
    rules = [*further_rules, *stored_rules(stored)]
    tagger = Tagger(storage.load_model(stored), stored.meta.get("scores"))
    return tagger.with_rules(rules) if rules else tagger


def build_embedding(
    corpus: Sequence[Document],
    *,
    init: Tagger | None = None,
    vectors: VectorSource = None,
    **settings: Any,
) -> TokenEmbedding:
    """The first layer for a model of your own, with a row for each frequent word of the corpus.

    Args:
        init: A tagger whose embedding to start from. It is left unchanged.
        vectors: As in `Tagger.build`.
        settings: `width`, `filters` and `word_units`, as in `Settings`.
    """
    check_process()
    start = None if init is None else init.model
    return new_embedding(examples_for(corpus, start), start, vectors, settings)


def _with_labels(document: Document, labels: Sequence[str]) -> Document:
    return replace(document, entities=tuple(e for e in document.entities if e.label in labels))


def _made_to_fit(model: keras.Model) -> keras.Model:
    """Mends two things that stock Keras gets wrong in a padded batch of sequences."""
    if type(model).fit is keras.Model.fit:
        model.fit = partial(fit_weighing_tokens, model)
    for layer in model.layers:
        if isinstance(layer, _MASK_DROPPERS):
            layer.supports_masking = True
    return model
