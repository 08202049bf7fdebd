"""Each example learns a made-up task, and is scored on data that it has not seen."""

import lzma
from itertools import product

import forecast
import keras
import numpy as np
import pronounce
import pytest
import spoken_digits

pytestmark = pytest.mark.slow


@pytest.fixture
def random():
    keras.utils.set_random_seed(0)
    return np.random.default_rng(0)


def test_the_forecaster_learns_a_cycle_that_is_not_daily(random, tmp_path):
    table = np.sin(np.arange(1200)[:, None] / 6 + [0, 2]) + random.normal(0, 0.1, (1200, 2))
    table = table.astype("float32")
    model = forecast.train(*forecast.windows(table, 0, 1000), steps=600, units=16)
    past, future = forecast.windows(table, 1000, 1200)
    assert future[0].tolist() == table[1000:1024, 0].tolist()
    errors = {k: np.mean((v - future) ** 2) for k, v in forecast.forecasts(model, past).items()}
    assert errors["GRU"] < min(errors["last value"], errors["last day"]) / 4

    forecast.plot(model, table, ["a", "b"], tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_pronouncer_learns_a_digraph_and_a_letter_of_two_sounds(random):
    sounds = {"a": ["AE"], "s": ["S"], "sh": ["SH"], "x": ["K", "S"], "o": ["OW"]}
    spellings = [parts for length in (2, 3) for parts in product(sounds, repeat=length)]
    lexicon = {"".join(s): {tuple(p for part in s for p in sounds[part])} for s in spellings}
    words = random.permutation(list(lexicon)).tolist()
    known, held_out = {word: lexicon[word] for word in words[30:]}, words[:30]
    guesses = pronounce.Pronouncer(known, steps=400, units=16).pronounce(held_out)
    baseline = pronounce.accuracy(lexicon, held_out, pronounce.letter_by_letter(known, held_out))
    assert pronounce.accuracy(lexicon, held_out, guesses) > 0.8 > baseline


def test_variants_stay_with_their_word_and_lose_their_stress(tmp_path):
    path = tmp_path / "lexicon.xz"
    path.write_bytes(lzma.compress(b"zed Z EH1 D # letter\nzed(2) Z IY1\nzed(3) Z IY0\n"))
    assert pronounce.read_lexicon(path) == {"zed": {("Z", "EH", "D"), ("Z", "IY")}}


def test_the_acoustic_model_tells_rising_tones_from_falling_whatever_the_padding(random):
    def glide(rising):
        pitch = np.linspace(*random.uniform([400, 2000], [900, 3000]), random.integers(1000, 3000))
        phase = 2 * np.pi * np.cumsum(pitch if rising else pitch[::-1]) / spoken_digits.SAMPLE_RATE
        return np.sin(phase) + random.normal(0, 0.05, len(phase))

    classes = np.arange(96) % 2
    frames = spoken_digits.log_mel([glide(rising) for rising in classes])
    model = spoken_digits.train(frames[:64], classes[:64], steps=300, units=8)
    probabilities = model(frames[64:]).numpy()
    assert np.mean(probabilities.argmax(-1) == classes[64:]) > 0.9
    np.testing.assert_allclose(model(frames[64:, :24]), probabilities, atol=1e-5)
