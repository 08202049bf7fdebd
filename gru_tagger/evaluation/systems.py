"""The two kinds of system that can be scored: a model, and a file of predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from gru_tagger.corpus import relabel
from gru_tagger.documents import Corpus, Entity, labels_of
from gru_tagger.errors import InputError
from gru_tagger.evaluation.lineup import line_up
from gru_tagger.evaluation.snapping import Predictions


class Model(Protocol):
    """What scoring needs of a `Tagger`."""

    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def token_classes(self) -> bool: ...
    def predict(self, texts: list[str], /) -> list[list[Entity]]: ...


@dataclass(frozen=True)
class LabelRules:
    """Labels to rename and to drop, on every side alike."""

    mapping: Mapping[str, str]
    ignore: Sequence[str]

    def apply(self, corpus: Corpus) -> Corpus:
        """The corpus under these rules."""
        return relabel(corpus, self.mapping, self.ignore)


@dataclass(frozen=True)
class System:
    """A system's predictions for the gold.

    Attributes:
        labels: Those that a model can predict, or that a file uses, before any is renamed.
        is_model: Whether `labels` are all that the system knows.
    """

    name: str
    predictions: Predictions
    labels: Sequence[str]
    is_model: bool = False

    @classmethod
    def from_output(cls, name: str, output: Corpus, gold: Corpus, rules: LabelRules) -> "System":
        """Lines up a system's output with the gold."""
        return cls(name, line_up(gold, rules.apply(output)), labels_of(output))

    @classmethod
    def from_model(cls, name: str, model: Model, gold: Corpus, rules: LabelRules) -> "System":
        """Runs a model on the gold's raw text, a document at a time."""
        if model.token_classes and not gold.token_classes:
            raise InputError(
                f"{name}: the model classes every token, but the gold was read as entities. "
                "Add --token-classes."
            )
        if gold.token_classes and not model.token_classes:
            raise InputError(f"{name}: the model finds entities, not token classes.")
        found = model.predict([document.text for document in gold])
        tagged = (replace(d, entities=tuple(e)) for d, e in zip(gold, found, strict=True))
        predictions = [document.entities for document in rules.apply(Corpus(tuple(tagged)))]
        return cls(name, predictions, model.labels, is_model=True)
