"""Scoring a tagger on dev during `fit`, and calibrating its scores there."""

from collections.abc import Collection, Sequence
from typing import Any

import keras
import numpy as np

from gru_tagger.documents import Document, Entity
from gru_tagger.evaluation import matches, score
from gru_tagger.model.network import scorer_of
from gru_tagger.tagger.core import Tagger


class EntityF1(keras.callbacks.Callback):
    """Logs seqeval's `val_f1`, `val_precision` and `val_recall` after each epoch.

    It also calibrates the tagger's entity scores on the same documents. List it before the
    callbacks that read `val_f1`, and give those `mode="max"`. It always scores the model that is
    being fitted, without rules, even if that is no longer the tagger's, as in a search over models.

    Args:
        labels: Score only these, where `dev` does not mark all that the tagger finds.
    """

    def __init__(
        self, tagger: Tagger, dev: Sequence[Document], labels: Collection[str] | None = None
    ) -> None:
        super().__init__()
        self._tagger = Tagger(tagger.model) if tagger.rules else tagger
        self._dev, self._labels = dev, labels

    def on_train_begin(self, logs: dict[str, Any] | None = None) -> None:
        if scorer_of(self._tagger.model) not in self.model.layers:
            self._tagger = Tagger(self.model)

    def on_epoch_end(self, epoch: int, logs: dict[str, Any] | None = None) -> None:
        predicted = uncalibrated(self._tagger, self._dev, self._labels)
        calibration = fit_calibration(*matches(self._dev, predicted))
        scorer_of(self._tagger.model).calibration.assign(calibration)
        scores = score(self._dev, predicted)
        if logs is not None:
            logs.update(val_f1=scores.f1, val_precision=scores.precision, val_recall=scores.recall)


def uncalibrated(
    tagger: Tagger, dev: Sequence[Document], labels: Collection[str] | None
) -> list[list[Entity]]:
    """Drops the tagger's calibration, and returns its entities in `dev`."""
    scorer_of(tagger.model).calibration.assign([1.0, 0.0])
    predicted = tagger.predict([document.text for document in dev])
    return predicted if labels is None else only_labels(predicted, labels)


def only_labels(predicted: list[list[Entity]], labels: Collection[str]) -> list[list[Entity]]:
    return [[entity for entity in entities if entity.label in labels] for entities in predicted]


def fit_calibration(probabilities: np.ndarray, correct: np.ndarray) -> list[float]:
    """Platt scaling: the slope and offset that map log-odds to those of being right."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    # Twenty imagined entities that are already calibrated keep a tiny dev set from ruling.
    prior = np.linspace(0.3, 0.99, 20)
    probabilities = np.concatenate([probabilities, prior, prior])
    outcomes = np.concatenate([correct, np.ones_like(prior), np.zeros_like(prior)])
    weights = np.concatenate([np.ones(len(correct)), prior, 1 - prior])
    log_odds = np.log(probabilities / (1 - probabilities))
    # Large weights drown the penalty, whose own option differs between scikit-learn's releases.
    fitted = LogisticRegression().fit(log_odds[:, None], outcomes, 1e4 * weights)
    return [max(fitted.coef_.item(), 0.05), fitted.intercept_.item()]
