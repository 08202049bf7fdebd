"""A scikit-learn estimator over lists of token lists."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

import gru_tagger
from gru_tagger.documents import Corpus, Document, sentence_documents, string_lists, token_tags
from gru_tagger.errors import InputError
from gru_tagger.evaluation import score
from gru_tagger.schemes import (
    OUTSIDE,
    TokenSpan,
    detect_scheme,
    split_tag,
    tags_to_spans,
)

__all__ = ["TaggerEstimator"]

Sentences = Iterable[Sequence[str]]

_TOKEN_CLASSES = "token classes"


class TaggerEstimator(BaseEstimator):
    """Learns tags for tokens, as the `train` command does. Each list of tokens is a document.

    The parameters are that command's options, and None takes its default.

    Args:
        init: A model folder to start from, "none", or None for the bundled model.
            `vectors` and the network's settings, `units` to `memory`, imply "none".

    Attributes:
        tagger_: The trained `Tagger`, to save or export.
        classes_: The tags that `fit` saw, sorted.
        scheme_: Their scheme, in which `predict` answers, or "token classes".
    """

    def __init__(
        self,
        *,
        init: str | Path | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        vectors: str | Path | None = None,
        units: int | None = None,
        layers: int | None = None,
        width: int | None = None,
        dropout: float | None = None,
        cell: str | None = None,
        bidirectional: bool | None = None,
        memory: bool | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.init = init
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.vectors = vectors
        self.units = units
        self.layers = layers
        self.width = width
        self.dropout = dropout
        self.cell = cell
        self.bidirectional = bidirectional
        self.memory = memory
        self.random_state = random_state

    def fit(
        self,
        X: Sentences,
        y: Sentences,
        X_dev: Sentences | None = None,
        y_dev: Sentences | None = None,
    ) -> Self:
        """Trains anew, and keeps the best epoch on the dev data: by default a tenth of `X`."""
        if (X_dev is None) != (y_dev is None):
            raise InputError("give both X_dev and y_dev, or neither")
        words, tags = string_lists(X, "X"), string_lists(y, "y")
        classes: set[str] = set().union(*tags)
        prefixed = any(split_tag(tag)[0] for tag in classes - {OUTSIDE})
        scheme = detect_scheme(tags) if prefixed or OUTSIDE in classes else _TOKEN_CLASSES
        corpus, dev = _corpus(words, tags, scheme), None
        if X_dev is not None and y_dev is not None:
            dev = _corpus(string_lists(X_dev, "X_dev"), string_lists(y_dev, "y_dev"), scheme)
        self.tagger_ = gru_tagger.train(corpus, dev, verbose=False, **self._options())
        self.classes_, self.scheme_, self._prefixed = sorted(classes), scheme, prefixed
        return self

    def predict(self, X: Sentences) -> list[list[str]]:
        """A tag for each token, in the scheme that `fit` was given."""
        check_is_fitted(self)
        documents = sentence_documents(X, "X")
        found = self.tagger_.stream(document.text for document in documents)
        scheme = self.scheme_ if self._prefixed else None
        return [token_tags(*each, scheme) for each in zip(documents, found, strict=True)]

    def score(self, X: Sentences, y: Sentences) -> float:
        """seqeval's entity F1 from 0 to 1, which for token classes is the accuracy."""
        check_is_fitted(self)
        words = string_lists(X, "X")
        gold = _corpus(words, string_lists(y, "y"), self.scheme_)
        predicted = _corpus(words, self.predict(words), self.scheme_)
        return score(gold, [document.entities for document in predicted]).f1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.target_tags.required = True
        return tags

    def _options(self) -> dict[str, Any]:
        given = self.get_params()
        seed = given.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(check_random_state(seed).randint(2**31))
        return {name: value for name, value in given.items() if value is not None} | {"seed": seed}


def _corpus(sentences: list[list[str]], tag_lists: list[list[str]], scheme: str) -> Corpus:
    if len(sentences) != len(tag_lists):
        raise InputError(f"got {len(sentences)} lists of tokens but {len(tag_lists)} lists of tags")
    every_tag: set[str] = set().union(*tag_lists)
    bare = sorted(tag for tag in every_tag if not split_tag(tag)[0])
    if scheme != _TOKEN_CLASSES and bare and every_tag - {OUTSIDE, *bare}:
        raise InputError(f"{bare[0]!r} is not a tag such as O or B-PER, as the others are")
    if scheme != _TOKEN_CLASSES and {"B", "I"} <= every_tag:
        raise InputError("the tags B and I need a label, as in B-NAME and I-NAME")
    documents = []
    for index, (words, tags) in enumerate(zip(sentences, tag_lists, strict=True)):
        if len(words) != len(tags):
            raise InputError(f"list {index} has {len(words)} tokens but {len(tags)} tags")
        if scheme == _TOKEN_CLASSES:
            spans = [TokenSpan(i, i + 1, tag) for i, tag in enumerate(tags)]
        else:
            spans = tags_to_spans(tags)
        documents.append(Document.from_words(words, spans))
    return Corpus(tuple(documents), token_classes=scheme == _TOKEN_CLASSES)
