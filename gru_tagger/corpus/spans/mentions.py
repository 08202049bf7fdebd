"""Entities given by their text alone, as language models write them."""

import re
from collections import defaultdict

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.spans.given import GivenSpan, is_mid_word


def locate(mentions: list[tuple[str, str]], text: str, place: str, notes: Notes) -> list[GivenSpan]:
    """A span wherever a mention, given as (text, label), stands as whole words.

    One that is listed with several labels gives them to its occurrences in order.
    """
    labels_of = defaultdict(list)
    for mention, label in mentions:
        labels_of[mention.strip()].append(label)
    spans, taken = [], bytearray(len(text))
    for mention in sorted(labels_of, key=len, reverse=True):
        labels = labels_of[mention]
        found = _occurrences(mention, text)
        free = [(start, end) for start, end in found if taken.find(1, start, end) < 0]
        if not found:
            notes.add(place, "dropped an entity that was not found in its text")
        elif not free:
            notes.add(place, "dropped an entity that was found only within a longer one")
        else:
            notes.add(place, "found an entity by its text, as it has no offsets")
        if len(free) > len(labels):
            event = "labelled a further occurrence of an entity that has no offsets"
            notes.add(place, event, len(free) - len(labels))
        for index, (start, end) in enumerate(free):
            taken[start:end] = b"\1" * (end - start)
            spans.append(
                GivenSpan(start, end, labels[min(index, len(labels) - 1)], text[start:end])
            )
    return spans


def _occurrences(mention: str, text: str) -> list[tuple[int, int]]:
    """Exact matches, or else those that differ in case and white space."""
    if not mention:
        return []
    exact, start = [], text.find(mention)
    while start >= 0:
        end = start + len(mention)
        if is_whole := _is_whole(text, start, end):
            exact.append((start, end))
        start = text.find(mention, end if is_whole else start + 1)
    if exact:
        return exact
    loose = re.finditer(r"\s+".join(map(re.escape, mention.split())), text, re.IGNORECASE)
    return [match.span() for match in loose if _is_whole(text, *match.span())]


def _is_whole(text: str, start: int, end: int) -> bool:
    return not (is_mid_word(text, start) or is_mid_word(text, end))
