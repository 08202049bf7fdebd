"""The tag layer."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.errors import InputError
from gru_tagger.model.inputs import token_mask
from gru_tagger.model.ops import affine
from gru_tagger.model.scan import Tensors
from gru_tagger.model.tagset import TagSet
from gru_tagger.model.windowed import ReadsTokens


@keras.saving.register_keras_serializable("gru_tagger")
class TagScorer(ReadsTokens, keras.layers.Layer):
    """Maps `[features, tokens]` to logits of `[batch, time, tags]`, as `Tagger.tags` names them.

    It takes the mask from the tokens, so the loss skips padding even after a layer that drops
    its mask. Logits are float32 under mixed precision too, and zero in padding.

    Args:
        labels: The kinds of entity, such as `corpus.labels`.
        token_classes: Every token has a class, as with parts of speech, so none is tagged O.

    Example:
        logits = gru_tagger.TagScorer(corpus.labels)([features, tokens])
    """

    def __init__(self, labels: Sequence[str], token_classes: bool = False, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32"} | kwargs)
        self.tagset = TagSet(labels)
        self.token_classes = token_classes

    def build(self, inputs_shape: list[tuple]) -> None:
        if not isinstance(inputs_shape[0], Sequence):
            raise InputError("call a TagScorer on a list: [features, tokens]")
        tags = len(self.tagset)
        self.kernel = self.add_weight(shape=[inputs_shape[0][-1], tags], name="kernel")
        self.bias = self.add_weight(shape=[tags], initializer="zeros", name="bias")
        # Slope and offset on a span's log-odds. As a weight, it is restored with the best epoch.
        self.calibration = self.add_weight(
            shape=[2],
            initializer=lambda shape, dtype: tf.constant([1.0, 0.0]),
            trainable=False,
            name="calibration",
        )

    def call(self, inputs: Tensors) -> tf.Tensor:
        features, tokens = inputs
        is_token = tf.cast(token_mask(tokens), features.dtype)[..., None]
        return affine(features, self.kernel, self.bias) * is_token

    def calibrate(self, log_probabilities: tf.Tensor) -> tf.Tensor:
        """Spans' calibrated probabilities."""
        probabilities = tf.clip_by_value(tf.exp(log_probabilities), 1e-4, 1 - 1e-4)
        slope, offset = tf.unstack(tf.convert_to_tensor(self.calibration))
        return tf.sigmoid(slope * tf.math.log(probabilities / (1 - probabilities)) + offset)

    def compute_output_shape(self, inputs_shape: list[tuple]) -> tuple:
        return (*inputs_shape[0][:2], len(self.tagset))

    def get_config(self) -> dict[str, Any]:
        own = {"labels": self.tagset.labels, "token_classes": self.token_classes}
        return super().get_config() | own
