"""Precision, recall and F1 over entities whose span and label are exactly right."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gru_tagger.documents import Document
from gru_tagger.evaluation.snapping import Predictions, has_token_classes, snap


@dataclass(frozen=True)
class Counts:
    """How many entities were right, predicted and in the gold. As in seqeval, 0/0 is 0."""

    correct: float
    predicted: int
    support: int

    @property
    def precision(self) -> float:
        """The share of predicted entities that are right."""
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        """The share of gold entities that were found."""
        return self.correct / self.support if self.support else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.correct / (self.predicted + self.support) if self.correct else 0.0

    def as_dict(self) -> dict[str, Any]:
        """The figures in plain JSON types."""
        names = ("precision", "recall", "f1", "support", "predicted", "correct")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Scores(Counts):
    """Micro averages, with each label's own figures in `labels`."""

    labels: Mapping[str, Counts]
    token_classes: bool = False

    @property
    def macro(self) -> dict[str, float]:
        """The unweighted mean over labels of precision, recall and F1."""
        rows = self.labels.values()
        return {
            name: sum(getattr(row, name) for row in rows) / max(len(rows), 1)
            for name in ("precision", "recall", "f1")
        }

    @property
    def accuracy(self) -> float | None:
        """For token classes, the share of tokens given their gold class; otherwise None."""
        return self.recall if self.token_classes else None

    def as_dict(self) -> dict[str, Any]:
        """The figures in plain JSON types."""
        accuracy = {"accuracy": self.accuracy} if self.token_classes else {}
        labels = {label: counts.as_dict() for label, counts in self.labels.items()}
        return super().as_dict() | accuracy | {"labels": labels, "macro": self.macro}


def score(gold: Sequence[Document], predicted: Predictions) -> Scores:
    """Scores the entities predicted for each gold document.

    Where the gold has tokens, predictions are snapped to them and the figures are seqeval's for
    that tokenization. Where it has only spans, the characters must be exactly the same.
    """
    return score_snapped(gold, snap(gold, predicted))


def score_snapped(gold: Sequence[Document], snapped: Predictions) -> Scores:
    """As `score`, for predictions that `snap` has returned."""
    support = Counter(entity.label for document in gold for entity in document.entities)
    predicted = Counter(entity.label for entities in snapped for entity in entities)
    labels = (entity.label for entities in snapped for entity in entities)
    correct = Counter(
        label for label, right in zip(labels, verdicts(gold, snapped), strict=True) if right
    )
    rows = {
        label: Counts(correct[label], predicted[label], support[label])
        for label in sorted(support | predicted)
    }
    return Scores(
        correct.total(), predicted.total(), support.total(), rows, has_token_classes(gold)
    )


def verdicts(gold: Sequence[Document], snapped: Predictions) -> list[bool]:
    """Whether each predicted entity, document after document, is exactly right."""
    right: list[bool] = []
    for document, entities in zip(gold, snapped, strict=True):
        if entities:
            expected = {entity[:3] for entity in document.entities}
            right += [entity[:3] in expected for entity in entities]
    return right
