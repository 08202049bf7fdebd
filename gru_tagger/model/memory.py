"""Document memory."""

from typing import Any

import keras
import tensorflow as tf

from gru_tagger.model.inputs import column
from gru_tagger.model.ops import affine, changes, distinct, flatten, unflatten
from gru_tagger.model.scan import Tensors
from gru_tagger.model.windowed import ReadsTokens


@keras.saving.register_keras_serializable("gru_tagger")
class DocumentMemory(ReadsTokens, keras.layers.Layer):
    """Projects each token's state to `width`, and adds what the rest of its passage says.

    That is a gated mean of `size` numbers over the other occurrences of its word, and a mean of
    half as many over all tokens. It is called on `[states, tokens]`.
    """

    def __init__(self, width: int, size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.size = width, size

    def build(self, inputs_shape: list[tuple]) -> None:
        def kernel(name: str, *shape: int) -> keras.Variable:
            return self.add_weight(shape=shape, initializer="glorot_uniform", name=name)

        features, noted = inputs_shape[0][-1], self.size + self.size // 2
        self.own_kernel = kernel("own_kernel", features, self.width)
        self.note_kernel = kernel("note_kernel", features, noted + 1)
        self.recall_kernel = kernel("recall_kernel", noted, self.width)

    def call(self, inputs: Tensors) -> tf.Tensor:
        states, tokens = inputs
        opens = tf.cast(tf.reshape(changes(column(tokens, "passage")), [-1]), tf.int32)
        passage, passages = distinct(tf.cumsum(opens))
        lower = tf.cast(tf.reshape(column(tokens, "lower"), [-1]), tf.int64)
        group, groups = distinct(tf.cast(passage, tf.int64) * 2**31 + lower)

        flat = flatten(states)
        notes = tf.cast(affine(flat, self.note_kernel), tf.float32)  # long sums need the precision
        word, topic, gate = tf.split(notes, [self.size, self.size // 2, 1], axis=-1)
        gate = tf.sigmoid(gate)
        word *= gate

        def of_the_others(values: tf.Tensor) -> tf.Tensor:
            sums = tf.math.unsorted_segment_sum(values, group, groups)
            return tf.gather(sums, group) - values

        # The constants keep a lone word's mean at zero, and let more evidence count for more.
        others = of_the_others(word) * (1 / (of_the_others(gate) + 0.3))
        lengths = tf.math.unsorted_segment_sum(tf.ones_like(gate), passage, passages)
        topics = tf.math.unsorted_segment_sum(topic, passage, passages) / (lengths + 8)
        recalled = tf.cast(tf.concat([others, tf.gather(topics, passage)], axis=-1), flat.dtype)
        mixed = affine(flat, self.own_kernel) + affine(recalled, self.recall_kernel)
        return unflatten(mixed, states)

    def compute_output_shape(self, inputs_shape: list[tuple]) -> tuple:
        return (*inputs_shape[0][:2], self.width)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width, "size": self.size}
