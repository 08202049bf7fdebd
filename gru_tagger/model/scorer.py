"""The dense tagger, and its loss."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from gru_tagger.model import lattice
from gru_tagger.model.ops import affine, continues, to_blocks, to_lanes

UNKNOWN_TAG = -1


@keras.saving.register_keras_serializable("gru_tagger")
class TagScorer(keras.layers.Layer):
    """A logit for each tag, `[blocks, steps, rows, tags]`, in the order of `lattice`.

    Tags that would carry an entity over a window's edge are forbidden, as are all but O in
    padding (window 0). With `token_classes`, O is forbidden everywhere else.
    """

    def __init__(self, labels: list[str], token_classes: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.labels = list(labels)
        self.token_classes = token_classes

    def build(self, states_shape: tuple) -> None:
        tags = 1 + 4 * len(self.labels)
        self.kernel = self.add_weight(shape=[states_shape[-1], tags], name="kernel")
        self.bias = self.add_weight(shape=[tags], initializer="zeros", name="bias")
        # Slope and offset on a span's log-odds. As a weight, it is restored with the best epoch.
        self.calibration = self.add_weight(
            shape=[2],
            initializer=lambda shape, dtype: tf.constant([1.0, 0.0]),
            trainable=False,
            name="calibration",
        )

    def call(self, states: tf.Tensor, window: tf.Tensor) -> tf.Tensor:
        windows = to_lanes(window)
        joins_previous = tf.cast(continues(windows), tf.int32)
        joins_next = tf.cast(continues(windows, reverse=True), tf.int32)
        place = tf.where(windows > 0, 2 * joins_previous + joins_next, 4)
        return to_blocks(self.logits(states) + tf.gather(self._penalties(), place), window)

    def logits(self, states: tf.Tensor) -> tf.Tensor:
        """The tags' scores before any is forbidden."""
        return affine(states, self.kernel, self.bias)

    def calibrate(self, log_probabilities: tf.Tensor) -> tf.Tensor:
        """Spans' calibrated probabilities."""
        probabilities = tf.clip_by_value(tf.exp(log_probabilities), 1e-4, 1 - 1e-4)
        slope, offset = tf.unstack(tf.convert_to_tensor(self.calibration))
        return tf.sigmoid(slope * tf.math.log(probabilities / (1 - probabilities)) + offset)

    def _penalties(self) -> np.ndarray:
        outside = not self.token_classes
        allowed = [  # O, B, I, E, S
            [outside, 0, 0, 0, 1],  # a window's only token
            [outside, 1, 0, 0, 1],  # its first
            [outside, 0, 0, 1, 1],  # its last
            [outside, 1, 1, 1, 1],
            [1, 0, 0, 0, 0],  # padding
        ]
        by_tag = np.repeat(allowed, [1] + [len(self.labels)] * 4, axis=1)
        return np.where(by_tag, 0, lattice.FORBIDDEN).astype(np.float32)

    def compute_output_shape(self, states_shape: tuple) -> tuple:
        return (None, None, None, 1 + 4 * len(self.labels))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"labels": self.labels, "token_classes": self.token_classes}


@keras.saving.register_keras_serializable("gru_tagger")
class SequenceLoss(keras.losses.Loss):
    """The CRF loss, for each block: the negative log-probability of its tags, a known token.

    A target of -1 (padding, or an entity cut by a row's end) may be any legal tag.
    """

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        targets, logits = to_lanes(tf.cast(y_true, tf.int32))[:, None], to_lanes(y_pred)
        weights = lattice.tag_weights(tf.stop_gradient(logits))
        agrees = tf.equal(targets, tf.range(logits.shape[-1])[:, None]) | (targets == UNKNOWN_TAG)
        probabilities, log_totals = lattice.marginals(
            tf.concat([weights, weights * tf.cast(agrees, weights.dtype)], axis=-1)
        )
        expected, observed = tf.split(probabilities, 2, axis=-1)
        log_all, log_agreeing = tf.split(log_totals, 2)
        # The exact gradient is the marginals' difference: a term worth zero carries it,
        # which spares differentiating the scan.
        slope = tf.transpose(expected - observed, [0, 2, 1])
        carrier = tf.reduce_sum(slope * (logits - tf.stop_gradient(logits)), axis=[0, 2])
        by_row = tf.reshape(log_all - log_agreeing + carrier, [tf.shape(y_pred)[0], -1])
        known = tf.reduce_sum(tf.cast(y_true != UNKNOWN_TAG, by_row.dtype), axis=[1, 2])
        return tf.reduce_sum(by_row, axis=1) / tf.maximum(known, 1)
