"""Sums and maxima over the legal tag sequences of each window.

Between two tokens a sequence is either outside any entity, or inside one of some label. A scan
over those states costs time in step with the tags, not with their square. It keeps the weight of
each inside state as a multiple of the outside state's, so nothing needs rescaling.
"""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from gru_tagger.model.ops import target
from gru_tagger.model.packing import OneWindow, Packing, places_of
from gru_tagger.model.scan import Tensors
from gru_tagger.model.tagset import BEGIN, END, INSIDE, SINGLE, TagSet
from gru_tagger.text.ranges import indices

_LOWEST_LOGIT = -25.0  # relative to the token's best; no product of two weights underflows
_NEGLIGIBLE = 1e-8  # the weight of two tags, against the best two at their places
FORBIDDEN = -1e4


def without_outside(logits: tf.Tensor) -> tf.Tensor:
    """The logits with O ruled out, for a model of token classes."""
    return logits + np.eye(1, logits.shape[-1], dtype="float32")[0] * FORBIDDEN


class Lattice:
    """The tag sequences of windows that lie end to end, from logits of `[tokens, tags]`."""

    def __init__(
        self, logits: tf.Tensor, lengths: tf.Tensor, tagset: TagSet, token_classes: bool = False
    ) -> None:
        self._tagset, self._labels = tagset, len(tagset.labels)
        self._count = tf.shape(logits)[0]
        if token_classes:
            logits = without_outside(logits)
        shifted = logits - tf.reduce_max(logits, axis=1, keepdims=True)
        weights = tf.exp(tf.maximum(shifted, _LOWEST_LOGIT))
        if token_classes:
            weights *= tf.cast(shifted > FORBIDDEN / 2, weights.dtype)
        self._outside, self._begin, self._inside, self._end, self._single = tf.split(
            weights, [1] + [self._labels] * 4, axis=1
        )
        self._packing = self._independent_stretches(lengths)

    def _independent_stretches(self, lengths: tf.Tensor) -> Packing:
        """The windows, cut wherever no entity can cross: most places, so a scan has few steps."""
        if target() == "xla":
            return OneWindow.of(lengths[0], self._count)
        goes_on = tf.reduce_sum(self._begin + self._inside, axis=1)
        goes_back = tf.reduce_sum(self._inside + self._end, axis=1)
        is_cut = tf.pad(goes_on, [[1, 0]])[:-1] * goes_back < _NEGLIGIBLE
        first = tf.cumsum(lengths, exclusive=True)
        is_first = tf.math.unsorted_segment_sum(lengths, first, self._count) > 0
        starts = indices(is_cut | is_first)
        return Packing.of_ranges(starts, tf.concat([starts, [self._count]], axis=0)[1:] - starts)

    def marginals(self) -> tf.Tensor:
        """Each tag's probability at each token, `[tokens, tags]`."""
        stay = self._outside + tf.reduce_sum(self._single, axis=1, keepdims=True)
        packing = self._packing
        # Read backwards, E opens an entity and B closes it, so one scan serves both directions.
        forward = tf.concat([stay, self._begin, self._inside, self._end], axis=1)
        backward = tf.concat([stay, self._end, self._inside, self._begin], axis=1)
        moves = [tf.gather(forward, packing.forward), tf.gather(backward, packing.backward)]
        both = tf.unstack(self._open_before(tf.stack(moves, 1), tf.add, tf.reduce_sum), axis=1)
        before = self._unpacked(both[0], packing.forward)
        after = self._unpacked(both[1], packing.backward)
        inside = before * self._inside * after
        parts = [self._outside, self._begin * after, inside, before * self._end, self._single]
        joint = tf.concat(parts, axis=1)
        return joint * (1 / tf.reduce_sum(joint, axis=1, keepdims=True))

    def best_tags(self) -> tf.Tensor:
        """The most probable legal sequence, `[tokens]`, by the Viterbi algorithm."""
        packing, tag = self._packing, self._tagset.tag
        alone = tf.concat([self._outside, self._single], axis=1)
        stay = tf.reduce_max(alone, axis=1, keepdims=True)
        moves = tf.concat([stay, self._begin, self._inside, self._end], axis=1)
        opened = self._open_before(tf.gather(moves, packing.forward), tf.maximum, tf.reduce_max)
        opened = self._unpacked(opened, packing.forward)

        # State 0 is outside and state 1 + label is inside. For each, the best state before it:
        to_closed = tf.concat([stay, opened * self._end], axis=1)
        before_closed = tf.argmax(to_closed, axis=1, output_type=tf.int32)
        goes_on = tf.cast(opened * self._inside > self._begin, tf.int32)
        before_open = goes_on * tf.range(1, self._labels + 1)
        pointers = tf.reshape(tf.concat([before_closed[:, None], before_open], axis=1), [-1])

        def step_back(state: Tensors, row: Tensors) -> tuple[Tensors, Tensors]:
            return [tf.gather(pointers, row[0] + state[0])], state

        closed, states = [packing.zeros(dtype=tf.int32)], self._labels + 1
        _, (after,) = packing.scan(step_back, closed, [packing.backward * states], closed)
        after = self._unpacked(after, packing.backward)
        before = tf.gather(pointers, tf.range(self._count) * states + after)

        best_alone = tf.argmax(alone, axis=1, output_type=tf.int32)
        alone_tag = tf.where(best_alone > 0, tag(SINGLE, best_alone - 1), 0)
        open_tag = tag(tf.where(before > 0, INSIDE, BEGIN), after - 1)
        return tf.where(after > 0, open_tag, tf.where(before > 0, tag(END, before - 1), alone_tag))

    def span_shares(self, tags: tf.Tensor) -> tf.Tensor:
        """A term a token, whose sum over an entity is the log of its probability.

        The tags form a Markov chain, so that probability is the product of the tags' marginals,
        divided by the probability of being inside the entity between each two of its tokens.
        """
        tagset, marginals = self._tagset, tf.reshape(self.marginals(), [-1])
        rows = tf.range(self._count) * len(tagset)

        def probability_of(tag: tf.Tensor) -> tf.Tensor:
            return tf.gather(marginals, rows + tag) + 1e-30

        label = tagset.label(tags)
        inside = probability_of(tagset.tag(BEGIN, label)) + probability_of(
            tagset.tag(INSIDE, label)
        )
        return tf.math.log(probability_of(tags) / tf.where(tagset.goes_on(tags), inside, 1.0))

    def _open_before(self, moves: tf.Tensor, combine: Callable, reduce: Callable) -> tf.Tensor:
        """The weight of being inside each label before each token, in packed order."""

        def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
            stay, begin, inside, end = tf.split(now[0], [1] + [self._labels] * 3, axis=-1)
            closed = combine(stay, reduce(state[0] * end, axis=-1, keepdims=True))
            return [combine(begin, state[0] * inside) / closed], state

        none_open = [self._packing.zeros(*moves.shape[1:-1], self._labels)]
        return self._packing.scan(step, none_open, [moves], none_open)[1][0]

    def _unpacked(self, values: tf.Tensor, order: tf.Tensor) -> tf.Tensor:
        return tf.gather(values, places_of(order, self._count) - 1)
