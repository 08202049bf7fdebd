"""Everything that `evaluate` reports, as data."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gru_tagger.documents import Document, Entity
from gru_tagger.evaluation import resampling
from gru_tagger.evaluation.calibration import Bin, calibration_error, matches, reliability_curve
from gru_tagger.evaluation.excerpts import Piece, excerpt, locate
from gru_tagger.evaluation.mistakes import (
    Kind,
    Mistake,
    confusion_matrix,
    find_mistakes,
    most_frequent,
    partial_scores,
    recall_by_novelty,
)
from gru_tagger.evaluation.resampling import Interval
from gru_tagger.evaluation.scores import Counts, Scores, score_snapped
from gru_tagger.evaluation.snapping import Predictions, snap

_EXAMPLES = 50
_SIGNIFICANCE = 0.05


class FrequentMistake(NamedTuple):
    """The first case of a recurring mistake, with its context as each side marks it."""

    mistake: Mistake
    occurrences: int
    place: str
    gold_context: list[Piece]
    predicted_context: list[Piece]

    def involves(self, entity: Entity) -> bool:
        """Whether an entity of the context overlaps the mistake."""
        return any(e.start < entity.end and entity.start < e.end for e in self.mistake.entities)

    def as_dict(self) -> dict[str, Any]:
        """The example in plain JSON types."""
        return {
            "kind": self.mistake.kind.value,
            "count": self.occurrences,
            "gold": _summary(self.mistake.gold),
            "predicted": _summary(self.mistake.predicted),
            "place": self.place,
            "context": "".join(piece.text for piece in self.gold_context),
        }


def _summary(entity: Entity | None) -> dict[str, str] | None:
    return {"text": entity.text, "label": entity.label} if entity else None


class Calibration(NamedTuple):
    """The expected calibration error and the reliability curve."""

    error: float
    bins: list[Bin]


class Comparison(NamedTuple):
    """A paired test. `difference` is the system's F1 minus the baseline's."""

    baseline: Scores
    difference: float
    interval: Interval
    p_value: float

    @property
    def significant(self) -> bool:
        """Whether the difference is significant at the 5% level."""
        return self.p_value < _SIGNIFICANCE

    def as_dict(self) -> dict[str, Any]:
        """The test in plain JSON types."""
        nested = {"baseline": self.baseline.as_dict(), "interval": self.interval._asdict()}
        return self._asdict() | nested


@dataclass(frozen=True)
class Analysis:
    """Scores, their uncertainty and the errors behind them.

    Attributes:
        interval: Of F1.
        resampled: The unit of the bootstrap and the paired test.
        unknown_labels: The gold's count of each label that training lacked.
    """

    scores: Scores
    interval: Interval
    resampled: str
    errors: dict[Kind, int]
    partial_match: dict[str, Counts]
    confusion: Counter[tuple[str | None, str | None]]
    examples: list[FrequentMistake]
    unknown_labels: dict[str, int]
    novelty: dict[str, Counts] | None
    calibration: Calibration | None
    comparison: Comparison | None

    def as_dict(self) -> dict[str, Any]:
        """The object that `evaluate --json` prints. Parts that do not apply are left out."""
        method = {"confidence": resampling.CONFIDENCE, "resampled": self.resampled}
        result = self.scores.as_dict() | {
            "interval": self.interval._asdict() | method,
            "errors": {kind.value: count for kind, count in self.errors.items()},
            "partial_match": {name: row.as_dict() for name, row in self.partial_match.items()},
            "confusion": [
                {"gold": gold, "predicted": predicted, "count": count}
                for (gold, predicted), count in self.confusion.most_common()
            ],
            "unknown_labels": self.unknown_labels,
        }
        for name, row in (self.novelty or {}).items():
            result[name] = {"recall": row.recall, "support": row.support, "correct": row.correct}
        if self.calibration:
            bins = [row._asdict() for row in self.calibration.bins]
            result["calibration"] = {"error": self.calibration.error, "bins": bins}
        if self.comparison:
            result["comparison"] = self.comparison.as_dict()
        return result | {"mistakes": [example.as_dict() for example in self.examples]}


def analyse(
    gold: Sequence[Document],
    predicted: Predictions,
    *,
    baseline: Predictions | None = None,
    train: Sequence[Document] | None = None,
    known_labels: Collection[str] | None = None,
) -> Analysis:
    """Scores as `score` does, and explains the result. The same input gives the same figures.

    Args:
        baseline: A second system's predictions, for a paired test.
        train: The training data, for recall on seen and unseen entities.
        known_labels: The labels that the system can predict, where that is known.
    """
    snapped = snap(gold, predicted)
    scores = score_snapped(gold, snapped)
    mistakes = find_mistakes(gold, snapped)
    errors = Counter(mistake.kind for mistake in mistakes)
    units = resampling.Units(gold)
    tallies = units.tally(snapped)

    comparison = None
    if baseline is not None:
        baseline = snap(gold, baseline)
        baseline_scores, baseline_tallies = score_snapped(gold, baseline), units.tally(baseline)
        comparison = Comparison(
            baseline_scores,
            scores.f1 - baseline_scores.f1,
            resampling.difference_interval(tallies, baseline_tallies),
            resampling.paired_p_value(tallies, baseline_tallies),
        )

    return Analysis(
        scores=scores,
        interval=resampling.f1_interval(tallies),
        resampled=units.name,
        errors={kind: errors[kind] for kind in Kind},
        partial_match=partial_scores(scores, errors),
        confusion=confusion_matrix(scores, mistakes),
        examples=[
            _example(mistake, count, gold[mistake.document], snapped[mistake.document])
            for mistake, count in most_frequent(mistakes, _EXAMPLES)
        ],
        unknown_labels={
            label: row.support
            for label, row in scores.labels.items()
            if row.support and known_labels is not None and label not in known_labels
        },
        novelty=None if train is None else recall_by_novelty(gold, mistakes, train),
        calibration=_calibration(gold, snapped),
        comparison=comparison,
    )


def _example(
    mistake: Mistake, count: int, document: Document, predicted: Sequence[Entity]
) -> FrequentMistake:
    focus = mistake.entities
    contexts = (excerpt(document.text, side, focus) for side in (document.entities, predicted))
    return FrequentMistake(mistake, count, locate(document, focus[0].start), *contexts)


def _calibration(gold: Sequence[Document], snapped: Predictions) -> Calibration | None:
    """None for a system that gives no scores, or scores that are not probabilities."""
    scores = {entity.score for entities in snapped for entity in entities}
    if scores <= {1.0} or not all(0 <= score <= 1 for score in scores):
        return None
    outcomes = matches(gold, snapped)
    return Calibration(calibration_error(*outcomes), reliability_curve(*outcomes))
