"""Which tokens share a row, and which rows share a batch."""

import numpy as np

from gru_tagger.batches.arrays import changes, ranges
from gru_tagger.batches.examples import Examples
from gru_tagger.tokens import Gap

_JOINED_SENTENCES = 10
_SHORT_DOCUMENT = 128  # tokens; one line that is no longer is taken for a lone sentence


class RowCutter:
    """Cuts the examples into rows of about `limit` tokens at most, and never inside an entity."""

    def __init__(self, examples: Examples, limit: int) -> None:
        self._examples, self._limit = examples, limit
        self._tokens = len(examples.word)
        self._documents = np.unique(examples.first_token)[:-1]  # but those with no token
        sentences = np.flatnonzero(examples.starts_sentence)
        self._sentences = sentences[~examples.tagset.goes_back(examples.tag[sentences])]
        lines = np.add.reduceat(examples.gap >= Gap.LINE, self._documents, dtype=np.int32)
        lengths = np.diff(self._documents, append=self._tokens)
        self._is_lone_sentence = (lines <= 1) & (lengths < _SHORT_DOCUMENT)

    def as_given(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's first token and length: a document a row, or several if it is long."""
        return self._within_limit(self._documents)

    def regrouped(
        self, split: float, joined: float, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same, with some documents split into sentences and some lone sentences joined."""
        count, lone = len(self._documents), self._is_lone_sentence
        run = np.arange(count) // _JOINED_SENTENCES
        follows = lone & np.roll(lone, 1) & ~changes(run)
        follows &= (random.random(run[-1] + 1) < joined)[run]
        owner = np.searchsorted(self._documents, self._sentences, side="right") - 1
        apart = self._sentences[(random.random(count) < split)[owner]]
        return self._within_limit(np.union1d(self._documents[~follows], apart))

    def _within_limit(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.diff(starts, append=self._tokens)
        parts = -(-lengths // self._limit)
        index = ranges(np.ones_like(parts), parts - 1)
        cuts = np.repeat(starts, parts - 1) + index * np.repeat(lengths / parts, parts - 1)
        cuts = cuts.astype(np.int64)
        sentence = self._sentences[np.searchsorted(self._sentences, cuts, side="right") - 1]
        cuts = np.where(cuts - sentence < self._limit // 4, sentence, cuts)
        while (inside := self._examples.tagset.goes_back(self._examples.tag[cuts])).any():
            cuts -= inside
        starts = np.union1d(starts, cuts)
        return starts, np.diff(starts, append=self._tokens)


def like_lengths_together(
    lengths: np.ndarray, tokens_a_group: int, random: np.random.Generator
) -> np.ndarray:
    """A random order of the rows, sorted roughly by length within groups to spare padding."""
    order = random.permutation(len(lengths))
    group = (np.cumsum(lengths[order]) - 1) // tokens_a_group
    rough_length = lengths[order] * random.uniform(0.8, 1.25, len(order))
    # Up and down in turn, so that a batch across two groups holds like lengths too.
    return order[np.lexsort([np.where(group % 2, -rough_length, rough_length), group])]
