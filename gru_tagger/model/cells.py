"""One step of each recurrent cell. Gates are in Keras's order, and `z` is the share kept.

`drive` is the input's part of the gates, `x @ kernel + bias`, computed ahead for all steps.
"""

from collections.abc import Callable

import tensorflow as tf

from gru_tagger.model.scan import Scan, Tensors


def gru_gates(state: tf.Tensor, drive: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> Tensors:
    """The update gate, reset gate, candidate, and the recurrent product that is reset."""
    drive_z, drive_r, drive_c = tf.split(drive, 3, axis=-1)
    product_z, product_r, product_c = tf.split(state @ kernel, 3, axis=-1)
    product_c = tf.nn.bias_add(product_c, bias)
    update, reset = tf.sigmoid(drive_z + product_z), tf.sigmoid(drive_r + product_r)
    return update, reset, tf.tanh(drive_c + reset * product_c), product_c


def gru_reset_after(
    state: Tensors, drive: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor
) -> Tensors:
    update, _, candidate, _ = gru_gates(state[0], drive, kernel, bias)
    return [_blend(state[0], update, candidate)]


def gru_reset_before(state: Tensors, drive: tf.Tensor, kernel: tf.Tensor) -> Tensors:
    units = kernel.shape[0]
    gates = tf.sigmoid(drive[:, : 2 * units] + state[0] @ kernel[:, : 2 * units])
    update, reset = tf.split(gates, 2, axis=-1)
    candidate = tf.tanh(drive[:, 2 * units :] + (reset * state[0]) @ kernel[:, 2 * units :])
    return [_blend(state[0], update, candidate)]


def lstm(state: Tensors, drive: tf.Tensor, kernel: tf.Tensor) -> Tensors:
    write, forget, candidate, read = tf.split(drive + state[0] @ kernel, 4, axis=-1)
    carry = tf.sigmoid(forget) * state[1] + tf.sigmoid(write) * tf.tanh(candidate)
    return [tf.sigmoid(read) * tf.tanh(carry), carry]


def _blend(previous: tf.Tensor, update: tf.Tensor, candidate: tf.Tensor) -> tf.Tensor:
    return candidate + update * (previous - candidate)


def gru_with_own_gradient(
    scan: Scan,
    zero: tf.Tensor,
    drives: tf.Tensor,
    keeps: tf.Tensor,
    kernel: tf.Tensor,
    bias: tf.Tensor,
    reverse: bool = False,
) -> tf.Tensor:
    """`gru_reset_after` over all steps, from the state `zero` wherever `keeps` is 0.

    Autodiff adds to the kernel's gradient at every step; this takes it in one large product.
    """

    @tf.custom_gradient
    def run(drives: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        units = kernel.shape[0]

        def forward(state: Tensors, inputs: Tensors) -> tuple[Tensors, Tensors]:
            previous = state[0] * inputs[1]
            gates = gru_gates(previous, inputs[0], kernel, bias)
            output = _blend(previous, gates[0], gates[2])
            return [output], [output, previous, *gates]

        _, (outputs, *saved) = scan(forward, [zero], [drives, keeps], [zero] * 6, reverse)

        def gradient(d_outputs: tf.Tensor) -> Tensors:
            transposed = tf.transpose(kernel)

            def backward(state: Tensors, inputs: Tensors) -> tuple[Tensors, Tensors]:
                d_output, keep, previous, update, reset, candidate, product = inputs
                d_state = d_output + state[0]
                d_candidate = d_state * (1 - update) * (1 - candidate * candidate)
                d_update = d_state * (previous - candidate) * update * (1 - update)
                d_reset = d_candidate * product * reset * (1 - reset)
                d_product = tf.concat([d_update, d_reset, d_candidate * reset], axis=-1)
                d_drive = tf.concat([d_update, d_reset, d_candidate], axis=-1)
                return [(d_state * update + d_product @ transposed) * keep], [d_drive, d_product]

            like = [tf.tile(zero, [1, 3])] * 2
            per_step = [tf.convert_to_tensor(d_outputs), keeps, *saved]
            _, (d_drives, d_products) = scan(backward, [zero], per_step, like, not reverse)
            d_products = tf.reshape(d_products, [-1, 3 * units])
            d_kernel = tf.matmul(tf.reshape(saved[0], [-1, units]), d_products, transpose_a=True)
            return d_drives, d_kernel, tf.reduce_sum(d_products[:, 2 * units :], axis=0)

        return outputs, gradient

    return run(drives, kernel, bias)
