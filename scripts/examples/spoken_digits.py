"""Recognises spoken digits from log-mel frames with a masked bidirectional GRU."""

import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from fitting import fit, options
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from gru_tagger import RecurrentEncoder

DATA_FILE = "spoken_digits.tar.xz"
SAMPLE_RATE = 8000
FRAME, HOP = 256, 128  # samples
BANDS = 32
MOST_FRAMES = 64  # about a second; a longer recording loses its end
TEST_TAKES, DEV_TAKES = range(5), range(5, 7)


def read_recordings(path: Path) -> Iterator[tuple[np.ndarray, int, int]]:
    """The samples, digit and take of each file, which is named like `7_theo_12.wav`."""
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(".wav") and (file := archive.extractfile(member)):
                digit, _, take = Path(member.name).stem.split("_")
                yield tf.audio.decode_wav(file.read()).audio.numpy()[:, 0], int(digit), int(take)


def log_mel(recordings: Sequence[np.ndarray]) -> np.ndarray:
    """`[recordings, MOST_FRAMES, BANDS]`, each at mean 0 and variance 1, then padded with zeros."""
    samples = keras.utils.pad_sequences(
        recordings, FRAME + (MOST_FRAMES - 1) * HOP, "float32", padding="post", truncating="post"
    )
    power = np.abs(tf.signal.stft(samples, FRAME, HOP)) ** 2
    filters = tf.signal.linear_to_mel_weight_matrix(BANDS, power.shape[-1], SAMPLE_RATE, 60, 3900)
    frames = np.log(power @ filters.numpy() + 1e-6)
    lengths = np.array([len(recording) for recording in recordings])
    real = (np.arange(MOST_FRAMES) * HOP < lengths[:, None])[..., None]
    mean = frames.mean(axis=(1, 2), keepdims=True, where=real)
    spread = frames.std(axis=(1, 2), keepdims=True, where=real)
    return np.where(real, (frames - mean) / spread, 0).astype("float32")


def train(frames: np.ndarray, digits: np.ndarray, steps: int, units: int = 64) -> keras.Model:
    """The mask keeps the padding out of the GRU's state and out of the mean over time."""
    model = keras.Sequential(
        [
            keras.Input([None, BANDS]),
            keras.layers.Masking(),
            keras.layers.GaussianNoise(0.3),
            RecurrentEncoder(units),
            keras.layers.GlobalAveragePooling1D(),
            keras.layers.Dropout(0.2),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )
    batches = tf.data.Dataset.from_tensor_slices((frames, digits)).shuffle(len(frames))
    fit(model, batches.batch(32, drop_remainder=True), "sparse_categorical_crossentropy", steps)
    return model


def band_statistics(frames: np.ndarray) -> np.ndarray:
    """Each band's mean and spread over time: all that the baseline sees."""
    real = frames.any(axis=-1, keepdims=True)
    return np.hstack([frames.mean(axis=1, where=real), frames.std(axis=1, where=real)])


def train_baseline(frames: np.ndarray, digits: np.ndarray) -> Pipeline:
    baseline = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return baseline.fit(band_statistics(frames), digits)


def main() -> None:
    arguments = options(__doc__, DATA_FILE, steps=1000).parse_args()
    keras.utils.set_random_seed(0)

    rows = read_recordings(arguments.data / DATA_FILE)
    recordings, spoken, takes = zip(*rows, strict=True)
    frames, digits = log_mel(recordings), np.array(spoken)
    dev, test = np.isin(takes, DEV_TAKES), np.isin(takes, TEST_TAKES)
    known = frames[~dev & ~test], digits[~dev & ~test]
    guesses = {
        "GRU": train(*known, arguments.steps).predict(frames, len(frames), verbose=0).argmax(-1),
        "logistic regression": train_baseline(*known).predict(band_statistics(frames)),
    }
    for split, chosen in {"dev": dev, "test": test}.items():
        for method, guessed in guesses.items():
            right = np.mean(guessed[chosen] == digits[chosen])
            print(f"{split:5}{method:20}{right:6.1%} of {chosen.sum()} recordings")


if __name__ == "__main__":
    main()
