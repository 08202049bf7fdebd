"""From a token's bytes, shape and table rows to one vector."""

from dataclasses import asdict
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gru_tagger.model.inputs import WORD_COLUMNS, column, token_mask
from gru_tagger.model.ops import affine, dense_gather, distinct, flatten, has_all_ops, unflatten
from gru_tagger.model.tables import WordTable
from gru_tagger.settings import Windowing
from gru_tagger.tokens import LINE_START, TextRules

_BYTE_SIZE = 16
_FILTER_BYTES = 3
_SHAPE_SIZE = 16


@keras.saving.register_keras_serializable("gru_tagger")
class TokenEmbedding(keras.layers.Layer):
    """Maps tokens of `[batch, time, columns]` to `[batch, time, width]`, and masks the padding.

    It holds all that a model knows of text: its words, and the rules that cut a text into tokens
    and windows. Get one from `gru_tagger.build_embedding`. Each distinct word of a batch is
    embedded once.

    Example:
        tokens = gru_tagger.token_input()
        features = gru_tagger.build_embedding(corpus)(tokens)
    """

    def __init__(
        self,
        learned: WordTable,
        vectors: WordTable | None,
        width: int,
        filters: int,
        word_units: int,
        rules: TextRules,
        windowing: Windowing,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.filters, self.word_units = width, filters, word_units
        self.rules, self.windowing = rules, windowing
        self.learned, self.vectors = learned, vectors
        self.mixer = _WordMixer(
            learned.size + (vectors.size if vectors else 0),
            self,
            dtype=self.dtype_policy,
            name="mixer",
        )
        self.supports_jit = False  # the number of distinct words depends on the data
        self.built = True

    def call(self, tokens: tf.Tensor) -> tf.Tensor:
        words, word = _distinct_words(flatten(tokens))
        frozen = self.vectors and self.vectors(column(words, "vector_row"))
        embedded = self.mixer(words, self.learned(column(words, "learned_row")), frozen)
        embedded *= tf.cast(token_mask(words), embedded.dtype)[:, None]
        return unflatten(dense_gather(embedded, word), tokens)

    def compute_mask(self, tokens: tf.Tensor, previous_mask: Any) -> tf.Tensor:
        return token_mask(tokens)

    def compute_output_spec(self, tokens: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor((*tokens.shape[:2], self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "learned": self.learned.get_config(),
            "vectors": self.vectors and self.vectors.get_config(),
            "width": self.width,
            "filters": self.filters,
            "word_units": self.word_units,
            "rules": asdict(self.rules),
            "windowing": asdict(self.windowing),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TokenEmbedding":
        parts = {
            "learned": WordTable.from_config(config["learned"]),
            "vectors": config["vectors"] and WordTable.from_config(config["vectors"]),
            "rules": TextRules(**config["rules"]),
            "windowing": Windowing(**config["windowing"]),
        }
        return cls(**config | parts)


class _WordMixer(keras.layers.Layer):
    """Reads a word's bytes by a convolution and a maximum, and projects all its features."""

    def __init__(self, looked_up_size: int, owner: TokenEmbedding, **kwargs: Any) -> None:
        super().__init__(**kwargs)

        def weight(name: str, *shape: int, initializer: Any = "glorot_uniform") -> keras.Variable:
            return self.add_weight(shape=shape, initializer=initializer, name=name)

        normal, bits = keras.initializers.RandomNormal, owner.rules.shape_bits
        # A kind of gap that training never shows must change nothing.
        is_common = (np.arange(bits) < LINE_START.bit_length())[:, None]

        def shape_vectors(shape: tuple, dtype: str) -> tf.Tensor:
            return normal(stddev=1.0)(shape, dtype) * is_common

        features = owner.filters + _SHAPE_SIZE + looked_up_size
        self.bytes = weight("bytes", 256, _BYTE_SIZE, initializer=normal(stddev=0.5))
        self.filters = weight("filters", _FILTER_BYTES * _BYTE_SIZE, owner.filters)
        self.shapes = weight("shapes", bits, _SHAPE_SIZE, initializer=shape_vectors)
        self.kernel = weight("kernel", features, owner.word_units or owner.width)
        self.bias = weight("bias", owner.word_units or owner.width, initializer="zeros")
        self.top_kernel = owner.word_units and weight("top_kernel", owner.word_units, owner.width)
        self._has_hidden_layer = owner.word_units > 0
        self._bits = (np.arange(2**bits)[:, None] >> np.arange(bits)) & 1
        self.built = True

    def call(self, words: tf.Tensor, learned: tf.Tensor, frozen: tf.Tensor | None) -> tf.Tensor:
        spelling = column(words, "spelling")
        places = spelling.shape[-1] - _FILTER_BYTES + 1
        runs = np.arange(places)[:, None] + np.arange(_FILTER_BYTES)
        # [places, words, bytes of a run]: a maximum over the first axis is the fastest.
        runs = tf.transpose(tf.gather(tf.transpose(spelling), runs), [0, 2, 1])
        embedded = tf.reshape(dense_gather(self.bytes, runs), [-1, self.filters.shape[0]])
        filtered = tf.reshape(affine(embedded, self.filters), [places, -1, self.filters.shape[1]])
        bits = tf.gather(tf.constant(self._bits, filtered.dtype), column(words, "shape"))
        features = tf.concat([tf.reduce_max(filtered, 0), affine(bits, self.shapes), learned], -1)
        # Apart, so that no gradient is computed for the frozen vectors.
        mixed = affine(features, self.kernel[: features.shape[-1]], self.bias)
        if frozen is not None:
            mixed += affine(frozen, self.kernel[features.shape[-1] :])
        return affine(tf.nn.relu(mixed), self.top_kernel) if self._has_hidden_layer else mixed


def _distinct_words(tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """One token for each distinct word, and each token's index among those."""
    every = tf.range(tf.shape(tokens)[0])
    if not has_all_ops():
        return tokens, every
    word, count = distinct(tf.bitcast(tf.fingerprint(tokens[:, WORD_COLUMNS]), tf.int64))
    return tf.gather(tokens, tf.math.unsorted_segment_min(every, word, count)), word
