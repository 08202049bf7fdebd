"""How far F1 would move on another sample of the same kind of text.

Mistakes cluster, as a name recurs through a document, so whole documents are resampled where
there are enough of them. Units with equal counts are drawn together, which keeps the cost
nearly independent of the corpus's size.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gru_tagger.documents import Document
from gru_tagger.evaluation.scores import verdicts
from gru_tagger.evaluation.snapping import Predictions

CONFIDENCE = 0.95
_RESAMPLES = 2_000
_PERMUTATIONS = 10_000
_FEWEST_UNITS = 20
_SEED = 0

Tallies = NDArray[np.int64]
"""[..., 2]: entities right, and entities in gold and prediction together."""


class Interval(NamedTuple):
    """A 95% percentile bootstrap interval."""

    low: float
    high: float


class Units:
    """The gold cut into the pieces that are resampled.

    Attributes:
        name: "documents", or where those are too few "sentences", or failing that "entities".
    """

    def __init__(self, gold: Sequence[Document]) -> None:
        self._gold = gold
        self._offsets = np.cumsum([0] + [len(document.text) + 1 for document in gold]).tolist()
        self._gold_starts = self._place([e.start for e in d.entities] for d in gold)
        for name, cuts_of in _CUTS.items():
            self.name, self._cuts = name, self._place(map(cuts_of, gold))
            if np.count_nonzero(self._count(self._gold_starts)) >= _FEWEST_UNITS:
                break

    def tally(self, snapped: Predictions) -> Tallies:
        """One system's counts in each unit."""
        starts = self._place([entity.start for entity in entities] for entities in snapped)
        right = np.array(verdicts(self._gold, snapped), dtype=np.bool_)
        both_sides = self._count(starts) + self._count(self._gold_starts)
        return np.column_stack([self._count(starts[right]), both_sides])

    def _place(self, positions: Iterable[Iterable[int]]) -> NDArray[np.int64]:
        """Positions in each document as positions in the whole corpus."""
        pairs = zip(self._offsets, positions, strict=False)
        return np.array([offset + at for offset, local in pairs for at in local], dtype=np.int64)

    def _count(self, positions: NDArray[np.int64]) -> NDArray[np.int64]:
        unit = np.searchsorted(self._cuts[:-1], positions, side="right")
        return np.bincount(unit, minlength=max(len(self._cuts), 1))


def _sentence_ends(document: Document) -> list[int]:
    if document.tokens:
        ends = [document.tokens[first][0] for first in document.sentence_starts[1:]]
    else:
        ends = [match.end() for match in re.finditer(r"\n+", document.text)]
    return [*ends, len(document.text)]


_CUTS: dict[str, Callable[[Document], list[int]]] = {
    "documents": lambda document: [len(document.text)],
    "sentences": _sentence_ends,
    "entities": lambda document: [entity.end for entity in document.entities],
}


def f1_interval(tallies: Tallies) -> Interval:
    """The interval of one system's F1."""
    return _percentiles(_f1(_bootstrap(tallies)))


def difference_interval(first: Tallies, second: Tallies) -> Interval:
    """The interval of the first system's F1 minus the second's, on the same resamples."""
    totals = _bootstrap(np.hstack([first, second]))
    return _percentiles(_f1(totals[:, :2]) - _f1(totals[:, 2:]))


def paired_p_value(first: Tallies, second: Tallies) -> float:
    """Two-sided approximate randomization: swaps the systems' outputs on random units."""
    first_total, second_total = first.sum(axis=0), second.sum(axis=0)
    differences, repeats = np.unique(first - second, axis=0, return_counts=True)
    random = np.random.default_rng(_SEED)
    swapped = random.binomial(repeats, 0.5, size=(_PERMUTATIONS, len(repeats))) @ differences
    gaps = np.abs(_f1(first_total - swapped) - _f1(second_total + swapped))
    observed = abs(_f1(first_total) - _f1(second_total))
    return float(np.count_nonzero(gaps >= observed - 1e-12) + 1) / (_PERMUTATIONS + 1)


def _bootstrap(tallies: Tallies) -> Tallies:
    distinct, repeats = np.unique(tallies, axis=0, return_counts=True)
    random = np.random.default_rng(_SEED)
    return random.multinomial(len(tallies), repeats / len(tallies), size=_RESAMPLES) @ distinct


def _f1(totals: Tallies) -> NDArray[np.float64]:
    return 2 * totals[..., 0] / np.maximum(totals[..., 1], 1)


def _percentiles(samples: NDArray[np.float64]) -> Interval:
    tail = (1 - CONFIDENCE) / 2
    return Interval(*np.quantile(samples, [tail, 1 - tail]).tolist())
