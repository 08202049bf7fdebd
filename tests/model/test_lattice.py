from itertools import product

import numpy as np
import pytest
import tensorflow as tf

from gru_tagger.model.lattice import Lattice
from gru_tagger.model.tagset import TagSet

TAGSET = TagSet(["x", "y"])
NAMES = TAGSET.names


def is_legal(path):
    inside = None
    for name in (NAMES[tag] for tag in path):
        if (name[2] if name[0] in "IE" else None) != inside:
            return False
        inside = name[2] if name[0] in "BI" else None
    return inside is None


PATHS = {
    n: np.array([p for p in product(range(len(NAMES)), repeat=n) if is_legal(p)])
    for n in range(1, 5)
}


def windows_of(values, lengths):
    return np.split(np.asarray(values), np.cumsum(lengths)[:-1])


@pytest.mark.parametrize("sure_outside", [0, 0.5])
def test_best_path_and_all_probabilities_equal_brute_force(sure_outside):
    random = np.random.default_rng(0)
    lengths = random.integers(1, 5, 60).astype("int32")
    logits = random.normal(0, 2, (lengths.sum(), len(NAMES))).astype("float32")
    logits[:, 0] += 14 * (random.random(len(logits)) < sure_outside)  # there the scan is cut
    lattice = Lattice(tf.constant(logits), tf.constant(lengths), TAGSET)
    tags = lattice.best_tags()
    results = logits, tags, lattice.marginals(), lattice.span_shares(tags)
    long_spans = 0
    for raw, found, marginals, shares in zip(
        *(windows_of(x, lengths) for x in results), strict=True
    ):
        paths = PATHS[len(raw)]
        probabilities = np.exp(raw[np.arange(len(raw)), paths].sum(axis=1, dtype="float64"))
        probabilities /= probabilities.sum()
        best = paths[probabilities.argmax()]
        assert found.tolist() == best.tolist()
        np.testing.assert_allclose(
            marginals, np.tensordot(probabilities, np.eye(len(NAMES))[paths], 1), atol=1e-4
        )
        firsts, lasts = ([i for i, t in enumerate(best) if NAMES[t][0] in p] for p in ("BS", "ES"))
        for first, last in zip(firsts, lasts, strict=True):
            span = slice(first, last + 1)
            expected = probabilities[(paths[:, span] == best[span]).all(axis=1)].sum()
            assert np.exp(shares[span].sum()) == pytest.approx(expected, rel=1e-3)
            long_spans += last > first
    assert long_spans > 3


@pytest.mark.parametrize("token_classes", [False, True])
@pytest.mark.parametrize("scale", [0, 1, 300])
def test_no_logits_give_an_illegal_sequence_or_cross_a_window(scale, token_classes):
    lengths = np.array([11, 14, 1, 300] * 5, "int32")
    logits = (
        np.random.default_rng(1).normal(0, scale, (lengths.sum(), len(NAMES))).astype("float32")
    )
    lattice = Lattice(tf.constant(logits), tf.constant(lengths), TAGSET, token_classes)
    tags = lattice.best_tags().numpy()
    assert all(map(is_legal, windows_of(tags, lengths)))
    assert np.isfinite(lattice.marginals()).all()
    assert tags.all() or not token_classes
