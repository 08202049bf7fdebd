"""The layout of the network's one input: integers of `[batch, time, columns]`, a row a token.

Zeros are padding. Ids mean something only within their own row of the batch.
"""

from collections.abc import Mapping
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.tokens import SPELLING_BYTES

COLUMNS = (
    "window",  # from 1; the recurrent state starts afresh where it changes
    "passage",  # from 1; document memory reaches as far as it stays the same
    "lower",  # the same for words that differ only in case
    "shape",
    "learned_row",
    "vector_row",
)  # and then the bytes of "spelling"
WORD_COLUMNS = slice(COLUMNS.index("shape"), None)  # all that a token's embedding depends on
WIDTH = len(COLUMNS) + SPELLING_BYTES


def token_input() -> keras.KerasTensor:
    """The `keras.Input` of a tagger's model: a padded batch of tokens from `Tagger.dataset`."""
    return keras.Input([None, WIDTH], dtype="int32", name="tokens")


def join(features: Mapping[str, tf.Tensor], window: Any = 0, passage: Any = 0) -> tf.Tensor:
    """Tokens in this layout, from their features by name, and their window and passage from 0."""
    one = tf.ones_like(features["shape"])
    columns = {
        "window": one + window,
        "passage": one + passage,
        "vector_row": one - one,
        **features,
    }
    numbers = tf.stack([columns[name] for name in COLUMNS], axis=-1)
    return tf.concat([numbers, columns["spelling"]], axis=-1)


def column(tokens: tf.Tensor, name: str) -> tf.Tensor:
    """One of `COLUMNS`, or "spelling"."""
    if name == "spelling":
        return tokens[..., len(COLUMNS) :]
    return tokens[..., COLUMNS.index(name)]


def token_mask(tokens: tf.Tensor) -> tf.Tensor:
    """`[batch, time]`, false in padding. It takes Keras's symbolic tensors too."""
    return keras.ops.greater(column(tokens, "window"), 0)
