"""The shape of each bundled model, and the stages in which it learns."""

from dataclasses import dataclass, replace
from typing import Any

from gru_tagger.batches.variation import Variation

_PROSE = Variation(
    split=0.12, wrapped=0.04, hyphened=0.1, recased=0.22, swapped=0, forgotten=0.15, unseen=0.03
)
# Capitals on every word mislead more than none at all, so they take the most teaching.
_MORE_CAPITALS = replace(_PROSE, recased=0.3, case_odds=(0.27, 0.33, 0.28, 0.12))
_MOSTLY_CAPITALS = replace(_PROSE, recased=0.45, case_odds=(0.25, 0.33, 0.32, 0.1))


@dataclass(frozen=True)
class Stage:
    """One rise and fall of the learning rate."""

    tokens: int
    peak_rate: float
    variation: Variation
    rounds: int  # the state is kept, and dev is scored, after each
    kept: float = 1.0  # the share of its change to the weights that stays


@dataclass(frozen=True)
class Recipe:
    label_set: str
    shape: dict[str, Any]
    stages: tuple[Stage, ...]
    gold_devs: tuple[str, ...] = ()  # they calibrate it, and the first helps to choose its round


RECIPES = {
    "english": Recipe(
        "label",
        {"units": 64, "width": 64, "filters": 48, "word_units": 192, "memory_size": 24},
        (
            Stage(62_000_000, 5e-3, _PROSE, 12),
            Stage(18_000_000, 1.2e-3, _MOSTLY_CAPITALS, 4, kept=0.5),
        ),
        ("tweebank_ner/dev.bio", "uner_en_ewt/dev.iob2"),
    ),
    "english_detailed": Recipe(
        "detailed",
        {"units": 96, "width": 96, "filters": 64, "word_units": 256, "memory_size": 32},
        (Stage(58_000_000, 4.5e-3, _MORE_CAPITALS, 12),),
    ),
}
