"""The tables that give a word a vector."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gru_tagger.model.ops import dense_gather
from gru_tagger.vectors import LEVEL_STEP, Vectors

_LEARNED_SIZE = 48


@keras.saving.register_keras_serializable("gru_tagger")
class WordTable(keras.layers.Layer):
    """A row a word, with row 0 for all others: either learned, or frozen at four bits a number.

    The words themselves are a weight too, one a line in UTF-8, so a saved model is complete.

    Args:
        step: How far apart a frozen table's sixteen levels are; None for a learned table.
    """

    def __init__(
        self, rows: int, size: int, word_bytes: int, step: float | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.rows, self.size, self.word_bytes, self.step = rows, size, word_bytes, step
        fixed = {"dtype": "uint8", "initializer": "zeros", "trainable": False}
        self.spellings = self.add_weight(shape=[word_bytes], name="spellings", **fixed)
        if step is None:
            self.table = self.add_weight(shape=[rows, size], name="table", initializer="zeros")
        else:
            self.table = self.add_weight(shape=[rows, size // 2], name="table", **fixed)
        self.built = True

    @classmethod
    def learned(cls, words: list[bytes]) -> "WordTable":
        """An untrained table for these words."""
        return cls._of(words, _LEARNED_SIZE, None, "learned")

    @classmethod
    def frozen(cls, vectors: Vectors) -> "WordTable":
        layer = cls._of(vectors.words, 2 * vectors.codes.shape[1], LEVEL_STEP, "vectors")
        layer.table.assign(np.pad(vectors.codes, [(1, 0), (0, 0)]))
        return layer

    @classmethod
    def _of(cls, words: list[bytes], size: int, step: float | None, name: str) -> "WordTable":
        spellings = np.frombuffer(b"\n".join([*words, b""]), np.uint8)
        layer = cls(len(words) + 1, size, len(spellings), step, name=name)
        layer.spellings.assign(spellings)
        return layer

    @property
    def words(self) -> list[bytes]:
        """The words of rows 1 and up."""
        return self.spellings.numpy().tobytes().split(b"\n")[:-1]

    def call(self, rows: tf.Tensor) -> tf.Tensor:
        if self.step is None:
            return dense_gather(self.table, rows)
        known = tf.cast(rows > 0, tf.float32)[:, None]
        pairs = tf.cast(tf.gather(self.table.value, rows), tf.float32)
        high = tf.floor(pairs * (1 / 16))
        levels = tf.concat([high, pairs - 16 * high], axis=-1)
        return tf.cast((levels - 7.5) * (self.step * known), self.compute_dtype)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return (*input_shape, self.size)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "rows": self.rows,
            "size": self.size,
            "word_bytes": self.word_bytes,
            "step": self.step,
        }
