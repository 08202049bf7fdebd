"""Running many windows side by side, with no padding.

Each window gets a lane, the longest first. Packed order is every lane's first token, then every
second token, and so on, so a step is one slice, and the lanes that still run are its first rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from gru_tagger.model.inputs import column
from gru_tagger.model.ops import changes, flatten, target, unflatten
from gru_tagger.model.scan import StepFunction, Tensors, scan
from gru_tagger.text.ranges import indices, spread


class Packing(NamedTuple):
    """The packed order of some windows' tokens, reading forward and reading backward."""

    lanes: tf.Tensor  # [steps] how many windows still run
    forward: tf.Tensor  # [tokens] the token at each packed place
    backward: tf.Tensor

    @classmethod
    def of_ranges(cls, starts: tf.Tensor, lengths: tf.Tensor) -> "Packing":
        longest_first, order = tf.math.top_k(lengths, tf.size(lengths))
        steps = tf.maximum(tf.reduce_max(lengths), 0)
        ending = tf.math.unsorted_segment_sum(tf.ones_like(lengths), lengths - 1, steps)
        lanes = tf.cumsum(ending, reverse=True)
        step, lane = spread(lanes)
        first = tf.gather(starts, order)
        last = first + longest_first - 1
        return cls(lanes, tf.gather(first, lane) + step, tf.gather(last, lane) - step)

    @classmethod
    def of_ids(cls, window: tf.Tensor) -> "Packing":
        """From each token's window, `[batch, time]`, with 0 for padding. Tokens count by rows."""
        flat = tf.reshape(window, [-1])
        if target() == "xla":
            return OneWindow.of(tf.reduce_sum(tf.cast(flat > 0, tf.int32)), tf.size(flat))
        edges = tf.concat([indices(tf.reshape(changes(window), [-1])), [tf.size(flat)]], axis=0)
        starts, stops = edges[:-1], edges[1:]
        real = indices(tf.gather(flat, starts) > 0)
        return cls.of_ranges(tf.gather(starts, real), tf.gather(stops - starts, real))

    def scan(
        self,
        step: StepFunction,
        state: Tensors,
        inputs: Tensors,
        like: Tensors,
        reverse: bool = False,
    ) -> tuple[Tensors, Tensors]:
        """As `scan.scan`, for inputs and outputs in packed order. `state` has a row a lane.

        In reverse, lanes join as the steps go by, each with a state of zeros.
        """
        steps, stops = tf.size(self.lanes), self.lanes[:, None]
        read, arrays = (self._buffers if target() == "tflite" else self._lists)(inputs, like)

        def resized(part: tf.Tensor, stop: tf.Tensor) -> tf.Tensor:
            if reverse:
                return tf.pad(part, [[0, stop[0] - tf.shape(part)[0]], [0, 0]])
            return tf.strided_slice(part, [0], stop)

        def body(count: tf.Tensor, state: Tensors, arrays: Sequence[Any]) -> tuple:
            time = steps - 1 - count if reverse else count
            stop = tf.gather(stops, time)
            new_state, outputs = step([resized(part, stop) for part in state], read(time))
            for new, old in zip(new_state, state, strict=True):
                new.set_shape(_any_rows(old))
            written = [array.write(time, x) for array, x in zip(arrays, outputs, strict=True)]
            return count + 1, list(new_state), written

        state = [part[:0] if reverse else part for part in state]
        _, state, arrays = tf.while_loop(
            lambda count, *_: count < steps,
            body,
            (0, state, arrays),
            (
                tf.TensorShape([]),
                [_any_rows(part) for part in state],
                tf.nest.map_structure(lambda array: getattr(array, "shape", None), arrays),
            ),
            parallel_iterations=1,
        )
        return state, [array.concat() for array in arrays]

    def zeros(self, *shape: int, dtype: tf.DType = tf.float32) -> tf.Tensor:
        """A state to start from."""
        return tf.zeros([tf.reduce_sum(self.lanes[:1]), *shape], dtype)

    def _lists(self, inputs: Tensors, like: Tensors) -> tuple[Callable, list]:
        def empty(like: tf.Tensor) -> tf.TensorArray:
            # One spare entry, since `concat` needs one even where there is no token.
            array = tf.TensorArray(
                like.dtype, steps + 1, infer_shape=False, element_shape=_any_rows(like)
            )
            return array.write(steps, tf.zeros([0, *like.shape[1:]], like.dtype))

        def split(whole: tf.Tensor) -> tf.TensorArray:
            array = tf.TensorArray(
                whole.dtype, steps, infer_shape=False, element_shape=_any_rows(whole)
            )
            return array.split(whole, lengths)

        steps, lengths = tf.size(self.lanes), tf.cast(self.lanes, tf.int64)
        lists = [split(whole) for whole in inputs]
        return lambda time: [each.read(time) for each in lists], [empty(x) for x in like]

    def _buffers(self, inputs: Tensors, like: Tensors) -> tuple[Callable, list]:
        stops = tf.cumsum(self.lanes)
        starts = stops - self.lanes
        buffers = [
            _Buffer(tf.zeros([tf.size(self.forward), *x.shape[1:]], x.dtype), starts) for x in like
        ]
        return lambda time: [whole[starts[time] : stops[time]] for whole in inputs], buffers


class OneWindow(Packing):
    """One lane in shapes that do not depend on its length, with the padding last both ways."""

    @classmethod
    def of(cls, length: tf.Tensor, size: tf.Tensor) -> "OneWindow":
        every = tf.range(size)
        is_token = every < length
        return cls(
            tf.cast(is_token, tf.int32), every, tf.where(is_token, length - 1 - every, every)
        )

    def scan(
        self,
        step: StepFunction,
        state: Tensors,
        inputs: Tensors,
        like: Tensors,
        reverse: bool = False,
    ) -> tuple[Tensors, Tensors]:
        lane = [x[:, None] for x in inputs]
        state, outputs = scan(step, state, lane, like, reverse, stop=tf.reduce_sum(self.lanes))
        return state, [x[:, 0] for x in outputs]

    def zeros(self, *shape: int, dtype: tf.DType = tf.float32) -> tf.Tensor:
        return tf.zeros([1, *shape], dtype)


def by_windows(
    run: Callable[[Packing, Tensors], Tensors],
    inputs: Tensors,
    directions: int,
) -> tf.Tensor:
    """Has `run` map each direction's features to states, in packed order, and pads the result."""
    features, tokens = inputs
    packing, flat = Packing.of_ids(column(tokens, "window")), flatten(features)
    orders = [packing.forward, packing.backward][:directions]
    states = run(packing, [tf.gather(flat, order) for order in orders])

    # One table of each direction's states under a row of zeros, which padding points to.
    units = states[0].shape[-1]
    zero = tf.zeros([1, units], flat.dtype)
    table = tf.concat([rows for state in states for rows in (zero, state)], axis=0)
    places = [
        places_of(order, tf.shape(flat)[0]) + direction * (tf.size(order) + 1)
        for direction, order in enumerate(orders)
    ]
    outputs = tf.gather(table, tf.stack(places, axis=1))
    return unflatten(tf.reshape(outputs, [-1, directions * units]), features)


def places_of(order: tf.Tensor, tokens: tf.Tensor) -> tf.Tensor:
    """Each token's place in an order, counted from 1, and 0 for one that is not in it."""
    return tf.math.unsorted_segment_sum(tf.range(1, tf.size(order) + 1), order, tokens)


def _any_rows(tensor: tf.Tensor) -> tf.TensorShape:
    return tf.TensorShape([None, *tensor.shape[1:]])


class _Buffer(NamedTuple):
    """What `Packing.scan` needs of a `TensorArray`, on one tensor."""

    values: tf.Tensor
    starts: tf.Tensor

    def write(self, time: tf.Tensor, rows: tf.Tensor) -> "_Buffer":
        # Despite its home, TFLite has this op built in.
        from tensorflow.compiler.tf2xla.python.xla import dynamic_update_slice

        corner = tf.stack([self.starts[time], *[0] * (rows.shape.rank - 1)])
        return self._replace(values=dynamic_update_slice(self.values, rows, corner))

    def concat(self) -> tf.Tensor:
        return self.values
