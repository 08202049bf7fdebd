"""From a word's bytes, shape and table rows to one vector a token."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gru_tagger.model.ops import affine, to_lanes
from gru_tagger.vectors import LEVEL_STEP
from gru_tagger.words import LINE_START

_BYTE_SIZE = 16
_FILTER_BYTES = 3
_FILTERS = 96
_SHAPE_BITS = LINE_START.bit_length()
_SHAPE_SIZE = 16
_LEARNED_SIZE = 48


@keras.saving.register_keras_serializable("gru_tagger")
class WordTable(keras.layers.Layer):
    """A row a word, with row 0 for all others: either learned, or frozen at four bits a number.

    The words themselves are a weight too, one a line in UTF-8, so a saved model is complete.
    """

    def __init__(
        self, rows: int, size: int, word_bytes: int, frozen: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.rows, self.size, self.word_bytes, self.frozen = rows, size, word_bytes, frozen

    def build(self, input_shape: tuple) -> None:
        fixed = {"dtype": "uint8", "initializer": "zeros", "trainable": False}
        self.spellings = self.add_weight(shape=[self.word_bytes], name="spellings", **fixed)
        if self.frozen:
            self.table = self.add_weight(shape=[self.rows, self.size // 2], name="table", **fixed)
        else:
            self.table = self.add_weight(
                shape=[self.rows, self.size], name="table", initializer="zeros"
            )

    def call(self, rows: tf.Tensor) -> tf.Tensor:
        if not self.frozen:
            return _dense_gather(self.table, rows)
        pairs = tf.cast(tf.gather(self.table.value, rows), tf.float32)
        high = tf.floor(pairs * (1 / 16))
        levels = tf.concat([high, pairs - 16 * high], axis=-1)
        return (levels - 7.5) * (LEVEL_STEP * tf.cast(rows > 0, tf.float32)[..., None])

    @property
    def words(self) -> list[bytes]:
        """The words of rows 1 and up."""
        return self.spellings.numpy().tobytes().split(b"\n")[:-1]

    @staticmethod
    def spell(words: list[bytes]) -> np.ndarray:
        """The value of `spellings` for these words."""
        return np.frombuffer(b"\n".join([*words, b""]), np.uint8)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return (*input_shape, self.size)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "rows": self.rows,
            "size": self.size,
            "word_bytes": self.word_bytes,
            "frozen": self.frozen,
        }


def learned_table(words: list[bytes]) -> WordTable:
    """An untrained table for these words."""
    return _table(words, _LEARNED_SIZE, frozen=False, name="learned")


def frozen_table(words: list[bytes], codes: np.ndarray) -> WordTable:
    """A table of word vectors, given as `Vectors.codes`."""
    layer = _table(words, 2 * codes.shape[1], frozen=True, name="vectors")
    layer.table.assign(np.pad(codes, [(1, 0), (0, 0)]))
    return layer


def _table(words: list[bytes], size: int, frozen: bool, name: str) -> WordTable:
    spellings = WordTable.spell(words)
    layer = WordTable(len(words) + 1, size, len(spellings), frozen, name=name)
    layer.build((None, None))
    layer.spellings.assign(spellings)
    return layer


@keras.saving.register_keras_serializable("gru_tagger")
class TokenEmbedding(keras.layers.Layer):
    """Embeds each distinct word of a block once, then lays the words out as `[steps, lanes]`.

    Call arguments:
        spelling: `[blocks, words, bytes]`, read by a convolution and a maximum.
        shape: `[blocks, words]`.
        looked_up: `[blocks, words, features]` from the word tables.
        word: `[blocks, steps, rows]`.
    """

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width

    def build(self, looked_up_shape: tuple) -> None:
        def weight(name: str, *shape: int, initializer: Any = "glorot_uniform") -> keras.Variable:
            return self.add_weight(shape=shape, initializer=initializer, name=name)

        normal = keras.initializers.RandomNormal
        features = _FILTERS + _SHAPE_SIZE + looked_up_shape[-1]
        self.bytes = weight("bytes", 256, _BYTE_SIZE, initializer=normal(stddev=0.5))
        self.filters = weight("filters", _FILTER_BYTES * _BYTE_SIZE, _FILTERS)
        self.shapes = weight("shapes", _SHAPE_BITS, _SHAPE_SIZE, initializer=normal(stddev=1.0))
        self.kernel = weight("kernel", features, self.width)
        self.bias = weight("bias", self.width, initializer="zeros")

    def call(
        self,
        looked_up: tf.Tensor,
        spelling: tf.Tensor,
        shape: tf.Tensor,
        word: tf.Tensor,
    ) -> tf.Tensor:
        # [bytes, blocks, words]: a maximum over the first axis is the fastest.
        embedded = _dense_gather(self.bytes, tf.transpose(spelling, [2, 0, 1]))
        places = spelling.shape[-1] - _FILTER_BYTES + 1
        runs = tf.concat([embedded[i : i + places] for i in range(_FILTER_BYTES)], axis=-1)
        spelled = tf.reduce_max(affine(runs, self.filters), axis=0)
        bits = (np.arange(2**_SHAPE_BITS)[:, None] >> np.arange(_SHAPE_BITS)) & 1
        shapes = tf.matmul(bits.astype(np.float32), self.shapes)
        features = tf.concat([spelled, _dense_gather(shapes, shape), looked_up], axis=-1)
        words = tf.reshape(affine(features, self.kernel, self.bias), [-1, self.width])
        return _dense_gather(words, to_lanes(word, tf.shape(shape)[1]))

    def compute_output_shape(self, looked_up_shape: tuple) -> tuple:
        return (None, None, self.width)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width}


def _dense_gather(table: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """`table[rows]` with a dense gradient: optimizers sort a sparse one, which costs more."""

    @tf.custom_gradient
    def with_dense_gradient(table: tf.Tensor) -> tuple[tf.Tensor, Any]:
        return table, tf.convert_to_tensor

    return tf.gather(with_dense_gradient(tf.convert_to_tensor(table)), rows)
