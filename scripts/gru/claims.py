"""Tests the usual claims about GRUs on CoNLL-2003, and prints a table for each.

Times are CPU times, so pin it to one core:

    taskset -c 0 python scripts/gru/claims.py FOLDER
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from trials import Arm, Figures, Trials

from gru_tagger import Corpus, read_corpus

LEARNING_RATE = 6e-3
SEARCHED_RATES = (1e-2, 2e-2)
FORWARD_UNITS = 186  # as many parameters as 112 units in each of two directions
STREAMED_DOCUMENTS = 40
FORMATS = {
    "parameters": ",.0f",
    "learning_rate": "g",
    "first_epoch_loss": ".3f",
    "loss_jitter": ".3f",
    "largest_loss_rise": ".3f",
    "tagging_speed": ",.0f",
    "encoder_speed": ",.0f",
    "longest_delay": ".0f",
}

RunsByArm = dict[str, list[Figures]]  # each arm's runs


@dataclass(frozen=True)
class Study:
    """The data and budget that all comparisons share. Each run is scored after its last epoch."""

    train: Corpus
    dev: Corpus
    test: Corpus
    epochs: int
    seeds: int

    def cells_and_directions(self) -> Iterator[str]:
        """GRU against LSTM, both by autodiff, and both directions against one."""
        variants: dict[str, dict[str, Any]] = {
            "GRU": {},
            "LSTM": {"cell": "lstm"},
            "forward GRU": {"bidirectional": False, "units": FORWARD_UNITS},
        }
        table: RunsByArm = {}
        for name, settings in variants.items():
            trials = Trials(Arm(self.epochs, LEARNING_RATE, settings), self.train)
            table[name] = [self._scored(name, trials, seed) for seed in range(self.seeds)]
        yield render(table, "parameters", "seconds_per_epoch", "dev_f1", "test_f1")
        streamed = trials.streamed(self.dev[:STREAMED_DOCUMENTS])
        yield render({"forward GRU, last seed": [streamed]}, *streamed)

    def remembering(self) -> Iterator[str]:
        """The first epoch without warm-up, where an unsteady start has most room to show."""
        table: RunsByArm = {}
        for bias in (0.0, 1.0, 3.0):
            name = f"update bias {bias:g}"
            trials = Trials(Arm(1, None, {"remember_bias": bias}, own_gradient=True), self.train)
            table[name] = [self._scored(name, trials, seed) for seed in range(self.seeds)]
        yield render(table, "first_epoch_loss", "loss_jitter", "largest_loss_rise", "dev_f1")

    def transformer(self) -> Iterator[str]:
        """A third of the data for twice the epochs, each side at its better rate on dev."""
        small = self.train[: len(self.train) // 3]
        yield f"{sum(len(document.sentence_starts) for document in small):,} training sentences"
        gru = Arm(2 * self.epochs, None, own_gradient=True)
        table: RunsByArm = {}
        for name, arm in {"GRU": gru, "transformer": replace(gru, transformer=True)}.items():
            tried = {
                rate: Trials(replace(arm, learning_rate=rate), small) for rate in SEARCHED_RATES
            }
            first = {rate: self._scored(f"{name} at {rate}", tried[rate], 0) for rate in tried}
            rate = max(first, key=lambda rate: first[rate]["dev_f1"])
            others = [self._scored(name, tried[rate], seed) for seed in range(1, self.seeds)]
            shared = tried[rate].speeds(self.dev) | {"learning_rate": rate}
            table[name] = [run | shared for run in (first[rate], *others)]
        yield render(table, "parameters", "learning_rate", "dev_f1", "test_f1")
        yield render(table, "seconds_per_epoch", "tagging_speed", "encoder_speed")

    def _scored(self, name: str, trials: Trials, seed: int) -> Figures:
        figures = trials.run(seed) | {"dev_f1": trials.f1(self.dev)}
        print(f"{name}, seed {seed}: dev F1 {figures['dev_f1']:.1f}", file=sys.stderr)
        return figures | {"test_f1": trials.f1(self.test)}


def render(table: RunsByArm, *columns: str) -> str:
    """Markdown with the mean over seeds, and their range where they differ."""

    def cell(runs: list[Figures], column: str) -> str:
        values = [run[column] for run in runs]
        spec = FORMATS.get(column, ".1f")
        mean, low, high = (format(f(values), spec) for f in (np.mean, np.min, np.max))
        return mean if low == high else f"{mean} ({low} to {high})"

    rows = [["", *(column.replace("_", " ") for column in columns)], ["---"] * (1 + len(columns))]
    rows += [[name, *(cell(runs, column) for column in columns)] for name, runs in table.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parts = {
        "cells": Study.cells_and_directions,
        "remembering": Study.remembering,
        "transformer": Study.transformer,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train.txt, dev.txt and test.txt")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--seeds", type=int, default=2)
    arguments = parser.parse_args()
    train, dev, test = (read_corpus(arguments.data / f"{x}.txt") for x in ("train", "dev", "test"))
    study = Study(train, dev, test, arguments.epochs, arguments.seeds)
    for name in [arguments.only] if arguments.only else parts:
        for text in parts[name](study):
            print(text, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
