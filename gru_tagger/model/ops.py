"""Small tensor helpers that the layers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

import tensorflow as tf

Target = Literal["keras", "tagging", "tflite", "xla"]
_target: ContextVar[Target] = ContextVar("target", default="keras")


@contextmanager
def tracing_for(target: Target) -> Iterator[None]:
    """Has the layers leave out what a graph cannot run, or does not need.

    Only Keras needs gradients. TFLite and XLA have neither the fused cell nor a hash. TFLite has no
    list of varying tensors, and XLA no shape that depends on the data, so it takes only one window.
    """
    previous = _target.set(target)
    try:
        yield
    finally:
        _target.reset(previous)


def target() -> Target:
    return _target.get()


def has_all_ops() -> bool:
    return target() in ("keras", "tagging")


def distinct(keys: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """An id for each key, equal for equal keys, and a number above all ids."""
    if target() == "xla":
        return tf.argmax(tf.cast(keys[:, None] == keys, tf.int32), 1, tf.int32), tf.size(keys)
    values, ids = tf.unique(keys)
    return ids, tf.size(values)


def changes(ids: tf.Tensor) -> tf.Tensor:
    """Where ids of `[batch, time]`, which are never negative, differ from the step before."""
    return tf.not_equal(ids, tf.pad(ids + 1, [[0, 0], [1, 0]])[:, :-1] - 1)


def affine(inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor | None = None) -> tf.Tensor:
    """`inputs @ kernel + bias` as one flat product, which TensorFlow fuses with the bias."""
    if inputs.shape.rank == 2:
        product = tf.matmul(inputs, kernel)
        return product if bias is None else tf.nn.bias_add(product, bias)
    return unflatten(affine(flatten(inputs), kernel, bias), inputs)


def flatten(features: tf.Tensor) -> tf.Tensor:
    """A row for each vector along the last axis."""
    return tf.reshape(features, [-1, features.shape[-1]])


def unflatten(rows: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """The rows, with all but the last axis of `like`."""
    result = tf.reshape(rows, tf.concat([tf.shape(like)[:-1], [rows.shape[-1]]], axis=0))
    result.set_shape([*like.shape[:-1], rows.shape[-1]])
    return result


def dense_gather(table: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """`table[rows]` with a dense gradient: optimizers sort a sparse one, which costs more."""
    if target() != "keras":
        return tf.gather(tf.convert_to_tensor(table), rows)

    @tf.custom_gradient
    def with_dense_gradient(table: tf.Tensor) -> tuple[tf.Tensor, Any]:
        return table, tf.convert_to_tensor

    return tf.gather(with_dense_gradient(tf.convert_to_tensor(table)), rows)
