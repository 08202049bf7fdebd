"""The one loop over time, shared by the recurrent cells and the decoder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import tensorflow as tf

Tensors = Sequence[tf.Tensor]
Step = Callable[[Tensors, Tensors], tuple[Tensors, Tensors]]

_use_tensor_lists = ContextVar("use_tensor_lists", default=True)


@contextmanager
def without_tensor_lists() -> Iterator[None]:
    """Traces scans for TFLite, whose built-in ops cannot list tensors whose shape varies."""
    previous = _use_tensor_lists.set(False)
    try:
        yield
    finally:
        _use_tensor_lists.reset(previous)


def scan(
    step: Step,
    state: Tensors,
    inputs: Tensors,
    like: Tensors,
    reverse: bool = False,
    for_autodiff: bool = False,
) -> tuple[Tensors, Tensors]:
    """Runs `state, outputs = step(state, inputs at t)` along the inputs' first axis.

    Args:
        like: Tensors with the type and shape of one step's outputs.
        for_autodiff: Copies the inputs apart first. A slice is free, but its gradient is as
            large as the whole input at every step.

    Returns:
        The last state, and the outputs stacked in the inputs' order.
    """
    steps = inputs[0].shape[0] or tf.shape(inputs[0])[0]
    if for_autodiff:
        readers = [tf.TensorArray(x.dtype, steps).unstack(x).read for x in inputs]
    else:
        readers = [x.__getitem__ for x in inputs]

    def body(count: tf.Tensor, state: Tensors, arrays: Sequence[tf.TensorArray]) -> tuple:
        time = steps - 1 - count if reverse else count
        new_state, outputs = step(state, [read(time) for read in readers])
        for new, old in zip(new_state, state, strict=True):
            new.set_shape(old.shape)
        written = [array.write(time, x) for array, x in zip(arrays, outputs, strict=True)]
        return count + 1, list(new_state), written

    if _use_tensor_lists.get():
        arrays = [tf.TensorArray(x.dtype, steps, element_shape=x.shape) for x in like]
    else:
        arrays = [_Buffer.empty(steps, x) for x in like]
    _, state, arrays = tf.while_loop(
        lambda count, *_: count < steps,
        body,
        (0, list(state), arrays),
        parallel_iterations=1,
        # XLA sizes a gradient's buffers by it; elsewhere it is one more test at every step.
        maximum_iterations=steps if for_autodiff else None,
    )
    return state, [array.stack() for array in arrays]


class _Buffer(NamedTuple):
    """What `scan` needs of a `TensorArray`, on one tensor."""

    values: tf.Tensor

    @classmethod
    def empty(cls, steps: tf.Tensor, like: tf.Tensor) -> "_Buffer":
        values = tf.zeros(tf.concat([[steps], tf.shape(like)], axis=0), like.dtype)
        values.set_shape([None, *like.shape])
        return cls(values)

    def write(self, time: tf.Tensor, value: tf.Tensor) -> "_Buffer":
        # Despite its home, TFLite has this op built in.
        from tensorflow.compiler.tf2xla.python.xla import dynamic_update_slice

        corner = tf.stack([time, *[0] * value.shape.rank])
        return _Buffer(dynamic_update_slice(self.values, value[None], corner))

    def stack(self) -> tf.Tensor:
        return self.values
