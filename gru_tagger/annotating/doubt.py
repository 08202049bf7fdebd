"""How unsure a tagger is of each token of a stream of texts."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from gru_tagger.tagger.chunks import in_chunks
from gru_tagger.tagger.graphs import on_one_thread, trace
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.text.tokenizer import encode

_NEGLIGIBLE = 0.01


class Doubts(NamedTuple):
    """Those of a chunk of texts, whose tokens lie end to end."""

    of_token: np.ndarray
    word: np.ndarray  # of each token, as an index into `words`
    words: np.ndarray
    first_token: np.ndarray  # [texts + 1]

    @property
    def tokens(self) -> np.ndarray:
        """How many each text has."""
        return np.diff(self.first_token)

    @property
    def totals(self) -> np.ndarray:
        return np.diff(np.append(0, np.cumsum(self.of_token, dtype=float))[self.first_token])

    def by_word(self, text: int) -> dict[str, float]:
        """The doubt of a text's words, in lower case. A word that recurs counts once."""
        start, stop = self.first_token[text : text + 2]
        doubtful = start + np.flatnonzero(self.of_token[start:stop] > _NEGLIGIBLE)
        most: dict[str, float] = {}
        words = self.words[self.word[doubtful]]
        for word, doubt in zip(words, self.of_token[doubtful].tolist(), strict=True):
            lower = word.decode(errors="replace").casefold()
            most[lower] = max(most.get(lower, 0.0), doubt)
        return most


def doubts(pipeline: Pipeline, texts: Iterable[str]) -> Iterator[Doubts]:
    graph = trace(partial(on_one_thread, trace(partial(_token_doubts, pipeline))))
    return in_chunks(lambda chunk: [Doubts(*(x.numpy() for x in graph(encode(chunk))))], texts)


def _token_doubts(pipeline: Pipeline, texts: tf.Tensor) -> list[tf.Tensor]:
    tokens = pipeline.tokenize(texts)
    wrong = 1 - tf.reduce_max(pipeline.tag_probabilities(tokens), axis=1)
    # The root, since a model of few labels is too sure of itself, above all that a word is no name.
    return [tf.sqrt(tf.maximum(wrong, 0)), tokens.word, tokens.words, tokens.first_token]
