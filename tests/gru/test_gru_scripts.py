import numpy as np
import plot_gates
import tensorflow as tf
from transformer import TransformerBlock

from gru_tagger import Tagger


def test_plotted_gates_start_at_their_biases(harbour, tmp_path):
    tagger = Tagger.build(harbour, seed=0, units=4, width=8, layers=1, remember_bias=2.0)
    encoder = tagger.model.get_layer("encoder_0")
    encoder.kernels[0].assign(np.zeros(encoder.kernels[0].shape))
    update, reset = plot_gates.forward_gates(tagger, "Ada left.")
    np.testing.assert_allclose(update, np.full((3, 4), 1 / (1 + np.exp(-2))), atol=1e-6)
    np.testing.assert_allclose(reset, 0.5)
    plot_gates.plot(tagger, "Ada left.", tmp_path / "gates.png")
    assert (tmp_path / "gates.png").read_bytes().startswith(b"\x89PNG")


def test_the_transformer_sees_order_and_keeps_packed_windows_apart():
    block, inputs = TransformerBlock(), tf.random.normal([6, 1, 8], seed=0)

    def alone(window):
        return block(window, segments=tf.ones(window.shape[:2], tf.int32))

    packed = block(inputs, segments=tf.constant([[1], [1], [2], [2], [2], [2]]))
    np.testing.assert_allclose(packed, [*alone(inputs[:2]), *alone(inputs[2:])], atol=1e-5)
    assert not np.allclose(alone(inputs[::-1])[::-1], alone(inputs), atol=1e-2)
