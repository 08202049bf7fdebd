"""One short text through XLA, where the wait is that of each operation's start, not its work."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from gru_tagger.model import inputs
from gru_tagger.model.ops import tracing_for
from gru_tagger.tagger.graphs import trace
from gru_tagger.tagger.pipeline import Pipeline, decode
from gru_tagger.tokens import token_offsets

SIZES = (32, 95)  # in tokens; a text is padded to the next, and XLA compiles each
_MOST_CHARACTERS = 1000
_MARKUP_SIGNS = frozenset("<*_]&")

Run = Callable[[tf.Tensor], tuple[Any, Any]]  # from texts to their entities' columns and scores


def is_short(text: str) -> bool:
    # Where there is no markup, no model finds more tokens than the plain pattern does.
    is_plain = len(text) <= _MOST_CHARACTERS and _MARKUP_SIGNS.isdisjoint(text)
    return is_plain and len(token_offsets(text)) <= SIZES[-1]


class ShortTexts:
    """Finds the entities of one text that `is_short`, with a network that honours windows.

    Python calls the compiled part itself. Within a graph it would compile on one of TensorFlow's
    threads, which on a single core leaves none for other calls.

    Args:
        general: Takes a text in which a rule matches.
    """

    def __init__(self, pipeline: Pipeline, general: Run) -> None:
        self._pipeline, self._general = pipeline, general
        rows, count = tf.TensorSpec([None, inputs.WIDTH], tf.int32), tf.TensorSpec([], tf.int32)
        tag = tf.function(self._tag, autograph=False, jit_compile=True)
        self._reading = trace(self._read)
        self._tagging = tag.get_concrete_function(rows, count)

    def __call__(self, text: tf.Tensor) -> tuple[np.ndarray, np.ndarray]:
        """The entities' text, start, end and label in four rows, and their scores."""
        rows, count, offsets, *is_ruled = self._reading(text)
        if any(is_ruled):
            return self._general(text)
        tags, scores = map(np.asarray, self._tagging(rows, count))
        tagset, (starts, ends) = self._pipeline.tagset, offsets.numpy()
        first = np.flatnonzero((tags > 0) & ~tagset.goes_back(tags))
        last = np.flatnonzero((tags > 0) & ~tagset.goes_on(tags))
        columns = [np.zeros_like(first), starts[first], ends[last], tagset.label(tags[first])]
        return np.array(columns), scores[first]

    def _read(self, text: tf.Tensor) -> list[tf.Tensor]:
        pipeline = self._pipeline
        tokens = pipeline.tokenize(text)
        count = tf.size(tokens.word)
        every = tf.range(count)
        rows = inputs.join(pipeline.columns(tokens, pipeline.featurizer(tokens.words), every))
        padding = [min(size for size in SIZES if size >= n) - n for n in range(SIZES[-1] + 1)]
        rows = tf.pad(rows, [[0, tf.gather(padding, count)], [0, 0]])
        is_ruled = [] if pipeline.matcher is None else [tf.reduce_any(pipeline.matcher(tokens)[1])]
        return [rows, count, tf.stack(tokens.every_offset()), *is_ruled]

    def _tag(self, rows: tf.Tensor, count: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tracing_for("xla"):
            tags, shares = decode(self._pipeline.lattice(rows, count[None]))
        tags = tf.where(tf.range(tf.size(tags)) < count, tags, 0)
        return tags, self._pipeline.span_scores(tags, shares)
