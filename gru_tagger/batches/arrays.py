"""Index arithmetic in NumPy."""

import numpy as np


def changes(values: np.ndarray) -> np.ndarray:
    """Where a value differs from the one before it; true at the start."""
    return np.diff(values, prepend=values[:1] - 1) != 0


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `start, ..., start + length - 1`, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
