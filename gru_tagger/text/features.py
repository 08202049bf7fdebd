"""Words to the numbers that the network takes."""

import tensorflow as tf

from gru_tagger.text.normalising import PlainForms
from gru_tagger.tokens import EDGE_BYTES, SHAPE_PATTERNS, SPELLING_BYTES, TextRules

Features = dict[str, tf.Tensor]


def lower_case(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.lower(words, encoding="utf-8")


class Featurizer(tf.Module):
    """Gives each word its spelling, its shape, and its rows in the word tables."""

    def __init__(
        self, rules: TextRules, learned_words: list[bytes], vector_words: list[bytes] | None
    ) -> None:
        super().__init__()
        self.plain_forms = PlainForms() if rules.normalise else None
        self.learned = _row_lookup(learned_words)
        self.vectors = None if vector_words is None else _row_lookup(vector_words)

    def __call__(self, words: tf.Tensor) -> Features:
        """The features of words as written."""
        return self.of_plain_forms(words if self.plain_forms is None else self.plain_forms(words))

    def of_plain_forms(self, words: tf.Tensor) -> Features:
        """Among them is "lower": an id that is the same whatever the word's case."""
        lower = lower_case(words)
        matches = tf.stack([tf.strings.regex_full_match(words, p) for p in SHAPE_PATTERNS])
        bits = [[1 << bit] for bit in range(len(SHAPE_PATTERNS))]
        features = {
            "spelling": _spelling(words),
            "shape": tf.reduce_sum(tf.cast(matches, tf.int32) * bits, axis=0),
            "learned_row": self.learned.lookup(lower),
            "lower": tf.unique(lower).idx,
        }
        if self.vectors is None:
            return features | {"vector_row": tf.zeros_like(features["lower"])}
        as_written = self.vectors.lookup(words)
        row = tf.where(as_written > 0, as_written, self.vectors.lookup(lower))
        return features | {"vector_row": row}


def _row_lookup(words: list[bytes]) -> tf.lookup.StaticHashTable:
    keys = tf.constant([b"", *words])  # a table cannot be empty
    rows = tf.lookup.KeyValueTensorInitializer(keys, tf.range(len(words) + 1))
    return tf.lookup.StaticHashTable(rows, default_value=0)


def _spelling(words: tf.Tensor) -> tf.Tensor:
    length = tf.strings.length(words)
    tail_start = tf.minimum(length, tf.maximum(length - EDGE_BYTES, EDGE_BYTES))
    tail = tf.strings.substr(words, tail_start, length - tail_start)
    edges = tf.strings.join(["\0", tf.strings.substr(words, 0, EDGE_BYTES), tail])
    spelling = tf.io.decode_raw(edges, tf.uint8, fixed_length=SPELLING_BYTES)
    return tf.reshape(tf.cast(spelling, tf.int32), [-1, SPELLING_BYTES])
