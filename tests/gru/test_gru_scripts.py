import numpy as np
import plot_gates
import tensorflow as tf
from transformer import TransformerBlock

from gru_tagger import Tagger
from gru_tagger.model.inputs import WIDTH


def test_plotted_gates_start_at_their_biases(harbour, tmp_path):
    tagger = Tagger.build(harbour, seed=0, units=4, width=8, layers=1, remember_bias=2.0)
    encoder = tagger.model.get_layer("encoder_0")
    for kernel in encoder.directions[0][:2]:
        kernel.assign(np.zeros(kernel.shape))
    update, reset = plot_gates.forward_gates(tagger, "Ada left.")
    np.testing.assert_allclose(update, np.full((3, 4), 1 / (1 + np.exp(-2))), atol=1e-6)
    np.testing.assert_allclose(reset, 0.5)
    plot_gates.plot(tagger, "Ada left.", tmp_path / "gates.png")
    assert (tmp_path / "gates.png").read_bytes().startswith(b"\x89PNG")


def test_the_transformer_sees_order_and_keeps_packed_windows_apart():
    block, inputs = TransformerBlock(), tf.random.normal([1, 6, 8], seed=0)

    def run(features, windows):
        return block([features, np.tile(np.array(windows)[None, :, None], WIDTH)])[0]

    apart = [*run(inputs[:, :2], [1] * 2), *run(inputs[:, 2:], [1] * 4)]
    np.testing.assert_allclose(run(inputs, [1, 1, 2, 2, 2, 2]), apart, atol=1e-5)
    assert not np.allclose(run(inputs[:, ::-1], [1] * 6)[::-1], run(inputs, [1] * 6), atol=1e-2)
