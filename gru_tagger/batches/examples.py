"""Labelled documents as one long run of tokens and tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import tensorflow as tf

from gru_tagger.batches.arrays import ranges
from gru_tagger.documents import Document
from gru_tagger.errors import InputError
from gru_tagger.model.tagset import BEGIN, END, INSIDE, SINGLE, TagSet
from gru_tagger.settings import Windowing
from gru_tagger.text.features import lower_case
from gru_tagger.text.normalising import PlainForms
from gru_tagger.text.tokenizer import Tokens, encode, read_word, tokenize
from gru_tagger.text.windows import SENTENCE_BREAK, break_strengths
from gru_tagger.tokens import DASH, HYPHEN, Gap, TextRules

LONGEST_ENTITY = 400  # in tokens; no window is widened for a longer one
_MIN_COUNT = 2
_MAX_LEARNED_WORDS = 20_000
_SHARD_CHARACTERS = 2_000_000  # tokenizing takes far more memory than its result
_RARE = 0.01  # so small a share of a label's entities does not widen every window
_CONTEXT = 5  # tokens that a widened window reads past an entity's end


@dataclass(frozen=True)
class Examples:
    """Arrays with an entry a token, unless noted."""

    tagset: TagSet
    words: np.ndarray  # distinct plain forms, as bytes; the first two are the hyphen and the dash
    word: np.ndarray
    tag: np.ndarray
    gap: np.ndarray
    starts_sentence: np.ndarray
    first_token: np.ndarray  # [documents + 1]
    # The document and entity, by index, of each span that starts or ends inside a token.
    inexact: list[tuple[int, int]] = field(default_factory=list)
    # False in unannotated text. None if there is none, or no other text from which to learn O.
    is_known: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        documents: Iterable[Document],
        tagset: TagSet,
        rules: TextRules,
        on_shard: Callable[[Tokens], None] = lambda _: None,
    ) -> "Examples":
        """Tokenizes the documents as raw text. An entity takes every token that it touches.

        Args:
            on_shard: Is given the tokens of the documents that were taken since its last call.
        """
        plain_forms = PlainForms() if rules.normalise else tf.identity
        number_of = {HYPHEN.encode(): 0, DASH.encode(): 1}
        shards, inexact, done = [], [], 0
        for shard in _shards(documents):
            tokens = tokenize(encode(document.text for document in shard), rules)
            on_shard(tokens)
            forms = plain_forms(tokens.words).numpy()
            numbers = np.array([number_of.setdefault(w, len(number_of)) for w in forms], np.int32)
            tag, own_inexact = tags_of(shard, tokens, tagset)
            gap = tokens.gap.numpy().astype(np.int8)
            is_break = (gap >= Gap.LINE) | (break_strengths(tokens).numpy() >= SENTENCE_BREAK)
            lengths = np.diff(tokens.first_token.numpy())
            known = (tag > 0) | ~_unannotated(shard, tokens)
            shards.append((numbers[read_word(tokens).numpy()], tag, gap, is_break, known, lengths))
            inexact += [(done + document, entity) for document, entity in own_inexact]
            done += len(shard)
        if not any(len(shard[0]) for shard in shards):
            raise InputError("the data holds no text")
        word, tag, gap, is_break, known, lengths = map(np.concatenate, zip(*shards, strict=True))
        words, first_token = np.array(list(number_of), object), np.cumsum(np.pad(lengths, (1, 0)))
        is_known = known if not known.all() and (tag[known] == 0).any() else None
        return cls(tagset, words, word, tag, gap, is_break, first_token, inexact, is_known)

    @cached_property
    def _lower(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct lower-cased words, their counts, and the one of each of `words`."""
        lower, lower_of_word = (x.numpy() for x in tf.unique(lower_case(self.words)))
        counts = np.bincount(lower_of_word, np.bincount(self.word, minlength=len(self.words)))
        return lower, counts, lower_of_word

    @property
    def counts(self) -> np.ndarray:
        """How often each of `words` occurs, in any case."""
        _, counts, lower_of_word = self._lower
        return counts[lower_of_word]

    def share_of(self, known_words: list[bytes]) -> float:
        """The share of tokens whose lower case is among these words."""
        lower, counts, _ = self._lower
        known = set(known_words)
        return float(np.average([word in known for word in lower], weights=counts))

    def frequent_words(self) -> list[bytes]:
        """The lower-cased words that are seen often enough to learn a vector for."""
        lower, counts, _ = self._lower
        order = np.argsort(-counts, kind="stable")[:_MAX_LEARNED_WORDS]
        return lower[order[counts[order] >= _MIN_COUNT]].tolist()

    @cached_property
    def entities(self) -> tuple[np.ndarray, np.ndarray]:
        """Each entity's first token, and its length."""
        tagged = np.flatnonzero(self.tag)
        first = tagged[~self.tagset.goes_back(self.tag[tagged])]
        return first, tagged[~self.tagset.goes_on(self.tag[tagged])] - first + 1

    def windowing(self, least: Windowing) -> Windowing:
        """Windows that split next to none of these entities, and are no narrower than `least`."""
        first, length = self.entities
        label = self.tagset.label(self.tag[first])
        breaks = np.flatnonzero(self.starts_sentence)
        crosses = np.searchsorted(breaks, first + length) > np.searchsorted(breaks, first, "right")
        overlap, across_sentences = least.overlap, least.across_sentences
        for number in np.unique(label):
            own = (label == number) & (length <= LONGEST_ENTITY)
            longest = np.quantile(length[own], 1 - _RARE, method="higher") if own.any() else 0
            if longest > Windowing.overlap:
                overlap = max(overlap, int(longest) + _CONTEXT)
                across_sentences |= bool(
                    np.mean((crosses & (length > Windowing.overlap))[own]) > _RARE
                )
        return Windowing(max(least.stride, 2 * overlap), overlap, across_sentences)


def _shards(documents: Iterable[Document]) -> Iterator[list[Document]]:
    shard: list[Document] = []
    size = 0
    for document in documents:
        shard.append(document)
        size += len(document.text)
        if size >= _SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def tags_of(
    documents: Sequence[Document], tokens: Tokens, tagset: TagSet
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Each token's tag, and `Examples.inexact`."""
    origins = np.cumsum([0] + [len(document.text) for document in documents])
    origin_of_token = origins[tokens.document.numpy()]
    starts, ends = (x.numpy() + origin_of_token for x in tokens.every_offset())

    rows = np.fromiter(_entity_rows(documents, tagset.labels), np.dtype((np.int64, 5)))
    document, index, start, end, label = rows.T
    start, end = start + origins[document], end + origins[document]
    first, last = np.searchsorted(ends, start, side="right"), np.searchsorted(starts, end) - 1
    inexact = ~(np.isin(start, starts) & np.isin(end, ends))
    # A token that two entities share goes to the earlier one.
    first[1:] = np.maximum(first[1:], last[:-1] + 1)

    usable = first <= last
    first, last, label = first[usable], last[usable], label[usable]
    lengths = last - first + 1
    tag = np.zeros(len(starts), np.int32)
    tag[ranges(first, lengths)] = np.repeat(tagset.tag(INSIDE, label), lengths)
    tag[last] = tagset.tag(END, label)
    tag[first] = tagset.tag(np.where(lengths > 1, BEGIN, SINGLE), label)
    return tag, list(zip(document[inexact].tolist(), index[inexact].tolist(), strict=True))


def _unannotated(documents: Sequence[Document], tokens: Tokens) -> np.ndarray:
    if not any(document.unannotated for document in documents):
        return np.zeros(len(tokens.word), bool)
    places = (column.numpy().tolist() for column in (tokens.document, *tokens.every_offset()))
    return np.array(
        [documents[d].is_unannotated(a, b) for d, a, b in zip(*places, strict=True)], bool
    )


def _entity_rows(documents: Sequence[Document], labels: list[str]) -> Iterator[tuple[int, ...]]:
    number_of = {label: number for number, label in enumerate(labels)}
    for row, document in enumerate(documents):
        for index, entity in enumerate(document.entities):
            if entity.label not in number_of:
                raise InputError(
                    f"{document.place}this model has no label {entity.label!r}; "
                    "build the tagger from a corpus that has it"
                )
            yield row, index, entity.start, entity.end, number_of[entity.label]
