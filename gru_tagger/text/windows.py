"""Cutting documents into windows, and packing windows into the rows of a grid.

The recurrent state runs through a window, across sentences. Where a document is cut depends on
that document alone.
"""

from typing import NamedTuple

import tensorflow as tf

from gru_tagger.text.tokenizer import Tokens

STRIDE = 64  # there is one cut in each stretch of this many tokens
OVERLAP = 10  # tokens shared with the neighbour, on each side of a cut inside a sentence
WINDOWS_PER_PASSAGE = 16  # the reach of document memory
UNCUT_TOKENS = STRIDE * 3 // 2 - 1  # a document up to this long is one window
REACH = (STRIDE - OVERLAP) // 2 - 1  # keeps cuts further apart than the overlap
_MAX_ROWS = 64

SENTENCE_BREAK = 3  # of `break_strengths`: from here up, no entity is expected to cross
BREAK_PATTERNS = {
    "capital": r"\p{Lu}.*",
    "stop": "[.?!।؟]",
    "title": r"\p{Lu}\pL{0,3}",
    "continuation": r"[\p{Ll}\pN].*",
    "wide_stop": "[。？！]",
    "unfinished": r"\pL.*|[-,&]",
    "pause": "[,;:，；、]",
}


class Windows(NamedTuple):
    """Ranges of tokens. A window answers for the entities that start in its core."""

    start: tf.Tensor
    stop: tf.Tensor
    core_start: tf.Tensor
    core_stop: tf.Tensor
    passage: tf.Tensor  # ascending; the windows of a passage share memory


def break_strengths(tokens: Tokens) -> tf.Tensor:
    """How safe it is to cut before each token, from 0 (between two words) to 4."""

    def matches(name: str, back: int = 0) -> tf.Tensor:
        pattern = BREAK_PATTERNS[name]
        by_token = tf.gather(tf.strings.regex_full_match(tokens.words, pattern), tokens.piece)
        return tf.roll(by_token, back, axis=0)

    new_line = tf.gather(tokens.starts_line(), tokens.piece)
    spaced = tf.gather(tf.not_equal(tokens.pieces, tokens.words), tokens.piece)
    capital = matches("capital")
    after_stop = matches("stop", 1) & ~matches("title", 2)  # but not "St." or "Prof."
    sentence = (after_stop & spaced & ~matches("continuation")) | matches("wide_stop", 1)
    after_word = matches("unfinished", 1)  # a line that ends so may be wrapped inside a name
    pause = matches("pause", 1) | new_line
    plain = ~capital & ~tf.roll(capital, 1, axis=0)
    weak = tf.where(pause, 2, tf.cast(plain, tf.int32))
    return tf.where(sentence, 4, tf.where(new_line & ~after_word, SENTENCE_BREAK, weak))


def cut_windows(tokens: Tokens) -> Windows:
    """Cuts at the safest place near each multiple of `STRIDE` tokens."""
    lengths = tokens.first_token[1:] - tokens.first_token[:-1]
    counts = tf.where(lengths > 0, tf.maximum((lengths + STRIDE // 2) // STRIDE, 1), 0)
    document, index = spread(counts)
    origin = tf.gather(tokens.first_token, document)

    strengths = break_strengths(tokens)
    shifts = tf.range(-REACH, REACH + 1)
    places = tf.clip_by_value(
        (origin + index * STRIDE)[:, None] + shifts, 0, tf.size(strengths) - 1
    )
    merits = tf.gather(strengths, places) * STRIDE - tf.abs(shifts)
    best = origin + index * STRIDE + tf.argmax(merits, axis=1, output_type=tf.int32) - REACH
    cut = tf.where(index > 0, best, origin)
    overlap = tf.where((index > 0) & (tf.gather(strengths, cut) < SENTENCE_BREAK), OVERLAP, 0)

    document_end = tf.gather(tokens.first_token, document + 1)
    core_stop = tf.concat([cut, tokens.first_token[-1:]], axis=0)[1:]
    stop = tf.minimum(core_stop + tf.roll(overlap, -1, axis=0), document_end)
    passage = tf.cumsum(tf.cast(tf.equal(index % WINDOWS_PER_PASSAGE, 0), tf.int32)) - 1
    return Windows(cut - overlap, stop, cut, core_stop, passage)


def spread(counts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """For `sum(counts)` items: which count each belongs to, and its index within that."""
    ends = tf.cumsum(counts)
    items = tf.range(tf.reduce_sum(counts))
    owner = tf.searchsorted(ends, items, side="right")
    return owner, items - tf.gather(ends - counts, owner)


def pack_rows(lengths: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each window's row and first step, and the shape `[steps, rows]` of a nearly full grid."""
    count = tf.size(lengths)
    longest_first, order = tf.math.top_k(lengths, count)
    rows = tf.minimum(-(-tf.reduce_sum(lengths) // longest_first[0]), _MAX_ROWS)
    rounds = -(-count // rows)
    hands = tf.reshape(tf.pad(longest_first, [[0, rounds * rows - count]]), [rounds, rows])

    def deal(dealt: tuple[tf.Tensor, ...], hand: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """The emptiest row gets the longest window of the hand."""
        _, emptiest_first = tf.math.top_k(-dealt[0], rows)
        filled = tf.gather(dealt[0], emptiest_first)
        loads = tf.gather(filled + hand, tf.math.invert_permutation(emptiest_first))
        return loads, emptiest_first, filled

    loads, row, step = tf.scan(deal, hands, (tf.zeros([rows], tf.int32),) * 3)
    rank = tf.math.invert_permutation(order)
    row, step = (tf.gather(tf.reshape(dealt, [-1]), rank) for dealt in (row, step))
    return row, step, tf.stack([tf.reduce_max(loads), rows])
