"""Plots the update and reset gates of a model's first layer over a sentence."""

import argparse
from pathlib import Path

import numpy as np
import tensorflow as tf
from matplotlib.figure import Figure

import gru_tagger
from gru_tagger.model.fused import FusedEncoder, gru_step
from gru_tagger.tagger.streaming import row_of, split_tokens
from gru_tagger.tokens import token_offsets

SENTENCE = "In 1843 Ada Lovelace sent her notes on the engine to Charles Babbage in London."


def forward_gates(tagger: gru_tagger.Tagger, text: str) -> tuple[np.ndarray, np.ndarray]:
    """The first layer's update and reset gates on its way forward, each `[tokens, units]`."""
    encoder = tagger.model.get_layer("encoder_0")
    if not isinstance(encoder, FusedEncoder):
        raise gru_tagger.InputError("this script plots only a GRU of the default kind")
    row = row_of(tagger.pipeline, tf.constant(split_tokens(text)), tf.constant(True))
    inputs = tagger.pipeline.embedding(row)
    states = encoder([inputs, row])[0, :, : encoder.units]
    previous = tf.pad(states[:-1], [[1, 0], [0, 0]])
    reset, update, _, _ = gru_step(inputs[0], previous, encoder.direction_weights()[0])
    return update.numpy(), reset.numpy()


def plot(tagger: gru_tagger.Tagger, text: str, path: Path) -> None:
    """A row a unit, sorted by its mean, with each token's mean over the units above."""
    offsets = token_offsets(text)
    titles = "update gate z: 1 keeps the old state", "reset gate r: 0 hides it from the candidate"
    figure = Figure(figsize=(9, 6), layout="constrained")
    panels = figure.subplots(2, sharex=True)
    for axes, gate, title in zip(panels, forward_gates(tagger, text), titles, strict=True):
        by_unit = gate.T[np.argsort(-gate.mean(axis=0))]
        image = axes.imshow(by_unit, aspect="auto", interpolation="nearest", vmin=0, vmax=1)
        axes.set(ylabel="units", yticks=[])
        axes.set_title(title, loc="left")
        means = axes.secondary_xaxis("top")
        means.set_xticks(range(len(gate)), [f"{mean:.2f}" for mean in gate.mean(axis=1)])
        means.tick_params(length=0, labelsize="small")
    figure.colorbar(image, ax=panels)

    words = [text[start:end] for start, end in offsets]
    panels[-1].set_xticks(range(len(words)), words, rotation=40, ha="right", rotation_mode="anchor")
    (entities,) = tagger.predict([text])
    for label, (start, _) in zip(panels[-1].get_xticklabels(), offsets, strict=True):
        if any(entity.start <= start < entity.end for entity in entities):
            label.set_fontweight("bold")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="a model folder; by default the bundled one")
    parser.add_argument("--text", default=SENTENCE)
    parser.add_argument("--out", type=Path, default=Path("gru_gates.png"))
    arguments = parser.parse_args()
    plot(gru_tagger.load(arguments.model), arguments.text, arguments.out)


if __name__ == "__main__":
    main()
