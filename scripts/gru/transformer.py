"""A small transformer in place of a tagger's recurrent layers, to compare them with."""

import keras
import numpy as np
import tensorflow as tf

from gru_tagger import Tagger
from gru_tagger.model.network import Lanes, TaggerNetwork
from gru_tagger.model.ops import affine
from gru_tagger.model.scorer import TagScorer

_HEADS = 4
_REACH = 16  # tokens further apart than this share one position bias
_EXPANSION = 4


class TransformerBlock(keras.layers.Layer):
    """Pre-norm self-attention and a feed-forward layer over `[steps, lanes, width]`.

    Positions are a learned bias for each head and signed distance. The heads start out looking
    left or right, near or far, since a small corpus is slow to teach that. All kernels are
    matrices, so that Muon trains them as it does a GRU's.
    """

    def build(self, inputs_shape: tuple) -> None:
        width = inputs_shape[-1]
        self.attention_norm, self.feed_norm = (keras.layers.LayerNormalization() for _ in range(2))
        self.attention_norm.build(inputs_shape)
        self.feed_norm.build(inputs_shape)
        self.project = self.add_weight(shape=[width, 3 * width], name="project")
        self.merge = self.add_weight(shape=[width, width], name="merge")
        self.expand = self.add_weight(shape=[width, _EXPANSION * width], name="expand")
        self.expand_bias = self.add_weight(shape=[_EXPANSION * width], initializer="zeros")
        self.shrink = self.add_weight(shape=[_EXPANSION * width, width], name="shrink")
        distance = np.arange(-_REACH, _REACH + 1)[:, None]
        biases = -abs(distance - [-1, 1, -2, 2]) * np.array([2, 2, 0.3, 0.3])
        self.positions = self.add_weight(
            shape=biases.shape,
            initializer=lambda shape, dtype: tf.constant(biases, dtype),
            name="position_table",
        )

    def call(self, inputs: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
        steps, lanes, width = tf.shape(inputs)[0], tf.shape(inputs)[1], inputs.shape[-1]
        heads = affine(self.attention_norm(inputs), self.project)
        heads = tf.reshape(heads, [steps, lanes, 3, _HEADS, width // _HEADS])
        query, key, value = tf.unstack(tf.transpose(heads, [2, 1, 3, 0, 4]))
        distance = tf.clip_by_value(tf.range(steps) - tf.range(steps)[:, None], -_REACH, _REACH)
        bias = tf.einsum(
            "qkd,dh->hqk", tf.one_hot(distance + _REACH, 2 * _REACH + 1), self.positions
        )
        by_lane = tf.transpose(segments)[:, None]
        apart = tf.cast(by_lane[..., None] != by_lane[..., None, :], inputs.dtype)
        scores = tf.matmul(query * (width // _HEADS) ** -0.5, key, transpose_b=True)
        attended = tf.nn.softmax(scores + bias - 1e9 * apart) @ value
        attended = tf.reshape(tf.transpose(attended, [2, 0, 1, 3]), [steps, lanes, width])
        mixed = inputs + affine(attended, self.merge)
        hidden = tf.nn.relu(affine(self.feed_norm(mixed), self.expand, self.expand_bias))
        return mixed + affine(hidden, self.shrink)

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return inputs_shape


def with_transformer(tagger: Tagger) -> Tagger:
    """An untrained tagger's embeddings and dropout, with a block for each recurrent layer."""
    model, settings = tagger.model, tagger.model.settings
    features = model.get_layer("embedding").output
    segments = Lanes()(model.input["window"])

    def dropout(features: keras.KerasTensor) -> keras.KerasTensor:
        return keras.layers.Dropout(settings.dropout, noise_shape=(1, None, None))(features)

    features = dropout(features)
    for depth in range(settings.layers):
        features = TransformerBlock(name=f"encoder_{depth}")(features, segments=segments)
    features = dropout(keras.layers.LayerNormalization()(features))
    logits = TagScorer(tagger.labels, name="scorer")(features, model.input["window"])
    return Tagger(TaggerNetwork(model.input, logits))
