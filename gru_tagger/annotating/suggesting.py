"""Choosing the texts that would teach a model most for the work of labelling them."""

import heapq
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gru_tagger.annotating.doubt import doubts
from gru_tagger.annotating.near_duplicates import Words, novel, words_of
from gru_tagger.corpus import TextRecord
from gru_tagger.tagger.pipeline import Pipeline

_OPENING_TOKENS = 10  # what any text costs to open, in tokens read, so that scraps do not win
_SHORTLISTED_FOR_EACH, _SHORTEST_LIST = 10, 1000
_LEFT_TO_LEARN = 0.3  # of a word's doubt, each time that a chosen text has it


class _Candidate(NamedTuple):
    record: TextRecord
    cost: int
    doubts: dict[str, float]
    words: Words

    def worth(self, chosen_words: Counter[str]) -> float:
        """The doubt that it would settle a token, after the texts with these words."""
        left = (doubt * _LEFT_TO_LEARN ** chosen_words[w] for w, doubt in self.doubts.items())
        return sum(left) / self.cost


def suggest(
    pipeline: Pipeline, records: Iterable[TextRecord], count: int, labelled: list[Words]
) -> list[TextRecord]:
    """At most `count` of the records, the best first. It holds only a shortlist in memory.

    Args:
        labelled: The texts to keep away from. The list may grow while the records are read.
    """
    size = max(_SHORTLISTED_FOR_EACH * count, _SHORTEST_LIST)
    waiting: deque[TextRecord] = deque()

    def texts() -> Iterator[str]:
        for record in records:
            waiting.append(record)
            yield record.text

    shortlist: list[_Candidate] = []
    least_worth = 0.0
    for chunk in doubts(pipeline, texts()):
        own = [waiting.popleft() for _ in chunk.tokens]
        costs = chunk.tokens + _OPENING_TOKENS
        # A text's total is the most that its distinct words can add up to.
        may_enter = (chunk.totals / costs >= least_worth) & (chunk.tokens > 0)
        for index in np.flatnonzero(may_enter).tolist():
            cost, by_word = int(costs[index]), chunk.by_word(index)
            if sum(by_word.values()) / cost >= least_worth:
                shortlist.append(_Candidate(own[index], cost, by_word, words_of(own[index].text)))
        if len(shortlist) >= 2 * size + len(labelled):  # so the work of pruning is spread thin
            ranked = _best(shortlist, size, labelled)
            shortlist = [candidate for _, candidate in ranked]
            least_worth = ranked[-1][0] if len(ranked) == size else least_worth
    return [candidate.record for _, candidate in _best(shortlist, count, labelled)]


def _best(
    candidates: list[_Candidate], count: int, labelled: list[Words]
) -> list[tuple[float, _Candidate]]:
    """Picks one at a time, each with its worth after those before it."""
    chosen_words: Counter[str] = Counter()
    by_worth = sorted(candidates, key=lambda candidate: -candidate.worth(chosen_words))
    distinct = novel([candidate.words for candidate in by_worth], labelled)
    # A worth can only fall, so it is brought up to date only when it comes to the top.
    heap = [(-by_worth[index].worth(chosen_words), index) for index in distinct]
    chosen: list[tuple[float, _Candidate]] = []
    while heap and len(chosen) < count:
        _, index = heapq.heappop(heap)
        worth = by_worth[index].worth(chosen_words)
        if heap and (-worth, index) > heap[0]:
            heapq.heappush(heap, (-worth, index))
        else:
            chosen.append((worth, by_worth[index]))
            chosen_words.update(by_worth[index].doubts.keys())
    return chosen
