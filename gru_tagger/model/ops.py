"""Small tensor helpers that the layers share.

The network's inputs are grids of `[blocks, steps, rows]`. Ids in them are local to a block, so
Keras may split a batch between blocks. Inside, blocks lie side by side: `[steps, lanes]`.
"""

import tensorflow as tf


def to_lanes(grid: tf.Tensor, ids_per_block: tf.Tensor | None = None) -> tf.Tensor:
    """`[blocks, steps, rows, ...]` as `[steps, lanes, ...]`, optionally with ids made global."""
    shape = tf.shape(grid)
    if ids_per_block is not None:
        grid += tf.range(shape[0])[:, None, None] * ids_per_block
    by_step = tf.transpose(grid, [1, 0, *range(2, grid.shape.rank)])
    return tf.reshape(by_step, [shape[1], -1, *grid.shape[3:]])


def to_blocks(lanes: tf.Tensor, grid: tf.Tensor) -> tf.Tensor:
    """`[steps, lanes, features]` as `[blocks, steps, rows, features]`, shaped like `grid`."""
    blocks, steps, rows = tf.unstack(tf.shape(grid))
    return tf.transpose(tf.reshape(lanes, [steps, blocks, rows, lanes.shape[-1]]), [1, 0, 2, 3])


def continues(segments: tf.Tensor, reverse: bool = False) -> tf.Tensor:
    """Whether each step is in the same segment as the one before it (after it, in reverse)."""
    same = tf.equal(segments[1:], segments[:-1])
    edge = tf.not_equal(segments[:1], segments[:1])
    return tf.concat([same, edge] if reverse else [edge, same], axis=0)


def affine(inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor | None = None) -> tf.Tensor:
    """`inputs @ kernel + bias` as one flat product, which TensorFlow fuses with the bias."""
    flat = tf.matmul(tf.reshape(inputs, [-1, kernel.shape[0]]), kernel)
    if bias is not None:
        flat = tf.nn.bias_add(flat, bias)
    result = tf.reshape(flat, tf.concat([tf.shape(inputs)[:-1], [kernel.shape[1]]], axis=0))
    result.set_shape([*inputs.shape[:-1], kernel.shape[1]])
    return result
