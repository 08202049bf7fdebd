from itertools import product

import numpy as np
import pytest
import tensorflow as tf

from gru_tagger.model import lattice
from gru_tagger.model.scorer import UNKNOWN_TAG, SequenceLoss, TagScorer

NAMES = ["O", *(part + label for part in "BIES" for label in "xy")]
STEPS, LANES = 4, 12


def is_legal(path):
    inside = None
    for name in (NAMES[tag] for tag in path):
        if (name[1] if name[0] in "IE" else None) != inside:
            return False
        inside = name[1] if name[0] in "BI" else None
    return inside is None


PATHS = np.array([path for path in product(range(len(NAMES)), repeat=STEPS) if is_legal(path)])


def scored(raw, window=None):
    """Raw logits of [steps, lanes, tags] after the scorer's rules."""
    scorer = TagScorer(["x", "y"])
    scorer.build(raw.shape)
    scorer.kernel.assign(np.eye(len(NAMES)))
    window = np.ones(raw.shape[:2], "int32") if window is None else window
    return scorer(raw, window[None])


@pytest.fixture
def raw():
    return np.random.default_rng(0).normal(0, 2, (STEPS, LANES, len(NAMES))).astype("float32")


def path_probabilities(raw, lane):
    weights = np.exp(raw[np.arange(STEPS), lane, PATHS].sum(axis=1, dtype="float64"))
    return weights / weights.sum()


def test_best_path_and_span_probabilities_equal_brute_force(raw):
    weights = lattice.tag_weights(scored(raw)[0])
    tags = lattice.best_tags(weights)
    shares = lattice.span_shares(lattice.marginals(weights)[0], tags).numpy()
    long_spans = 0
    for lane in range(LANES):
        probabilities = path_probabilities(raw, lane)
        best = PATHS[probabilities.argmax()]
        assert tags[:, lane].numpy().tolist() == best.tolist()
        firsts, lasts = ([i for i, t in enumerate(best) if NAMES[t][0] in p] for p in ("BS", "ES"))
        for first, last in zip(firsts, lasts, strict=True):
            span = slice(first, last + 1)
            expected = probabilities[(PATHS[:, span] == best[span]).all(axis=1)].sum()
            assert np.exp(shares[span, lane].sum()) == pytest.approx(expected, rel=1e-4)
            long_spans += last > first
    assert long_spans > 3


@pytest.mark.parametrize("scale", [0, 1, 300])
def test_no_logits_give_an_illegal_sequence_or_cross_a_window(scale):
    raw = np.random.default_rng(1).normal(0, scale, (30, 40, len(NAMES))).astype("float32")
    window = np.repeat([1, 2, 0], [11, 14, 5])[:, None].repeat(40, axis=1).astype("int32")
    weights = lattice.tag_weights(scored(raw, window)[0])
    for path in lattice.best_tags(weights).numpy().T:
        assert is_legal(path[:11]) and is_legal(path[11:25]) and not path[25:].any()
    assert np.isfinite(lattice.marginals(weights)[0]).all()


def test_loss_and_its_gradient_equal_brute_force(raw):
    targets = PATHS[np.random.default_rng(2).integers(len(PATHS), size=LANES)].T.copy()
    targets[1:3, :4] = UNKNOWN_TAG
    logits = tf.constant(raw)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(logits)
        loss = SequenceLoss()(targets[None], scored(logits))
        totals = tf.einsum("slt,pst->lp", logits, tf.one_hot(PATHS, len(NAMES)))
        agrees = ((targets.T[:, None] == PATHS) | (targets.T[:, None] == UNKNOWN_TAG)).all(axis=2)
        by_lane = tf.reduce_logsumexp(totals, 1) - tf.reduce_logsumexp(
            tf.where(agrees, totals, -1e9), 1
        )
        expected = tf.reduce_sum(by_lane) / (targets != UNKNOWN_TAG).sum()
    assert loss.numpy() == pytest.approx(expected.numpy(), rel=1e-4)
    np.testing.assert_allclose(*(tape.gradient(x, logits) for x in (loss, expected)), atol=1e-5)
