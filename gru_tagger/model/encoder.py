"""The recurrent encoder."""

from functools import partial
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.model import cells
from gru_tagger.model.ops import affine
from gru_tagger.model.scan import Tensors, scan
from gru_tagger.settings import CELLS


@keras.saving.register_keras_serializable("gru_tagger")
class RecurrentEncoder(keras.layers.Layer):
    """A bidirectional GRU that honours a Keras mask and passes it on, so that layers stack.

    Maps `[batch, time, features]` to `[batch, time, directions * units]`. A masked step
    outputs zeros and leaves the state as it was, wherever in the row it stands.

    Args:
        units: The state's size in each direction.
        cell: "gru" or "lstm".
        bidirectional: With False, only the forward direction runs.
        reset_after: Apply the GRU's reset gate after the recurrent product, or before it.
        learned_initial_state: Start from a trained state instead of zeros.
        remember_bias: The initial bias of the update gate (an LSTM's forget gate).
            Positive values start by remembering.
        return_state: Also return the last state: `[batch, directions * units]`, or twice
            that for an LSTM, which appends its carry to each direction.
        time_major: Inputs, masks and outputs have time first and the batch second.
        own_gradient: Train an unmasked, default GRU with a faster, hand-written gradient.

    Call arguments:
        initial_state: A state as `return_state` gives it.
        segments: Integers shaped like the mask, for several sequences packed into one row.
            The state starts afresh wherever they change.

    Example:
        words = keras.Input([None], dtype="int32")
        vectors = keras.layers.Embedding(1000, 32, mask_zero=True)(words)
        tags = keras.layers.Dense(5)(RecurrentEncoder(64)(vectors))
        model = keras.Model(words, tags)
    """

    def __init__(
        self,
        units: int,
        cell: str = "gru",
        bidirectional: bool = True,
        reset_after: bool = True,
        learned_initial_state: bool = False,
        remember_bias: float = 1.0,
        return_state: bool = False,
        time_major: bool = False,
        own_gradient: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if cell not in CELLS:
            raise ValueError(f"cell must be one of {CELLS}, not {cell!r}")
        self.units = units
        self.cell = cell
        self.bidirectional = bidirectional
        self.reset_after = reset_after
        self.learned_initial_state = learned_initial_state
        self.remember_bias = remember_bias
        self.return_state = return_state
        self.time_major = time_major
        self.own_gradient = own_gradient
        self.supports_masking = True
        self._directions = 2 if bidirectional else 1
        self._state_parts = 2 if cell == "lstm" else 1
        self._resets_after = cell == "gru" and reset_after

    def build(self, inputs_shape: tuple) -> None:
        units, directions = self.units, self._directions
        gates, remembering_gate = (4, 1) if self.cell == "lstm" else (3, 0)

        def each_direction(name: str, *shape: int, initializer: Any) -> list[keras.Variable]:
            return [
                self.add_weight(shape=shape, initializer=initializer, name=f"{name}_{direction}")
                for direction in ("forward", "backward")[:directions]
            ]

        def remembering(shape: tuple, dtype: str) -> tf.Tensor:
            chosen = tf.one_hot(remembering_gate, gates, dtype=dtype)
            return tf.repeat(chosen * self.remember_bias, units)

        size = gates * units
        self.kernels = each_direction(
            "kernel", inputs_shape[-1], size, initializer="glorot_uniform"
        )
        self.recurrent_kernels = each_direction("recurrent", units, size, initializer="orthogonal")
        self.biases = each_direction("bias", size, initializer=remembering)
        if self._resets_after:
            self.candidate_biases = each_direction("candidate_bias", units, initializer="zeros")
        if self.learned_initial_state:
            self.initial_states = each_direction(
                "initial_state", self._state_parts * units, initializer="zeros"
            )

    def call(
        self,
        inputs: tf.Tensor,
        initial_state: tf.Tensor | None = None,
        segments: tf.Tensor | None = None,
        mask: tf.Tensor | None = None,
        training: bool = False,
    ) -> tf.Tensor | tuple[tf.Tensor, tf.Tensor]:
        inputs, segments, mask = map(self._swap_time, (inputs, segments, mask))
        if mask is not None:
            mask = tf.cast(mask, tf.bool)[..., None]
            inputs = tf.where(mask, inputs, tf.zeros_like(inputs))
        given = (
            [None] * 2 if initial_state is None else tf.split(initial_state, self._directions, 1)
        )
        runs = [
            self._run(direction, inputs, given[direction], segments, mask, training)
            for direction in range(self._directions)
        ]
        outputs = tf.concat([outputs for outputs, _ in runs], axis=-1)
        if mask is not None:
            outputs *= tf.cast(mask, outputs.dtype)
        if self.return_state:
            return self._swap_time(outputs), tf.concat([x for _, last in runs for x in last], -1)
        return self._swap_time(outputs)

    def _run(
        self,
        direction: int,
        inputs: tf.Tensor,  # [time, batch, features]
        given_state: tf.Tensor | None,
        segments: tf.Tensor | None,
        mask: tf.Tensor | None,
        training: bool,
    ) -> tuple[tf.Tensor, Tensors]:
        """One direction's outputs and last state."""
        reverse = direction == 1
        drives = affine(inputs, self.kernels[direction], self.biases[direction])
        weights = self._step_weights(direction)

        keeps = tf.ones_like(inputs[..., :1])
        if segments is not None:
            # Only a change of segment resets: a row's first step takes the initial state.
            same = tf.cast(tf.equal(segments[1:], segments[:-1]), inputs.dtype)[..., None]
            keeps = tf.concat([same, keeps[:1]] if reverse else [keeps[:1], same], axis=0)

        rows = inputs.shape[1] or tf.shape(inputs)[1]
        fresh_parts = self._fresh_state(direction, rows)
        if training and self._has_own_gradient() and mask is None and given_state is None:
            outputs = cells.gru_with_own_gradient(
                scan, fresh_parts[0], drives, keeps, reverse=reverse, **weights
            )
            return outputs, [outputs[0 if reverse else -1]]

        cell = partial(self._cell_function(), **weights)

        def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
            if segments is not None and self.learned_initial_state:
                state = [f + now[1] * (x - f) for x, f in zip(state, fresh_parts, strict=True)]
            elif segments is not None:
                state = [x * now[1] for x in state]
            new = cell(state, now[0])
            if mask is not None:
                new = [tf.where(now[2], x, old) for x, old in zip(new, state, strict=True)]
            return new, new[:1]

        first = fresh_parts if given_state is None else tf.split(given_state, self._state_parts, -1)
        per_step = [drives, keeps] if mask is None else [drives, keeps, mask]
        last, (outputs,) = scan(step, first, per_step, first[:1], reverse, bool(training))
        return outputs, last

    def _step_weights(self, direction: int) -> dict[str, tf.Tensor]:
        weights = {"kernel": tf.convert_to_tensor(self.recurrent_kernels[direction])}
        if self._resets_after:
            weights["bias"] = tf.convert_to_tensor(self.candidate_biases[direction])
        return weights

    def _fresh_state(self, direction: int, rows: tf.Tensor) -> Tensors:
        fresh = tf.zeros([rows, self._state_parts * self.units], self.compute_dtype)
        if self.learned_initial_state:
            fresh += self.initial_states[direction]
        return tf.split(fresh, self._state_parts, axis=-1)

    def _has_own_gradient(self) -> bool:
        return self.own_gradient and self._resets_after and not self.learned_initial_state

    def _cell_function(self) -> Any:
        if self.cell == "lstm":
            return cells.lstm
        return cells.gru_reset_after if self.reset_after else cells.gru_reset_before

    def _swap_time(self, tensor: tf.Tensor | None) -> tf.Tensor | None:
        if tensor is None or self.time_major:
            return tensor
        return tf.transpose(tensor, [1, 0, *range(2, len(tensor.shape))])

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        size = self._directions * self.units
        outputs = (*inputs_shape[:2], size)
        state = (inputs_shape[1 if self.time_major else 0], self._state_parts * size)
        return (outputs, state) if self.return_state else outputs

    def compute_mask(self, inputs: tf.Tensor, previous_mask: tf.Tensor | None) -> Any:
        return (previous_mask, None) if self.return_state else previous_mask

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "units": self.units,
            "cell": self.cell,
            "bidirectional": self.bidirectional,
            "reset_after": self.reset_after,
            "learned_initial_state": self.learned_initial_state,
            "remember_bias": self.remember_bias,
            "return_state": self.return_state,
            "time_major": self.time_major,
            "own_gradient": self.own_gradient,
        }
