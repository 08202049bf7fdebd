"""Labelled documents as one long stream of tokens and tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from gru_tagger.documents import Document
from gru_tagger.errors import InputError
from gru_tagger.model import lattice
from gru_tagger.text.features import lower_case
from gru_tagger.text.tokenizer import Tokens, code_points, encode, tokenize
from gru_tagger.text.windows import SENTENCE_BREAK, break_strengths
from gru_tagger.words import DASH, HYPHEN

_MIN_COUNT = 2
_MAX_LEARNED_WORDS = 20_000


@dataclass(frozen=True)
class Examples:
    """Arrays with an entry a token, but for `words` and `inexpressible`."""

    words: np.ndarray  # the distinct words, as bytes; the first two are the hyphen and the dash
    word: np.ndarray
    tag: np.ndarray
    document: np.ndarray
    starts_line: np.ndarray
    starts_sentence: np.ndarray
    inexpressible: list[str]  # where an entity starts or ends inside a token

    @classmethod
    def of(cls, documents: Sequence[Document], labels: list[str]) -> "Examples":
        """Tokenizes the documents as raw text. An entity takes every token that it touches."""
        tokens = tokenize(tf.constant(encode(document.text for document in documents), tf.string))
        if not len(tokens.piece):
            raise InputError("the training data holds no text")
        tag, inexpressible = _tags(documents, tokens, labels)
        words, word_of_piece = tf.unique(tf.concat([[HYPHEN, DASH], tokens.forms()], axis=0))
        starts_line = tf.gather(tokens.starts_line(), tokens.piece).numpy()
        return cls(
            words.numpy(),
            tf.gather(word_of_piece[2:], tokens.piece).numpy(),
            tag,
            tokens.document.numpy(),
            starts_line,
            starts_line | (break_strengths(tokens).numpy() >= SENTENCE_BREAK),
            inexpressible,
        )

    def share_of(self, lower_cased_words: list[bytes]) -> float:
        """The share of tokens that are among these words."""
        known = set(lower_cased_words)
        is_known = np.array([word in known for word in lower_case(self.words).numpy()])
        return float(is_known[self.word].mean())

    def frequent_words(self) -> list[bytes]:
        """The lower-cased words that are seen often enough to learn a vector for."""
        lower, lower_of_word = tf.unique(lower_case(self.words))
        counts = np.bincount(lower_of_word.numpy()[self.word], minlength=len(lower))
        order = np.argsort(-counts, kind="stable")[:_MAX_LEARNED_WORDS]
        return lower.numpy()[order[counts[order] >= _MIN_COUNT]].tolist()


def _tags(
    documents: Sequence[Document], tokens: Tokens, labels: list[str]
) -> tuple[np.ndarray, list[str]]:
    every = tf.range(len(tokens.piece))
    origins = np.cumsum([0] + [len(document.text) for document in documents])
    origin_of_token = origins[tokens.document.numpy()]
    starts, ends = (x.numpy() + origin_of_token for x in tokens.offsets(every, every, code_points))

    rows = np.fromiter(_entity_rows(documents, labels), np.dtype((np.int64, 5)))
    document, index, start, end, label = rows.T
    start, end = start + origins[document], end + origins[document]
    first, last = np.searchsorted(ends, start, side="right"), np.searchsorted(starts, end) - 1
    exact = np.isin(start, starts) & np.isin(end, ends)
    # A token that two entities share goes to the earlier one.
    first[1:] = np.maximum(first[1:], last[:-1] + 1)

    tag = np.zeros(len(starts), np.int32)
    usable = np.stack([first, last, label + 1], axis=1)[first <= last]
    for first_token, last_token, number in usable.tolist():
        if first_token == last_token:
            tag[first_token] = number + lattice.SINGLE * len(labels)
        else:
            tag[first_token] = number + lattice.BEGIN * len(labels)
            tag[first_token + 1 : last_token] = number + lattice.INSIDE * len(labels)
            tag[last_token] = number + lattice.END * len(labels)

    inexact = [(documents[d], i) for d, i in zip(document[~exact], index[~exact], strict=True)]
    return tag, [f"{found.path}:{found.line}: {found.entities[i].text!r}" for found, i in inexact]


def _entity_rows(documents: Sequence[Document], labels: list[str]) -> Iterator[tuple[int, ...]]:
    number_of = {label: number for number, label in enumerate(labels)}
    for row, document in enumerate(documents):
        for index, entity in enumerate(document.entities):
            if entity.label not in number_of:
                raise InputError(
                    f"{document.path}:{document.line}: this model has no label {entity.label!r}; "
                    "build the tagger from a corpus that has it"
                )
            yield row, index, entity.start, entity.end, number_of[entity.label]
