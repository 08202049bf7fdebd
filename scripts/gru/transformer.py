"""A small transformer in place of a tagger's recurrent layers, to compare them with."""

import keras
import numpy as np
import tensorflow as tf

from gru_tagger import Tagger, TaggerModel, TagScorer
from gru_tagger.model.inputs import column
from gru_tagger.model.network import settings_of
from gru_tagger.model.ops import affine
from gru_tagger.model.windowed import ReadsTokens, WindowDropout

_HEADS = 4
_REACH = 16  # tokens further apart than this share one position bias
_EXPANSION = 4


class TransformerBlock(ReadsTokens, keras.layers.Layer):
    """Pre-norm self-attention and a feed-forward layer over `[features, tokens]`.

    Positions are a learned bias for each head and signed distance. The heads start out looking
    left or right, near or far, since a small corpus is slow to teach that. All kernels are
    matrices, so that Muon trains them as it does a GRU's.
    """

    def build(self, shapes: list[tuple]) -> None:
        inputs_shape = shapes[0]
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

    def call(self, given: list[tf.Tensor]) -> tf.Tensor:
        inputs, tokens = given
        lanes, steps, width = tf.shape(inputs)[0], tf.shape(inputs)[1], inputs.shape[-1]
        heads = affine(self.attention_norm(inputs), self.project)
        heads = tf.reshape(heads, [lanes, steps, 3, _HEADS, width // _HEADS])
        query, key, value = tf.unstack(tf.transpose(heads, [2, 0, 3, 1, 4]))
        distance = tf.clip_by_value(tf.range(steps) - tf.range(steps)[:, None], -_REACH, _REACH)
        bias = tf.einsum(
            "qkd,dh->hqk", tf.one_hot(distance + _REACH, 2 * _REACH + 1), self.positions
        )
        by_lane = column(tokens, "window")[:, None]
        apart = tf.cast(by_lane[..., None] != by_lane[..., None, :], inputs.dtype)
        scores = tf.matmul(query * (width // _HEADS) ** -0.5, key, transpose_b=True)
        attended = tf.nn.softmax(scores + bias - 1e9 * apart) @ value
        attended = tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), [lanes, steps, width])
        mixed = inputs + affine(attended, self.merge)
        hidden = tf.nn.relu(affine(self.feed_norm(mixed), self.expand, self.expand_bias))
        return mixed + affine(hidden, self.shrink)

    def compute_output_shape(self, shapes: list[tuple]) -> tuple:
        return shapes[0]


def with_transformer(tagger: Tagger) -> Tagger:
    """An untrained tagger's embeddings and dropout, with a block for each recurrent layer."""
    settings, tokens = settings_of(tagger.model), tagger.model.input
    assert settings is not None
    features = WindowDropout(settings.dropout)([tagger.pipeline.embedding.output, tokens])
    for depth in range(settings.layers):
        features = TransformerBlock(name=f"encoder_{depth}")([features, tokens])
    features = keras.layers.LayerNormalization()(features)
    features = WindowDropout(settings.dropout)([features, tokens])
    model = TaggerModel(tokens, TagScorer(tagger.labels, name="scorer")([features, tokens]))
    model.compile()
    return Tagger(model)
