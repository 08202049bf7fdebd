"""Texts to tokens with offsets, inside the graph."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from gru_tagger.tokens import GAP_PATTERN, LINE_BREAK_PATTERN, TOKEN_PATTERN
from gru_tagger.words import DASH, HYPHEN


class Tokens(NamedTuple):
    """The tokens of several texts, end to end.

    A piece is a token with the gap before it. Whatever takes string work is done once for each
    distinct piece, and tokens refer to those.
    """

    piece: tf.Tensor  # [tokens] index into `pieces`
    document: tf.Tensor  # [tokens] index of the token's text
    first_token: tf.Tensor  # [texts + 1] where each text's tokens start
    pieces: tf.Tensor  # [distinct] strings
    words: tf.Tensor  # [distinct] the same without their gaps

    def offsets(
        self, first: tf.Tensor, last: tf.Tensor, measure: Callable[[tf.Tensor], tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Where spans of tokens start and end in their texts, by a measure of string length."""
        before = tf.cumsum(tf.pad(tf.gather(measure(self.pieces), self.piece), [[1, 0]]))
        # The 1 is the line feed that `tokenize` puts before each text.
        origin = tf.gather(before, tf.gather(self.first_token, tf.gather(self.document, first))) + 1
        first_length = measure(tf.gather(self.words, tf.gather(self.piece, first)))
        start = tf.gather(before, first + 1) - first_length - origin
        return start, tf.gather(before, last + 1) - origin

    def forms(self) -> tf.Tensor:
        """Each distinct piece's word as the network reads it."""
        spaced_hyphen = tf.equal(self.words, HYPHEN) & tf.not_equal(self.pieces, HYPHEN)
        return tf.where(spaced_hyphen, DASH, self.words)

    def starts_line(self) -> tf.Tensor:
        """For each distinct piece, whether its gap holds a line break."""
        return tf.strings.regex_full_match(self.pieces, f"(?s).*{LINE_BREAK_PATTERN}.*")


def code_points(strings: tf.Tensor) -> tf.Tensor:
    """Each string's length as Python counts it."""
    return tf.strings.length(strings, unit="UTF8_CHAR")


def encode(texts: Iterable[str]) -> list[bytes]:
    """UTF-8, with "?" for a lone surrogate so that offsets stay as they were."""
    return [text.encode(errors="replace") for text in texts]


def tokenize(texts: tf.Tensor) -> Tokens:
    """Splits a vector of valid UTF-8 strings."""
    # The split op stops at a NUL.
    lines = tf.strings.join(["\n", tf.strings.regex_replace(texts, r"\x00", " ")])
    pattern = f"{GAP_PATTERN}(?:{TOKEN_PATTERN})"
    split = tensorflow_text.regex_split(lines, pattern, keep_delim_regex_pattern=r"\C*")
    pieces, piece = tf.unique(split.values)
    words = tf.strings.regex_replace(pieces, f"^{GAP_PATTERN}", "", replace_global=False)
    # A text's trailing gap comes out as a piece with no word.
    kept = tf.cast(tf.where(tf.gather(tf.not_equal(words, ""), piece))[:, 0], tf.int32)
    splits = tf.cast(split.row_splits, tf.int32)
    document = tf.searchsorted(splits[1:], kept, side="right")
    return Tokens(tf.gather(piece, kept), document, tf.searchsorted(kept, splits), pieces, words)
