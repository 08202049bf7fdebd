from itertools import product

import numpy as np
import pytest

from gru_tagger.evaluation.resampling import (
    Units,
    difference_interval,
    f1_interval,
    paired_p_value,
)


def f1(tallies):
    right, both_sides = tallies.sum(axis=0)
    return 2 * right / both_sides


def tallies(random, sizes, accuracy):
    return np.column_stack([random.binomial(sizes, accuracy), 2 * sizes])


def test_the_interval_is_that_of_a_plain_bootstrap():
    random = np.random.default_rng(1)
    units = tallies(random, random.integers(0, 6, 200), 0.8)
    plain = [f1(units[random.integers(0, 200, 200)]) for _ in range(3000)]
    assert f1_interval(units) == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.004)
    assert f1_interval(units) == f1_interval(units)


def test_the_p_value_is_that_of_trying_every_swap():
    random = np.random.default_rng(2)
    sizes = random.integers(1, 8, 10)
    first, second = tallies(random, sizes, 0.8), tallies(random, sizes, 0.65)
    swaps = np.array(list(product([False, True], repeat=10)))[..., None]
    gaps = [abs(f1(np.where(s, first, second)) - f1(np.where(s, second, first))) for s in swaps]
    exact = np.mean(np.array(gaps) >= abs(f1(first) - f1(second)) - 1e-12)
    assert 0.02 < exact < 0.98
    assert paired_p_value(first, second) == pytest.approx(exact, abs=0.015)


def test_a_system_does_not_differ_from_itself():
    units = tallies(np.random.default_rng(3), np.full(50, 4), 0.7)
    assert paired_p_value(units, units) == 1
    assert difference_interval(units, units) == (0, 0)


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["[a X] [b X]\n[c X] [d X]"] * 20, "documents"),
        (["[a X] [b X]\n" * 10 + "[c X] [d X]"] * 2, "sentences"),
        (["[a X] " * 30], "entities"),
    ],
)
def test_the_largest_unit_that_is_plentiful_is_resampled(marked, texts, name):
    gold = [marked(text) for text in texts]
    units = Units(gold)
    size = {"documents": 4, "sentences": 2, "entities": 1}[name]
    assert units.name == name
    assert (units.tally([document.entities for document in gold]) == [size, 2 * size]).all()
