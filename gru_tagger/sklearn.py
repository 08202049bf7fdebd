"""A scikit-learn estimator over lists of token lists."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gru_tagger.documents import Corpus, Document, snap_to_tokens
from gru_tagger.errors import InputError
from gru_tagger.evaluation import score
from gru_tagger.schemes import OUTSIDE, TokenSpan, detect_scheme, split_tag, tags_to_spans
from gru_tagger.tagger.core import load
from gru_tagger.tagger.packed import PackedModel
from gru_tagger.training.recipe import Recipe, train
from gru_tagger.vectors import read_vectors

__all__ = ["TaggerEstimator"]

Sentences = Iterable[Sequence[str]]

_SETTINGS = ("units", "layers", "width", "dropout", "cell", "bidirectional", "memory")
_TOKEN_CLASSES = "token classes"
# The prefixes of a one-token span, then of a longer one's first, inner and last tokens.
_PREFIXES = {"IOB2": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "BMES": "SBME"}
_PREFIXES |= {"IOB1": "IIII", "IO": "IIII", "IOE": "EIIE"}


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
        random_state: int = 0,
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
        words, tags = _lists(X, "X"), _lists(y, "y")
        classes: set[str] = set().union(*tags)
        prefixed = any(split_tag(tag)[0] for tag in classes - {OUTSIDE})
        scheme = detect_scheme(tags) if prefixed or OUTSIDE in classes else _TOKEN_CLASSES
        corpus, dev = _corpus(words, tags, scheme), None
        if X_dev is not None and y_dev is not None:
            dev = _corpus(_lists(X_dev, "X_dev"), _lists(y_dev, "y_dev"), scheme)
        self.tagger_ = train(corpus, dev, self._recipe())
        self.classes_, self.scheme_, self._prefixed = sorted(classes), scheme, prefixed
        return self

    def predict(self, X: Sentences) -> list[list[str]]:
        """A tag for each token, in the scheme that `fit` was given."""
        check_is_fitted(self)
        documents = [Document.from_words(words) for words in _lists(X, "X")]
        predicted = self.tagger_.stream(document.text for document in documents)
        return [
            self._spell([span for span, _ in snap_to_tokens(entities, d.tokens)], len(d.tokens))
            for d, entities in zip(documents, predicted, strict=True)
        ]

    def score(self, X: Sentences, y: Sentences) -> float:
        """seqeval's entity F1 from 0 to 1, which for token classes is the accuracy."""
        check_is_fitted(self)
        words = _lists(X, "X")
        gold = _corpus(words, _lists(y, "y"), self.scheme_)
        predicted = _corpus(words, self.predict(words), self.scheme_)
        return score(gold, [document.entities for document in predicted]).f1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        tags.target_tags.required = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "tagger_" in state:
            state["tagger_"] = PackedModel.of(state["tagger_"])
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded = {"tagger_": state["tagger_"].load()} if "tagger_" in state else {}
        super().__setstate__(state | loaded)

    def _recipe(self) -> Recipe:
        # A search's grid may hold NumPy numbers, which a saved model's JSON cannot.
        given = {k: v.item() if hasattr(v, "item") else v for k, v in self.get_params().items()}
        epochs, rate, seed = given["epochs"], given["learning_rate"], given["random_state"]
        if epochs is not None and not (isinstance(epochs, int) and epochs > 0):
            raise InputError(f"epochs must be a whole number from 1, not {epochs!r}")
        if rate is not None and not (isinstance(rate, int | float) and 0 < rate <= 1):
            raise InputError(f"learning_rate must be above 0 and at most 1, not {rate!r}")
        if not (isinstance(seed, int) and 0 <= seed < 2**31):
            raise InputError(f"random_state must be a whole number from 0, not {seed!r}")
        settings = {name: given[name] for name in _SETTINGS if given[name] is not None}
        fresh = self.init == "none" or (self.init is None and bool(settings or self.vectors))
        return Recipe(
            init=None if fresh else load(self.init),
            vectors=read_vectors(self.vectors) if self.vectors else None,
            settings=settings,
            epochs=epochs,
            learning_rate=rate,
            seed=seed,
        )

    def _spell(self, spans: list[TokenSpan], length: int) -> list[str]:
        tags, previous = [OUTSIDE] * length, None
        for first, stop, label in spans:
            if not self._prefixed:
                tags[first:stop] = [label] * (stop - first)
                continue
            single, opening, inner, closing = tuple(_PREFIXES[self.scheme_])
            prefixes = (
                single if stop - first == 1 else opening + inner * (stop - first - 2) + closing
            )
            if self.scheme_ == "IOB1" and previous == (first, label):
                prefixes = "B" + prefixes[1:]
            tags[first:stop] = [f"{prefix}-{label}" for prefix in prefixes]
            previous = (stop, label)
        return tags


def _lists(sentences: Sentences, name: str) -> list[list[str]]:
    lists = []
    for index, sentence in enumerate(sentences):
        is_list = isinstance(sentence, Iterable) and not isinstance(sentence, str)
        items = list(sentence) if is_list else []
        if not is_list or not all(isinstance(item, str) for item in items):
            raise InputError(
                f"{name}[{index}] must be a list of strings, one a token, not {sentence!r:.60}"
            )
        lists.append([str(item) for item in items])
    return lists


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
