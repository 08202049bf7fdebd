"""The default recurrent layer: a GRU that runs as one TensorFlow operation a step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from gru_tagger.model.ops import affine, has_all_ops, target
from gru_tagger.model.packing import Packing, by_windows
from gru_tagger.model.scan import Tensors
from gru_tagger.model.windowed import ReadsTokens


class _Weights(NamedTuple):
    """One direction's weights, by the names of `GRUBlockCell`.

    Kernels have the input's rows above the state's, and the reset gate left of the update gate.
    """

    w_ru: tf.Tensor
    w_c: tf.Tensor
    b_ru: tf.Tensor
    b_c: tf.Tensor


@keras.saving.register_keras_serializable("gru_tagger")
class FusedEncoder(ReadsTokens, keras.layers.Layer):
    """What `WindowEncoder(units, reset_after=False)` computes, in less time.

    Maps `[features, tokens]` to `[batch, time, 2 * units]`.
    """

    cell, bidirectional, reset_after, learned_initial_state = "gru", True, False, False

    def __init__(self, units: int, remember_bias: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.remember_bias = units, remember_bias
        self.supports_jit = False  # the number of lanes depends on the data

    def build(self, inputs_shape: list[tuple]) -> None:
        width, units = inputs_shape[0][-1], self.units

        def kernel(shape: tuple, dtype: str) -> tf.Tensor:
            # Drawn for all three gates, so that its scale is that of Keras's own GRU.
            above = keras.initializers.GlorotUniform()((width, 3 * units), dtype)
            below = keras.initializers.Orthogonal()((units, 3 * units), dtype)
            return tf.concat([above, below], axis=0)[:, : shape[1]]

        def remembering(shape: tuple, dtype: str) -> tf.Tensor:
            return tf.repeat(tf.constant([0, self.remember_bias], dtype), units)

        parts = {
            "gate_kernel": ((width + units, 2 * units), kernel),
            "candidate_kernel": ((width + units, units), kernel),
            "gate_bias": ((2 * units,), remembering),
            "candidate_bias": ((units,), "zeros"),
        }
        self.directions = [
            [
                self.add_weight(shape=shape, initializer=first, name=f"{name}_{direction}")
                for name, (shape, first) in parts.items()
            ]
            for direction in ("forward", "backward")
        ]

    def call(self, inputs: Tensors, training: bool = False) -> tf.Tensor:
        weights = self.direction_weights()

        def run(packing: Packing, packed: Tensors) -> Tensors:
            if target() != "keras":
                return _forward(packing, packed, weights, keep_gates=False)
            return _with_own_gradient(packing, packed, weights, bool(training))

        return by_windows(run, inputs, directions=2)

    def direction_weights(self) -> list[_Weights]:
        return [_Weights(*map(tf.convert_to_tensor, own)) for own in self.directions]

    def compute_output_shape(self, inputs_shape: list[tuple]) -> tuple:
        return (*inputs_shape[0][:2], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "remember_bias": self.remember_bias}


def gru_step(x: tf.Tensor, previous: tf.Tensor, weights: _Weights) -> Tensors:
    """The reset gate, update gate, candidate and new state."""
    if x.dtype == tf.float32 and has_all_ops():
        return tf.raw_ops.GRUBlockCell(x=x, h_prev=previous, **weights._asdict())
    gates = affine(tf.concat([x, previous], axis=1), weights.w_ru, weights.b_ru)
    reset, update = tf.split(tf.sigmoid(gates), 2, axis=1)
    candidate = tf.tanh(affine(tf.concat([x, previous * reset], axis=1), weights.w_c, weights.b_c))
    return reset, update, candidate, candidate + update * (previous - candidate)


def _with_own_gradient(
    packing: Packing, inputs: Tensors, weights: list[_Weights], training: bool
) -> Tensors:
    """Each direction's states, from its inputs in packed order. All directions share one loop."""
    count = len(inputs)

    @tf.custom_gradient
    def run(*flat: tf.Tensor) -> tuple[Tensors, Callable]:
        given, own = tf.nest.pack_sequence_as([list(inputs), weights], flat)
        results = _forward(packing, given, own, keep_gates=training)

        def gradient(*d_states: tf.Tensor) -> Tensors:
            kept = results if training else _forward(packing, given, own, keep_gates=True)
            return _backward(packing, given, own, kept[count:], d_states)

        return results[:count], gradient

    return run(*tf.nest.flatten([list(inputs), weights]))


def _forward(
    packing: Packing, inputs: Tensors, weights: list[_Weights], keep_gates: bool
) -> Tensors:
    """The states, then each direction's previous state, reset gate, update gate and candidate."""

    def step(states: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
        new_states, gates = [], []
        for x, previous, own in zip(now, states, weights, strict=True):
            *own_gates, state = gru_step(x, previous, own)
            new_states.append(state)
            gates += [previous, *own_gates]
        return new_states, new_states + gates * keep_gates

    zeros = [packing.zeros(weights[0].b_c.shape[0], dtype=inputs[0].dtype)] * len(inputs)
    return packing.scan(step, zeros, inputs, zeros * (5 if keep_gates else 1))[1]


def _backward(
    packing: Packing,
    inputs: Tensors,
    weights: list[_Weights],
    gates: Tensors,
    d_states: Tensors,
) -> Tensors:
    """The gradients of the inputs and weights. The loop carries only the state's."""
    width, units = inputs[0].shape[1], weights[0].b_c.shape[0]
    recurrent = [(tf.transpose(own.w_ru[width:]), tf.transpose(own.w_c[width:])) for own in weights]
    # Whatever does not depend on later steps is computed for all steps at once.
    per_step = []
    for index, d_state in enumerate(d_states):
        previous, reset, update, candidate = gates[4 * index : 4 * index + 4]
        replaced = 1 - update
        to_candidate = replaced * (1 - candidate * candidate)
        to_update = (previous - candidate) * update * replaced
        to_reset = previous * reset * (1 - reset)
        per_step += [
            tf.convert_to_tensor(d_state),
            to_candidate,
            to_update,
            to_reset,
            reset,
            update,
        ]

    def step(carried: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
        new_carried, outputs = [], []
        for index, (gate_kernel, candidate_kernel) in enumerate(recurrent):
            d_output, to_candidate, to_update, to_reset, reset, update = now[6 * index :][:6]
            d_state = d_output + carried[index]
            d_candidate = d_state * to_candidate
            d_reset_state = d_candidate @ candidate_kernel
            d_gates = tf.concat([d_reset_state * to_reset, d_state * to_update], axis=1)
            terms = [d_state * update, d_reset_state * reset, d_gates @ gate_kernel]
            new_carried.append(tf.add_n(terms))
            outputs += [d_gates, d_candidate]
        return new_carried, outputs

    zeros = [packing.zeros(units, dtype=inputs[0].dtype)] * len(inputs)
    like = [tf.tile(zeros[0], [1, 2]), zeros[0]] * len(inputs)
    _, d_sums = packing.scan(step, zeros, per_step, like, reverse=True)

    d_inputs, d_weights = [], []
    for index, (x, own) in enumerate(zip(inputs, weights, strict=True)):
        previous, reset = gates[4 * index : 4 * index + 2]
        d_gates, d_candidate = d_sums[2 * index : 2 * index + 2]
        d_inputs.append(
            tf.matmul(d_gates, own.w_ru[:width], transpose_b=True)
            + tf.matmul(d_candidate, own.w_c[:width], transpose_b=True)
        )
        d_weights += [
            tf.matmul(tf.concat([x, previous], axis=1), d_gates, transpose_a=True),
            tf.matmul(tf.concat([x, previous * reset], axis=1), d_candidate, transpose_a=True),
            tf.reduce_sum(d_gates, axis=0),
            tf.reduce_sum(d_candidate, axis=0),
        ]
    return d_inputs + d_weights
