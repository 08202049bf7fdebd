"""Recurrent and dropout layers that work a window at a time."""

from functools import partial
from typing import Any

import keras
import tensorflow as tf

from gru_tagger.model import cells
from gru_tagger.model.encoder import RecurrentEncoder
from gru_tagger.model.inputs import column, token_mask
from gru_tagger.model.ops import affine, changes, unflatten
from gru_tagger.model.packing import Packing, by_windows
from gru_tagger.model.scan import Tensors


class ReadsTokens:
    """For a layer that is called on `[features, tokens]`, and takes its mask from the tokens."""

    def compute_mask(self, inputs: Tensors, previous_mask: Any) -> tf.Tensor:
        return token_mask(inputs[1])


@keras.saving.register_keras_serializable("gru_tagger")
class WindowEncoder(ReadsTokens, RecurrentEncoder):
    """A `RecurrentEncoder` that runs all windows of a batch side by side, and skips padding.

    Maps `[features, tokens]` to `[batch, time, directions * units]`.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(units, **kwargs)
        self.supports_jit = False  # the number of lanes depends on the data

    def build(self, inputs_shape: list[tuple]) -> None:  # type: ignore[override]
        super().build(inputs_shape[0])

    def call(self, inputs: Tensors, training: bool = False) -> tf.Tensor:  # type: ignore[override]
        def run(packing: Packing, packed: Tensors) -> Tensors:
            return [self._run_direction(packing, *each, training) for each in enumerate(packed)]

        return by_windows(run, inputs, self._directions)

    def _run_direction(
        self, packing: Packing, direction: int, inputs: tf.Tensor, training: bool
    ) -> tf.Tensor:
        drives = affine(inputs, self.kernels[direction], self.biases[direction])
        weights = self._step_weights(direction)
        fresh = self._fresh_state(direction, tf.shape(packing.zeros())[0])
        if training and self._has_own_gradient():
            keeps = tf.ones_like(drives[:, :1])
            return cells.gru_with_own_gradient(packing.scan, fresh[0], drives, keeps, **weights)
        cell = partial(self._cell_function(), **weights)

        def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
            new = cell(state, now[0])
            return new, new[:1]

        return packing.scan(step, fresh, [drives], fresh[:1])[1][0]

    def compute_output_shape(self, inputs_shape: list[tuple]) -> tuple:  # type: ignore[override]
        return super().compute_output_shape(inputs_shape[0])


@keras.saving.register_keras_serializable("gru_tagger")
class WindowDropout(ReadsTokens, keras.layers.Layer):
    """Drops the same features at every token of a window. It is called on `[features, tokens]`."""

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate
        self.seed_generator = keras.random.SeedGenerator()

    def call(self, inputs: Tensors, training: bool = False) -> tf.Tensor:
        features, tokens = inputs
        if not training or not self.rate:
            return features
        opens = tf.cast(tf.reshape(changes(column(tokens, "window")), [-1]), tf.int32)
        ones = tf.ones([tf.reduce_sum(opens), features.shape[-1]], features.dtype)
        kept = keras.random.dropout(ones, self.rate, seed=self.seed_generator)
        return features * unflatten(tf.gather(kept, tf.cumsum(opens) - 1), features)

    def compute_output_shape(self, inputs_shape: list[tuple]) -> tuple:
        return inputs_shape[0]

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"rate": self.rate}
