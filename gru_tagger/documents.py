"""The value types: an entity, a document and a corpus."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

from gru_tagger.schemes import TokenSpan
from gru_tagger.tokens import has_unspaced_script


class Entity(NamedTuple):
    """A labelled span. Offsets count code points, so `document[start:end] == text`.

    `score` is the probability that the span and label are exactly right; 1 for gold.
    """

    start: int
    end: int
    label: str
    text: str
    score: float = 1.0


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its entities, which are in order and never overlap.

    Attributes:
        tokens: Start and end of each token that the file gave; empty for span annotations.
        sentence_starts: Index in `tokens` of each sentence's first token.
        path: The file it was read from.
        line: The line it starts on.
        token_lines: The line of each token, where the format has one.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    tokens: tuple[tuple[int, int], ...] = ()
    sentence_starts: tuple[int, ...] = ()
    path: str = ""
    line: int = 0
    token_lines: tuple[int, ...] = ()

    @classmethod
    def from_words(cls, words: Sequence[str], spans: Iterable[TokenSpan] = ()) -> "Document":
        """A document of one sentence, from its words and spans over them."""
        text, tokens = join_words(words)
        return cls(text, entities_at(text, tokens, spans), tuple(tokens), (0,) if tokens else ())

    @property
    def words(self) -> list[str]:
        """The text of each token."""
        return [self.text[start:end] for start, end in self.tokens]


@dataclass(frozen=True)
class Corpus(Sequence[Document]):
    """A sequence of documents, as `read_corpus` returns it.

    Attributes:
        token_classes: Every token is an entity of its own, as with parts of speech.
        notes: What the reader trimmed, dropped or inferred, a sentence each.
    """

    documents: tuple[Document, ...]
    token_classes: bool = False
    notes: tuple[str, ...] = ()

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Document | Corpus":
        if isinstance(index, slice):
            return Corpus(self.documents[index], self.token_classes, self.notes)
        return self.documents[index]

    def __len__(self) -> int:
        return len(self.documents)

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents)

    def __repr__(self) -> str:
        return f"Corpus({len(self)} documents, labels={labels_of(self)})"


def labels_of(documents: Iterable[Document]) -> list[str]:
    """The labels in use, sorted."""
    return sorted({entity.label for document in documents for entity in document.entities})


def join_words(words: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """A sentence's text, and each word's offsets in it.

    Words are joined by spaces, except in a sentence given one character a row in a script
    without them: "1963" must stay in one piece, as it is in raw text.
    """
    by_character = all(len(word) == 1 for word in words) and has_unspaced_script("".join(words))
    separator = "" if by_character else " "
    offsets, start = [], 0
    for word in words:
        offsets.append((start, start + len(word)))
        start += len(word) + len(separator)
    return separator.join(words), offsets


def entities_at(
    text: str, tokens: Sequence[tuple[int, int]], spans: Iterable[TokenSpan]
) -> tuple[Entity, ...]:
    """The entities that spans over `tokens` mark in `text`."""
    offsets = ((tokens[first][0], tokens[stop - 1][1], label) for first, stop, label in spans)
    return tuple(Entity(start, end, label, text[start:end]) for start, end, label in offsets)


def snap_to_tokens(
    entities: Iterable[Entity], tokens: Sequence[tuple[int, int]]
) -> list[tuple[TokenSpan, Entity]]:
    """Pairs each entity with the span of the tokens that it touches.

    A token goes to the first entity that touches it; an entity left with none is omitted.
    """
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    snapped, first_free = [], 0
    for entity in entities:
        first = max(bisect_right(ends, entity.start), first_free)
        stop = bisect_left(starts, entity.end)
        if first < stop:
            snapped.append((TokenSpan(first, stop, entity.label), entity))
            first_free = stop
    return snapped
