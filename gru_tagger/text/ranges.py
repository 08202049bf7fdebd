"""Index arithmetic on ranges that lie end to end."""

import tensorflow as tf


def spread(counts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """For `sum(counts)` items: which count each belongs to, and its index within that."""
    ends = tf.cumsum(counts)
    total = tf.reduce_sum(counts)
    # A running count of the ranges that have ended is several times faster than a search.
    ended = tf.math.unsorted_segment_sum(tf.ones_like(ends), ends, total + 1)
    owner = tf.cumsum(ended)[:-1]
    return owner, tf.range(total) - tf.gather(ends - counts, owner)


def indices(flags: tf.Tensor) -> tf.Tensor:
    """Where a vector is true."""
    return tf.cast(tf.reshape(tf.where(flags), [-1]), tf.int32)
