"""The loop over time for a padded batch."""

from collections.abc import Callable, Sequence

import tensorflow as tf

Tensors = Sequence[tf.Tensor]
StepFunction = Callable[[Tensors, Tensors], tuple[Tensors, Tensors]]
Scan = Callable[[StepFunction, Tensors, Tensors, Tensors, bool], tuple[Tensors, Tensors]]


def scan(
    step: StepFunction,
    state: Tensors,
    inputs: Tensors,
    like: Tensors,
    reverse: bool = False,
    for_autodiff: bool = False,
    stop: tf.Tensor | None = None,
) -> tuple[Tensors, Tensors]:
    """Runs `state, outputs = step(state, inputs at t)` along the inputs' first axis.

    Args:
        like: Tensors with the type and shape of one step's outputs.
        for_autodiff: Copies the inputs apart first. A slice is free, but its gradient is as
            large as the whole input at every step.
        stop: Run only so many steps, and leave the other outputs zero.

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

    _, state, arrays = tf.while_loop(
        lambda count, *_: count < (steps if stop is None else stop),
        body,
        (0, list(state), [tf.TensorArray(x.dtype, steps, element_shape=x.shape) for x in like]),
        parallel_iterations=1,
        # XLA sizes a gradient's buffers by it; elsewhere it is one more test at every step.
        maximum_iterations=steps if for_autodiff else None,
    )
    return state, [array.stack() for array in arrays]
