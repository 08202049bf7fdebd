"""Telling texts apart by the share of their words that they have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gru_tagger.tokens import lower_words

_ALIKE = 0.7  # of the words that either of two texts has
_DIGITS = re.compile(r"\d+")

Words = frozenset[str]


def words_of(text: str) -> Words:
    """Without regard to case, and with all numbers alike."""
    return frozenset(lower_words(_DIGITS.sub("0", text)))


def are_alike(first: Words, second: Words) -> bool:
    shared = len(first & second)
    return shared >= _ALIKE * (len(first) + len(second) - shared)


def novel(texts: Sequence[Words], known: Sequence[Words] = ()) -> Iterator[int]:
    """The index of each text that is like no known one, and like none yielded before it.

    Two texts that are alike must share one of their few rarest words, so only those are looked up.
    """
    counts = Counter(word for words in (*known, *texts) for word in words)
    having: defaultdict[str, list[Words]] = defaultdict(list)
    for index, words in enumerate((*known, *texts), -len(known)):
        by_rarity = sorted(words, key=lambda word: (counts[word], word))
        rarest = by_rarity[: int(len(words) * (1 - _ALIKE)) + 1]
        if index >= 0:
            if any(are_alike(words, other) for word in rarest for other in having[word]):
                continue
            yield index
        for word in rarest:
            having[word].append(words)
