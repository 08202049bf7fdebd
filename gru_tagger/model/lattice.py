"""Sums and maxima over all legal tag sequences: a CRF whose transitions are allowed or not.

Tags are numbered O, then B, I, E and S for each label in turn: `1 + part * labels + label`.
Between two tokens a sequence is either outside any entity, or inside one of some label. A scan
over those `labels + 1` states costs time in step with the tags, not with their square.

Tensors here are `[steps, tags, lanes]`: with lanes last, every operation is a long vector.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from gru_tagger.model.scan import Tensors, scan

BEGIN, INSIDE, END, SINGLE = range(4)
FORBIDDEN = -1e4
_LOWEST_LOGIT = -25.0  # relative to the token's best; no product of two weights underflows


class Weights(NamedTuple):
    """Each tag's unnormalised probability: `[steps, 1, lanes]` for O, else a row a label."""

    outside: tf.Tensor
    begin: tf.Tensor
    inside: tf.Tensor
    end: tf.Tensor
    single: tf.Tensor

    @classmethod
    def split(cls, tags: tf.Tensor) -> "Weights":
        labels = tags.shape[1] // 4
        return cls(*tf.split(tags, [1] + [labels] * 4, axis=1))


def tag_weights(logits: tf.Tensor) -> tf.Tensor:
    """Logits of `[steps, lanes, tags]` as weights of `[steps, tags, lanes]`."""
    logits = tf.transpose(logits, [0, 2, 1])
    shifted = logits - tf.reduce_max(logits, axis=1, keepdims=True)
    allowed = tf.cast(shifted > FORBIDDEN / 2, logits.dtype)
    return tf.exp(tf.maximum(shifted, _LOWEST_LOGIT)) * allowed


def marginals(weights: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each tag's probability at each step, and each lane's log of the sum over all sequences."""
    w = Weights.split(weights)
    stay = w.outside + tf.reduce_sum(w.single, axis=1, keepdims=True)

    def both_ways(forward: tf.Tensor, backward: tf.Tensor) -> tf.Tensor:
        return tf.concat([forward, tf.reverse(backward, [0])], axis=-1)

    # Read backwards, E opens an entity and B closes it, so one scan serves both directions.
    closed, opened, scales = _states_before(
        both_ways(stay, stay),
        both_ways(w.begin, w.end),
        both_ways(w.inside, w.inside),
        both_ways(w.end, w.begin),
        tf.add,
        tf.reduce_sum,
    )
    closed_before, closed_after = tf.split(closed, 2, axis=-1)
    open_before, open_after = tf.split(opened, 2, axis=-1)
    closed_after, open_after = tf.reverse(closed_after, [0]), tf.reverse(open_after, [0])
    around = closed_before * closed_after
    joint = tf.concat(
        [
            around * w.outside,
            closed_before * w.begin * open_after,
            open_before * w.inside * open_after,
            open_before * w.end * closed_after,
            around * w.single,
        ],
        axis=1,
    )
    log_total = tf.reduce_sum(tf.math.log(tf.split(scales, 2, axis=-1)[0]), axis=[0, 1])
    return joint * (1 / tf.reduce_sum(joint, axis=1, keepdims=True)), log_total


def best_tags(weights: tf.Tensor) -> tf.Tensor:
    """The most probable legal sequence, `[steps, lanes]`, by the Viterbi algorithm."""
    w = Weights.split(weights)
    labels = w.begin.shape[1]
    alone = tf.concat([w.outside, w.single], axis=1)
    stay = tf.reduce_max(alone, axis=1, keepdims=True)
    closed, opened, _ = _states_before(stay, w.begin, w.inside, w.end, tf.maximum, tf.reduce_max)

    # State 0 is outside and state 1 + label is inside. For each, the best state before it:
    to_closed = tf.concat([closed * stay, opened * w.end], axis=1)
    before_closed = tf.argmax(to_closed, axis=1, output_type=tf.int32)
    goes_on = tf.cast(opened * w.inside > closed * w.begin, tf.int32)
    before_open = goes_on * tf.range(1, labels + 1)[:, None]
    pointers = tf.concat([before_closed[:, None], before_open], axis=1)

    lanes = weights.shape[2] or tf.shape(weights)[2]
    lane = tf.range(lanes)
    flat = tf.reshape(pointers * lanes + lane, [-1, (labels + 1) * lanes])
    _, (after,) = scan(lambda at, x: ([tf.gather(x[0], at[0])], at), [lane], [flat], [lane], True)
    after //= lanes
    before = tf.concat([tf.zeros_like(after[:1]), after[:-1]], axis=0)

    best_alone = tf.argmax(alone, axis=1, output_type=tf.int32)
    alone_tag = tf.where(best_alone > 0, best_alone + SINGLE * labels, 0)
    open_tag = after + tf.where(before > 0, INSIDE, BEGIN) * labels
    return tf.where(after > 0, open_tag, tf.where(before > 0, before + END * labels, alone_tag))


def span_shares(probabilities: tf.Tensor, tags: tf.Tensor) -> tf.Tensor:
    """Terms of `[steps, lanes]` whose sum over an entity is the log of its probability.

    The tags form a Markov chain, so that probability is the product of the tags' marginals,
    divided by the probability of being inside the entity between each two of its tokens.
    """
    labels = probabilities.shape[1] // 4
    every_tag = tf.range(probabilities.shape[1])[:, None]

    def probability_of(tag: tf.Tensor) -> tf.Tensor:
        chosen = tf.cast(tf.equal(tag[:, None], every_tag), probabilities.dtype)
        return tf.reduce_sum(probabilities * chosen, axis=1) + 1e-30

    own = probability_of(tags)
    twin = probability_of(tf.where(tags > labels, tags - labels, tags + labels))  # B for I, I for B
    goes_on = (tags > 0) & (tags <= END * labels)
    return tf.math.log(tf.where(goes_on, own / (own + twin), own))


def _states_before(
    stay: tf.Tensor,
    begin: tf.Tensor,
    inside: tf.Tensor,
    end: tf.Tensor,
    combine: Callable,
    reduce: Callable,
) -> Tensors:
    """The weight of being outside and inside before each step, and each step's rescaling."""

    def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensors]:
        (closed, opened), (stay, begin, inside, end) = state, now
        new_closed = combine(closed * stay, reduce(opened * end, axis=0, keepdims=True))
        new_opened = combine(closed * begin, opened * inside)
        scale = combine(new_closed, reduce(new_opened, axis=0, keepdims=True))
        return [new_closed / scale, new_opened / scale], [closed, opened, scale]

    first = [tf.ones_like(stay[0]), tf.zeros_like(begin[0])]
    return scan(step, first, [stay, begin, inside, end], [*first, first[0]])[1]
