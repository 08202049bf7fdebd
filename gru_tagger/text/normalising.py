"""Hiding markup and reading words in their plain form, inside the graph."""

from collections.abc import Iterable
from typing import NamedTuple

import tensorflow as tf
import tensorflow_text
from tensorflow_text.python.ops.regex_split_ops import gen_regex_split_ops

from gru_tagger import markup
from gru_tagger.text.ranges import indices, spread


class Parts(NamedTuple):
    """Strings in parts, end to end."""

    values: tf.Tensor
    splits: tf.Tensor  # [strings + 1] where each string's parts start

    def joined(self, values: tf.Tensor) -> tf.Tensor:
        """Each string again, with these values in place of its own."""
        counts = self.splits[1:] - self.splits[:-1]
        return tf.strings.unsorted_segment_join(values, spread(counts)[0], tf.size(counts))


def split_at(strings: tf.Tensor, pattern: str) -> Parts:
    """Each string as the pattern's matches and what lies between them."""
    # The bare op: `regex_split` adds a hundred more that check its result.
    values, _, _, splits = gen_regex_split_ops.regex_split_with_offsets(
        strings, f"({pattern})".encode(), rb"(\C*)"
    )
    return Parts(values, tf.cast(splits, tf.int32))


def hide_markup(texts: tf.Tensor) -> tf.Tensor:
    """The texts with blanks in place of HTML tags, and of Markdown's links and emphasis."""

    def hidden() -> tf.Tensor:
        parts = split_at(_rewritten(texts, [markup.LINK_REWRITE]), markup.HIDDEN_PATTERN)
        places = indices(tf.strings.regex_full_match(parts.values, markup.HIDDEN_PATTERN))
        blanks = _rewritten(tf.gather(parts.values, places), markup.HIDDEN_REWRITES)
        values = tf.tensor_scatter_nd_update(parts.values, places[:, None], blanks)
        return _rewritten(parts.joined(values), markup.TEXT_REWRITES)

    has_markup = tf.reduce_any(tf.strings.regex_full_match(texts, markup.TRIGGER_PATTERN))
    return tf.cond(has_markup, hidden, lambda: texts)


class PlainForms(tf.Module):
    """Decodes character references, mends broken words, and applies NFKC."""

    def __init__(self) -> None:
        super().__init__()
        characters = markup.references()
        pairs = tf.lookup.KeyValueTensorInitializer(list(characters), list(characters.values()))
        self.characters = tf.lookup.StaticHashTable(pairs, default_value="")

    def __call__(self, words: tf.Tensor) -> tf.Tensor:
        places = indices(~tf.strings.regex_full_match(words, "[ -%'-~\u2013]*"))

        def mended() -> tf.Tensor:
            written = tf.gather(words, places)
            parts = split_at(written, markup.REFERENCE_PATTERN)
            found = self.characters.lookup(parts.values)
            decoded = parts.joined(tf.where(tf.equal(found, ""), parts.values, found))
            whole = tf.strings.regex_replace(decoded, markup.REMOVED_PATTERN, "")
            plain = tensorflow_text.normalize_utf8(whole, "NFKC")
            plain = tf.where(tf.equal(plain, ""), written, plain)  # a lone soft hyphen
            return tf.tensor_scatter_nd_update(words, places[:, None], plain)

        return tf.cond(tf.size(places) > 0, mended, lambda: words)


def _rewritten(strings: tf.Tensor, rewrites: Iterable[tuple[str, str]]) -> tf.Tensor:
    for pattern, replacement in rewrites:
        strings = tf.strings.regex_replace(strings, pattern, replacement)
    return strings
