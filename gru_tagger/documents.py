"""The value types: an entity, a document and a corpus."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, overload

from gru_tagger.errors import InputError
from gru_tagger.notebook import marked_html
from gru_tagger.schemes import TokenSpan, spans_to_tags
from gru_tagger.tokens import has_unspaced_script

MAX_CHARACTERS = 50_000_000  # of one text to tag
IN_MEMORY = "records"  # the path of records that no file held; their line is their index
_SHOWN_DOCUMENTS = 20  # of a corpus, in a notebook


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
    """A text with its entities, which it puts in order. They must not overlap.

    Attributes:
        tokens: Start and end of each token that the file gave; empty for span annotations.
        sentence_starts: Index in `tokens` of each sentence's first token.
        path: The file it was read from.
        line: The line it starts on.
        token_lines: The line of each token, where the format has one.
        unannotated: Start and end of each stretch, in order, that may hold unmarked entities.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    tokens: tuple[tuple[int, int], ...] = ()
    sentence_starts: tuple[int, ...] = ()
    path: str = ""
    line: int = 0
    token_lines: tuple[int, ...] = ()
    unannotated: tuple[tuple[int, int], ...] = ()

    def __post_init__(self) -> None:
        if self.entities == ():
            return
        object.__setattr__(self, "entities", tuple(sorted(self.entities)))
        free, length = 0, len(self.text)
        for entity in self.entities:
            start, end = entity[0], entity[1]
            if not free <= start < end <= length:
                is_inside = 0 <= start < end <= length
                fault = "overlaps the one before it" if is_inside else "is no stretch of its text"
                raise InputError(
                    f"{self.place}the entity {tuple(entity[:3])} {fault}, "
                    f"in {self.text[:40]!r} of {length:,} characters"
                )
            free = end

    @property
    def place(self) -> str:
        """How a message about it starts: its file and line, if it was read from one."""
        return f"{place_of(self.path, self.line)}: " if self.path else ""

    @classmethod
    def from_words(cls, words: Sequence[str], spans: Iterable[TokenSpan] = ()) -> "Document":
        """A document of one sentence, from its words and spans over them."""
        text, tokens = join_words(words)
        return cls(text, entities_at(text, tokens, spans), tuple(tokens), (0,) if tokens else ())

    @property
    def words(self) -> list[str]:
        """The text of each token."""
        return [self.text[start:end] for start, end in self.tokens]

    def is_unannotated(self, start: int, end: int) -> bool:
        """Whether nobody has said if these characters hold an entity."""
        after = bisect_right(self.unannotated, start, key=lambda stretch: stretch[0])
        return after > 0 and end <= self.unannotated[after - 1][1]

    def _repr_html_(self) -> str:
        return marked_html(self.text, self.entities)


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

    @property
    def labels(self) -> list[str]:
        """The labels in use, sorted."""
        return labels_of(self)

    def __repr__(self) -> str:
        return f"Corpus({len(self)} documents, labels={self.labels})"

    def _repr_html_(self) -> str:
        shown = "".join(document._repr_html_() for document in self[:_SHOWN_DOCUMENTS])
        more = len(self) - _SHOWN_DOCUMENTS
        return shown + (f"<p>and {more:,} more documents</p>" if more > 0 else "")


def place_of(path: str, line: int) -> str:
    """A file and line, or the index of a record in memory, for a message."""
    return f"record {line}" if path is IN_MEMORY else f"{path}:{line}"


def labels_of(documents: Iterable[Document]) -> list[str]:
    """The labels in use, sorted."""
    return sorted({entity.label for document in documents for entity in document.entities})


def string_lists(sentences: Iterable[Iterable[str]], name: str) -> list[list[str]]:
    """Lists of tokens or of tags, checked. `name` is the argument's, for the message."""
    lists = []
    for index, sentence in enumerate(sentences):
        is_list = isinstance(sentence, Iterable) and not isinstance(sentence, str)
        items = list(sentence) if is_list else []
        if not is_list or not all(isinstance(item, str) for item in items):
            raise InputError(
                f"{name}[{index}] must be a list of strings, one a token, not {sentence!r:.60}"
            )
        lists.append([str(item) for item in items])
    return lists


def sentence_documents(sentences: Iterable[Iterable[str]], name: str) -> list[Document]:
    """A document for each list of tokens. `name` is the argument's, for a message."""
    return [Document.from_words(words) for words in string_lists(sentences, name)]


def token_tags(document: Document, entities: Iterable[Entity], scheme: str | None) -> list[str]:
    """A tag for each of the document's tokens: in a scheme, or with None the bare label."""
    spans = (span for span, _ in snap_to_tokens(entities, document.tokens))
    tags = spans_to_tags(spans, len(document.tokens), scheme or "IOB2")
    return tags if scheme else [tag[2:] or tag for tag in tags]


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


def flagged_stretches(
    tokens: Iterable[tuple[int, int]], flags: Sequence[bool]
) -> tuple[tuple[int, int], ...]:
    """The start and end of each run of flagged tokens."""
    if not any(flags):
        return ()
    runs = groupby(zip(flags, tokens, strict=True), key=lambda pair: pair[0])
    flagged = ([token for _, token in run] for flag, run in runs if flag)
    return tuple((run[0][0], run[-1][1]) for run in flagged)


def entities_at(
    text: str, tokens: Sequence[tuple[int, int]], spans: Iterable[TokenSpan]
) -> tuple[Entity, ...]:
    """The entities that spans over `tokens` mark in `text`."""
    offsets = ((tokens[first][0], tokens[stop - 1][1], label) for first, stop, label in spans)
    return tuple(Entity(a, b, label, text[a:b]) for a, b, label in offsets if a < b)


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
