"""Matching another system's output to the gold, however the two files are laid out."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from gru_tagger.documents import Document, Entity
from gru_tagger.errors import InputError
from gru_tagger.evaluation.excerpts import locate
from gru_tagger.evaluation.snapping import Predictions

_INVISIBLE = frozenset({"Zs", "Zl", "Zp", "Cc", "Cf"})  # Unicode categories that tokenizers drop
_QUOTED_CHARACTERS = 24


def line_up(gold: Sequence[Document], predicted: Sequence[Document]) -> Predictions:
    """The predicted entities, moved onto the gold's documents and offsets.

    Two token files need the same tokens and sentences. If either file has only spans, the texts
    must be the same apart from whitespace. Where documents begin never matters.

    Raises:
        InputError: The files differ; the message gives the line in each.
    """
    if len(gold) == len(predicted) and all(map(_same_layout, gold, predicted)):
        return [document.entities for document in predicted]
    if _is_tokenized(gold) and _is_tokenized(predicted):
        _check_sentences(gold, predicted)
    gold_text, predicted_text = _VisibleText(gold), _VisibleText(predicted)
    _check_characters(gold_text, predicted_text)
    return gold_text.entities_at(predicted_text.entity_ranges())


def _same_layout(gold: Document, predicted: Document) -> bool:
    if gold.text != predicted.text:
        return False
    if not (gold.tokens and predicted.tokens):
        return True
    return gold.tokens == predicted.tokens and gold.sentence_starts == predicted.sentence_starts


def _is_tokenized(documents: Sequence[Document]) -> bool:
    return all(document.tokens or not document.text for document in documents)


def _mismatch(gold: str, predicted: str, rule: str) -> InputError:
    return InputError(
        f"The predictions do not line up with the gold: {gold}, but {predicted}. {rule}"
    )


def _end_of(documents: Sequence[Document]) -> str:
    last = next((document for document in reversed(documents) if document.text), None)
    return f"the text ends at {locate(last, len(last.text))}" if last else "there is no text"


class _Sentence(NamedTuple):
    words: list[str]
    document: Document
    first_token: int

    def describe(self, index: int) -> str:
        last = len(self.words) - 1
        place = locate(self.document, self.document.tokens[self.first_token + min(index, last)][0])
        if index > last:
            return f"{place} ends the sentence at {self.words[last]!r}"
        return f"{place} has {self.words[index]!r}"


def _sentences(documents: Sequence[Document]) -> Iterator[_Sentence]:
    for document in documents:
        words = document.words
        for first, stop in pairwise((*document.sentence_starts, len(words))):
            yield _Sentence(words[first:stop], document, first)


def _check_sentences(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    for left, right in zip_longest(_sentences(gold), _sentences(predicted)):
        if left and right and left.words == right.words:
            continue
        pairs = zip_longest(left.words if left else [], right.words if right else [])
        index = next(index for index, (one, other) in enumerate(pairs) if one != other)
        raise _mismatch(
            left.describe(index) if left else _end_of(gold),
            right.describe(index) if right else _end_of(predicted),
            "Both files need the same tokens and sentence breaks. For a system that makes its "
            "own, give its output as spans (gru-tagger convert --to jsonl).",
        )


class _VisibleText:
    """A corpus as one run of its visible characters."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        joined = "".join(document.text for document in documents)
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), dtype="<u4")
        invisible = [ord(c) for c in set(joined) if unicodedata.category(c) in _INVISIBLE]
        self._positions = np.flatnonzero(~np.isin(codes, invisible))
        self._offsets = np.cumsum([0] + [len(document.text) for document in documents]).tolist()
        self.characters = codes[self._positions]

    def entity_ranges(self) -> list[tuple[int, int, Entity]]:
        """Each entity, after its range in `characters`."""
        placed = [
            (offset, entity)
            for offset, document in zip(self._offsets, self.documents, strict=False)
            for entity in document.entities
        ]
        firsts = np.searchsorted(self._positions, [offset + e.start for offset, e in placed])
        stops = np.searchsorted(self._positions, [offset + e.end for offset, e in placed])
        return list(zip(firsts.tolist(), stops.tolist(), (e for _, e in placed), strict=True))

    def entities_at(self, ranges: list[tuple[int, int, Entity]]) -> Predictions:
        """The entities of each document. One that runs into the next document is cut in two."""
        edges = np.searchsorted(self._positions, self._offsets).tolist()
        found: list[list[Entity]] = [[] for _ in self.documents]
        for first, stop, entity in ranges:
            for index in range(bisect_right(edges, first) - 1, bisect_left(edges, stop)):
                left, right = max(first, edges[index]), min(stop, edges[index + 1])
                if left < right:
                    start = self._positions.item(left) - self._offsets[index]
                    end = self._positions.item(right - 1) - self._offsets[index] + 1
                    text = self.documents[index].text[start:end]
                    found[index].append(Entity(start, end, entity.label, text, entity.score))
        return [tuple(entities) for entities in found]

    def describe(self, character: int) -> str:
        """Where a character is, and the text from its word on."""
        if character >= len(self.characters):
            return _end_of(self.documents)
        position = self._positions.item(character)
        index = bisect_right(self._offsets, position) - 1
        document, offset = self.documents[index], position - self._offsets[index]
        start = offset
        while start > max(offset - _QUOTED_CHARACTERS, 0) and document.text[start - 1].isalnum():
            start -= 1
        return (
            f"{locate(document, offset)} has {document.text[start : offset + _QUOTED_CHARACTERS]!r}"
        )


def _check_characters(gold: _VisibleText, predicted: _VisibleText) -> None:
    if np.array_equal(gold.characters, predicted.characters):
        return
    shared = min(len(gold.characters), len(predicted.characters))
    differing = np.flatnonzero(gold.characters[:shared] != predicted.characters[:shared])
    first = differing.item(0) if len(differing) else shared
    raise _mismatch(
        gold.describe(first),
        predicted.describe(first),
        "Both files need the same text in the same order; only whitespace may differ.",
    )
