"""Scores and error analysis for predicted entities. Nothing here imports TensorFlow."""

from gru_tagger.evaluation.calibration import calibration_error, matches
from gru_tagger.evaluation.scores import Scores, score

__all__ = ["Scores", "calibration_error", "matches", "score"]
