import sys
from pathlib import Path

import keras
import pytest

from gru_tagger import Tagger

SCRIPTS = Path(__file__).parents[2] / "scripts"
sys.path += [str(SCRIPTS / "examples"), str(SCRIPTS / "gru")]


@pytest.fixture(scope="session")
def trained_variant(harbour):
    """Fits a tiny network with some settings to the example corpus."""

    def train(**settings):
        tagger = Tagger.build(harbour, seed=0, units=24, width=32, dropout=0.0, **settings)
        tagger.model.compile(keras.optimizers.Adam(0.01, beta_2=0.9))
        tagger.model.fit(tagger.dataset(harbour), epochs=6, shuffle=False, verbose=0)
        return tagger

    return train


@pytest.fixture(scope="session")
def forward_lstm(trained_variant):
    return trained_variant(cell="lstm", bidirectional=False, learned_initial_state=True)


@pytest.fixture(scope="session")
def reset_before(trained_variant):
    return trained_variant(reset_after=False, learned_initial_state=True, layers=1)
