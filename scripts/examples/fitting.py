"""The options and the training that all three examples share."""

from argparse import ArgumentParser
from pathlib import Path

import keras
import tensorflow as tf


def options(description: str, data_file: str, steps: int) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=f"the folder that holds {data_file}")
    parser.add_argument("--steps", type=int, default=steps, help="batches to train on")
    return parser


def fit(
    model: keras.Model, batches: tf.data.Dataset, loss: keras.losses.Loss | str, steps: int
) -> None:
    """Trains for so many batches with Muon, on a warm-up and a cosine.

    XLA compiles once for each shape of batch, so give it few.
    """
    warm_up = steps // 20
    rate = keras.optimizers.schedules.CosineDecay(
        3e-4, steps - warm_up, alpha=0.01, warmup_target=8e-3, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.Muon(
        rate, weight_decay=0.1, momentum=0.9, ns_steps=4, global_clipnorm=5.0
    )
    model.compile(optimizer, loss, jit_compile=True)
    reports = 5
    model.fit(
        batches.repeat(), epochs=reports, steps_per_epoch=steps // reports, shuffle=False, verbose=2
    )
