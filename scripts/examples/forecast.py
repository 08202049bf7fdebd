"""Forecasts the next 24 hours of each column of ETTh1 from its last two weeks."""

import lzma
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from fitting import fit, options
from matplotlib.figure import Figure

from gru_tagger import RecurrentEncoder

DATA_FILE = "ETTh1.csv.xz"
DAY = 24
PAST_DAYS = 14
PAST = PAST_DAYS * DAY


def read_table(path: Path) -> tuple[list[str], np.ndarray]:
    """The columns' names, and their values as `[hours, columns]`."""
    with lzma.open(path, "rt") as file:
        names = file.readline().strip().split(",")[1:]
        return names, np.loadtxt(file, "float32", delimiter=",", usecols=range(1, len(names) + 1))


def windows(table: np.ndarray, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """Every day that lies in `start:stop`, and the past before it. Columns take turns."""
    hours = table[max(start - PAST, 0) : stop]
    rows = np.lib.stride_tricks.sliding_window_view(hours, PAST + DAY, axis=0)
    past, future = np.split(rows.reshape(-1, PAST + DAY), [PAST], axis=1)
    return past, future


def train(past: np.ndarray, future: np.ndarray, steps: int, units: int = 64) -> keras.Model:
    """One network for all columns. It reads a day a step, relative to the last day's mean."""
    hours = keras.Input([PAST])
    level = keras.ops.mean(hours[:, -DAY:], axis=1, keepdims=True)
    days = keras.layers.Reshape([PAST_DAYS, DAY])(hours - level)
    _, state = RecurrentEncoder(units, bidirectional=False, return_state=True)(days)
    model = keras.Model(hours, keras.layers.Dense(DAY)(keras.layers.Dropout(0.1)(state)) + level)
    batches = tf.data.Dataset.from_tensor_slices((past, future)).shuffle(len(past))
    fit(model, batches.batch(256, drop_remainder=True), "mae", steps)
    return model


def forecasts(model: keras.Model, past: np.ndarray) -> dict[str, np.ndarray]:
    """The network's forecast and the two baselines'."""
    return {
        "GRU": model.predict(past, batch_size=4096, verbose=0),
        "last value": past[:, -1:].repeat(DAY, axis=1),
        "last day": past[:, -DAY:],
    }


def plot(model: keras.Model, table: np.ndarray, names: list[str], path: Path) -> None:
    """Each column's forecast for the table's last day."""
    past, future = windows(table, len(table) - DAY, len(table))
    predicted = forecasts(model, past)
    figure = Figure(figsize=(9, 7), layout="constrained")
    cells = figure.subplots(-(-(len(names) + 1) // 2), 2).ravel()
    for column, (name, axes) in enumerate(zip(names, cells, strict=False)):
        observed = [*past[column, -2 * DAY :], *future[column]]
        axes.plot(range(-2 * DAY, DAY), observed, color="black", linewidth=1, label="observed")
        for (method, values), style in zip(predicted.items(), ("-", ":", "--"), strict=True):
            axes.plot(values[column], style, label=method)
        axes.set_title(name, loc="left", fontsize="medium")
    for unused in cells[len(names) :]:
        unused.axis("off")
    cells[-1].legend(*cells[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.supxlabel("hours from the start of the forecast")
    figure.supylabel("standard deviations from the training mean")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = options(__doc__, DATA_FILE, steps=1500)
    parser.add_argument("--plot", type=Path, default=Path("forecast.png"))
    arguments = parser.parse_args()
    keras.utils.set_random_seed(0)

    names, table = read_table(arguments.data / DATA_FILE)
    dev_start, test_start = len(table) * 6 // 10, len(table) * 8 // 10
    table = (table - table[:dev_start].mean(axis=0)) / table[:dev_start].std(axis=0)
    model = train(*windows(table, 0, dev_start), arguments.steps)
    for split, hours in {"dev": (dev_start, test_start), "test": (test_start, len(table))}.items():
        past, future = windows(table, *hours)
        for method, predicted in forecasts(model, past).items():
            error = predicted - future
            print(f"{split:5}{method:11} MSE {np.mean(error**2):.3f}  MAE {abs(error).mean():.3f}")
    plot(model, table, names, arguments.plot)


if __name__ == "__main__":
    main()
