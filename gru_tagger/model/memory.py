"""Document memory."""

from typing import Any

import keras
import tensorflow as tf

from gru_tagger.model.ops import affine, to_lanes

_WORD_SIZE = 48
_TOPIC_SIZE = 24


@keras.saving.register_keras_serializable("gru_tagger")
class DocumentMemory(keras.layers.Layer):
    """Projects each token's state, and adds what the rest of its passage says.

    That is a gated mean over the other occurrences of its word, and a mean over all tokens.

    Call arguments:
        states: `[steps, lanes, features]`.
        group: `[blocks, steps, rows]`, equal for one lower-cased word within one passage.
        passage: `[blocks, steps, rows]`. Ids of both run from 0 to `steps * rows + 1` at most.
    """

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width

    def build(self, states_shape: tuple) -> None:
        def kernel(name: str, *shape: int) -> keras.Variable:
            return self.add_weight(shape=shape, initializer="glorot_uniform", name=name)

        self.own_kernel = kernel("own_kernel", states_shape[-1], self.width)
        self.note_kernel = kernel("note_kernel", states_shape[-1], _WORD_SIZE + _TOPIC_SIZE + 1)
        self.recall_kernel = kernel("recall_kernel", _WORD_SIZE + _TOPIC_SIZE, self.width)

    def call(self, states: tf.Tensor, group: tf.Tensor, passage: tf.Tensor) -> tf.Tensor:
        blocks, steps, rows = tf.unstack(tf.shape(group))

        def totals(values: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
            """For each token, the sum over all that share its id."""
            ids = tf.reshape(to_lanes(ids, steps * rows + 2), [-1])
            sums = tf.math.unsorted_segment_sum(values, ids, blocks * (steps * rows + 2))
            return tf.gather(sums, ids)

        flat = tf.reshape(states, [-1, states.shape[-1]])
        notes = affine(flat, self.note_kernel)
        word, topic, gate = tf.split(notes, [_WORD_SIZE, _TOPIC_SIZE, 1], axis=-1)
        gate, one = tf.sigmoid(gate), tf.ones_like(gate)
        word *= gate
        # The constant keeps a lone word's mean at zero, and lets more evidence count for more.
        others = (totals(word, group) - word) * (1 / (totals(gate, group) - gate + 0.3))
        topic = totals(topic, passage) * (1 / (totals(one, passage) + 8))
        recalled = affine(tf.concat([others, topic], axis=-1), self.recall_kernel)
        mixed = affine(flat, self.own_kernel) + recalled
        return tf.reshape(mixed, [steps, -1, self.width])

    def compute_output_shape(self, states_shape: tuple) -> tuple:
        return (*states_shape[:2], self.width)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"width": self.width}
