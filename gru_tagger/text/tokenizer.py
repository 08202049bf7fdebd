"""Texts to tokens with offsets, inside the graph.

Strings are slow and text repeats itself, so all string work is done once for each distinct thing:
a chunk (what lies between two spaces), a piece (a token with the gap before it), a word, a gap.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import tensorflow as tf

from gru_tagger.text.normalising import hide_markup, split_at
from gru_tagger.text.ranges import indices, spread
from gru_tagger.tokens import DASH, GAP_PATTERN, GAP_PATTERNS, HYPHEN, Gap, TextRules

HYPHEN_WORD, DASH_WORD, _NO_WORD = range(3)  # the first entries of `Tokens.words`


class Tokens(NamedTuple):
    """The tokens of several texts, end to end."""

    word: tf.Tensor  # [tokens] index into `words`
    gap: tf.Tensor  # [tokens] the `Gap` before each
    document: tf.Tensor  # [tokens] index of the token's text
    first_token: tf.Tensor  # [texts + 1] where each text's tokens start
    words: tf.Tensor  # [distinct] strings, as written
    # For offsets. A piece may also be a gap with no token after it.
    place: tf.Tensor  # [tokens] index into `piece`
    piece: tf.Tensor  # [all pieces] index into `pieces`
    first_piece: tf.Tensor  # [texts + 1]
    pieces: tf.Tensor  # [distinct] strings

    def offsets(
        self, first: tf.Tensor, last: tf.Tensor, measure: Callable[[tf.Tensor], tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Where spans of tokens start and end in their texts, by a measure of string length."""
        lengths = tf.gather(measure(self.pieces), self.piece)
        ends = tf.cumsum(lengths)
        opening = tf.gather(self.first_piece, tf.gather(self.document, first))
        origin = tf.gather(ends - lengths, opening) + 1  # `tokenize` puts a space before each text
        first_length = measure(tf.gather(self.words, tf.gather(self.word, first)))
        start = tf.gather(ends, tf.gather(self.place, first)) - first_length - origin
        return start, tf.gather(ends, tf.gather(self.place, last)) - origin

    def text_stop(self, token: tf.Tensor) -> tf.Tensor:
        """One past the last token of each of these tokens' texts."""
        return tf.gather(self.first_token, tf.gather(self.document, token) + 1)

    def every_offset(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Where each token starts and ends in its text, in code points."""
        every = tf.range(tf.size(self.word))
        return self.offsets(every, every, code_points)


def code_points(strings: tf.Tensor) -> tf.Tensor:
    """Each string's length as Python counts it."""
    return tf.strings.length(strings, unit="UTF8_CHAR")


def encode(texts: Iterable[str]) -> tf.Tensor:
    """UTF-8, with "?" for a lone surrogate so that offsets stay as they were."""
    return tf.constant([text.encode(errors="replace") for text in texts], tf.string)


def tokenize(texts: tf.Tensor, rules: TextRules) -> Tokens:
    """Splits a vector of valid UTF-8 strings."""
    texts = tf.strings.regex_replace(texts, r"\x00", " ")  # the split op stops at a NUL
    if rules.normalise:
        texts = hide_markup(texts)
    cells, every_chunk, _ = tf.raw_ops.StringSplitV2(input=texts, sep=" ")
    chunks, chunk = tf.unique(every_chunk)
    # Most chunks are one plain word, which is far quicker to see than to split off.
    is_word, spaced = tf.strings.regex_full_match(chunks, "[0-9A-Za-z]+"), " " + chunks
    split = split_at(tf.where(is_word, "", spaced), f"{GAP_PATTERN}(?:{rules.token_pattern})")
    pieces, piece_in_chunks = tf.unique(tf.concat([tf.where(is_word, spaced, ""), split.values], 0))
    count = tf.size(chunks)
    starts = tf.where(is_word, tf.range(count), split.splits[:-1] + count)
    lengths = tf.maximum(split.splits[1:] - split.splits[:-1], 1)

    owner, index = spread(tf.gather(lengths, chunk))
    piece = tf.gather(piece_in_chunks, tf.gather(starts, tf.gather(chunk, owner)) + index)
    text = tf.gather(tf.cast(cells[:, 0], tf.int32), owner)
    return tokens_of_pieces(pieces, piece, text, tf.size(texts))


def tokens_of_pieces(
    pieces: tf.Tensor,
    piece: tf.Tensor,
    text: tf.Tensor,
    texts: tf.Tensor,
    starts_line: tf.Tensor | bool = True,
) -> Tokens:
    """Tokens from the distinct pieces, and from each piece's index and text.

    Args:
        starts_line: Whether each text does. One that goes on from an earlier chunk does not.
    """
    bare = tf.strings.regex_replace(pieces, f"^{GAP_PATTERN}", "", replace_global=False)
    words, word_of_piece = tf.unique(tf.concat([[HYPHEN, DASH, ""], bare], axis=0))
    word = tf.gather(word_of_piece[_NO_WORD + 1 :], piece)
    is_token = tf.not_equal(word, _NO_WORD)
    place = indices(is_token)
    document = tf.gather(text, place)
    first_piece = tf.searchsorted(text, tf.range(texts + 1))
    first_token = tf.searchsorted(place, first_piece)

    # A token's gap is the widest of its own and of the bare gaps before it.
    gap = tf.gather(_gap_kinds(pieces, bare), piece)
    next_token = tf.cumsum(tf.cast(is_token, tf.int32), exclusive=True)
    breaks = tf.cast(gap >= Gap.LINE.value, tf.int32)
    breaks = tf.math.unsorted_segment_sum(breaks, next_token, tf.size(place) + 1)
    gap = tf.math.unsorted_segment_max(gap, next_token, tf.size(place) + 1)
    gap = tf.where(breaks > 1, Gap.BLANK_LINE.value, gap)[:-1]
    opens = tf.equal(tf.gather(first_token, document), tf.range(tf.size(place)))
    gap = tf.where(opens & starts_line, Gap.LINE.value, gap)
    return Tokens(
        tf.gather(word, place), gap, document, first_token, words, place, piece, first_piece, pieces
    )


def read_word(tokens: Tokens) -> tf.Tensor:
    """`tokens.word` as the network reads it, with a dash for a hyphen that follows a blank."""
    spaced_hyphen = tf.equal(tokens.word, HYPHEN_WORD) & (tokens.gap > Gap.NONE.value)
    return tf.where(spaced_hyphen, DASH_WORD, tokens.word)


def _gap_kinds(pieces: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    lengths = tf.strings.length(pieces) - tf.strings.length(words)
    gaps, gap = tf.unique(tf.strings.substr(pieces, tf.zeros_like(lengths), lengths))
    matches = tf.stack([tf.strings.regex_full_match(gaps, p) for p in GAP_PATTERNS.values()])
    kinds = tf.cast(matches, tf.int32) * [[kind.value] for kind in GAP_PATTERNS]
    return tf.gather(tf.reduce_max(kinds, axis=0), gap)
