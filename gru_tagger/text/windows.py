"""Cutting documents into windows.

The recurrent state runs through a window, across sentences. Where a document is cut depends on
that document alone.
"""

from typing import NamedTuple

import tensorflow as tf

from gru_tagger.settings import Windowing
from gru_tagger.text.ranges import indices, spread
from gru_tagger.text.tokenizer import Tokens
from gru_tagger.tokens import Gap

SENTENCE_BREAK = 3  # of `break_strengths`: from here up, no entity is expected to cross
BREAK_PATTERNS = {
    "capital": r"\p{Lu}.*",
    "stop": "[.?!।؟]",
    "title": r"\p{Lu}\p{L}{0,3}",
    "continuation": r"[\p{Ll}\p{N}].*",
    "wide_stop": "[。？！]",
    "unfinished": r"\p{L}.*|[-,&]",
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
        by_token = tf.gather(tf.strings.regex_full_match(tokens.words, pattern), tokens.word)
        return tf.roll(by_token, back, axis=0) if back else by_token

    new_line, spaced = tokens.gap >= Gap.LINE.value, tokens.gap > Gap.NONE.value
    capital = matches("capital")
    after_stop = matches("stop", 1) & ~matches("title", 2)  # but not "St." or "Prof."
    sentence = (after_stop & spaced & ~matches("continuation")) | matches("wide_stop", 1)
    after_word = matches("unfinished", 1)  # a line that ends so may be wrapped inside a name
    pause = matches("pause", 1) | new_line
    plain = ~capital & ~tf.roll(capital, 1, axis=0)
    weak = tf.where(pause, 2, tf.cast(plain, tf.int32))
    return tf.where(sentence, 4, tf.where(new_line & ~after_word, SENTENCE_BREAK, weak))


def cut_windows(tokens: Tokens, windowing: Windowing) -> Windows:
    """Cuts at the safest place near each multiple of the stride."""
    starts, stops = tokens.first_token[:-1], tokens.first_token[1:]

    def uncut() -> Windows:
        filled = indices(stops > starts)
        start, stop = tf.gather(starts, filled), tf.gather(stops, filled)
        return Windows(start, stop, start, stop, tf.range(tf.size(filled)))

    has_long_text = tf.reduce_max(stops - starts) > windowing.uncut_tokens
    return tf.cond(has_long_text, lambda: _cut(tokens, stops - starts, windowing), uncut)


def _cut(tokens: Tokens, lengths: tf.Tensor, windowing: Windowing) -> Windows:
    stride, reach = windowing.stride, windowing.reach
    counts = tf.where(lengths > 0, tf.maximum((lengths + stride // 2) // stride, 1), 0)
    document, index = spread(counts)
    origin = tf.gather(tokens.first_token, document)

    strengths = break_strengths(tokens)
    shifts = tf.range(-reach, reach + 1)
    middle = origin + index * stride
    places = tf.clip_by_value(middle[:, None] + shifts, 0, tf.size(strengths) - 1)
    merits = tf.gather(strengths, places) * stride - tf.abs(shifts)
    best = middle + tf.argmax(merits, axis=1, output_type=tf.int32) - reach
    cut = tf.where(index > 0, best, origin)
    is_risky = (tf.gather(strengths, cut) < SENTENCE_BREAK) | windowing.across_sentences
    overlap = tf.where((index > 0) & is_risky, windowing.overlap, 0)

    document_end = tf.gather(tokens.first_token, document + 1)
    core_stop = tf.concat([cut, tokens.first_token[-1:]], axis=0)[1:]
    stop = tf.minimum(core_stop + tf.roll(overlap, -1, axis=0), document_end)
    opens_passage = tf.equal(index % windowing.windows_per_passage, 0)
    return Windows(
        cut - overlap, stop, cut, core_stop, tf.cumsum(tf.cast(opens_passage, "int32")) - 1
    )
