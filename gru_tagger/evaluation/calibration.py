"""Whether entities scored 0.9 are right nine times in ten."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gru_tagger.documents import Document
from gru_tagger.evaluation.scores import verdicts
from gru_tagger.evaluation.snapping import Predictions, snap

_BINS = 10


class Bin(NamedTuple):
    """The entities with `low <= score < high`; the last bin includes 1."""

    low: float
    high: float
    entities: int
    mean_score: float
    precision: float


def matches(
    gold: Sequence[Document], predicted: Predictions
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each predicted entity's score, and whether `score` counts it as right."""
    snapped = snap(gold, predicted)
    scores = [entity.score for entities in snapped for entity in entities]
    return np.array(scores, dtype=np.float64), np.array(verdicts(gold, snapped), dtype=np.bool_)


def reliability_curve(scores: ArrayLike, correct: ArrayLike) -> list[Bin]:
    """Those of ten equal-width bins that hold any entity."""
    scores, correct = np.asarray(scores, dtype=np.float64), np.asarray(correct, dtype=np.bool_)
    bin_of = np.clip((scores * _BINS).astype(int), 0, _BINS - 1)
    curve = []
    for index in np.unique(bin_of).tolist():
        inside = bin_of == index
        means = float(scores[inside].mean()), float(correct[inside].mean())
        curve.append(Bin(index / _BINS, (index + 1) / _BINS, int(inside.sum()), *means))
    return curve


def calibration_error(scores: ArrayLike, correct: ArrayLike) -> float:
    """Expected calibration error: the mean gap between score and precision; 0 with no entities."""
    curve = reliability_curve(scores, correct)
    gaps = sum(row.entities * abs(row.mean_score - row.precision) for row in curve)
    return gaps / max(sum(row.entities for row in curve), 1)
