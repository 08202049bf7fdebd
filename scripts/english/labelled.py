"""Text under three label sets, and the ways to change it that keep its offsets true."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

LABEL_SETS = ("label", "detailed", "fine")

Span = tuple[int, int, str]
Edit = tuple[int, int, str]  # the start and end of what goes, and the text that takes its place

_SENTENCE_GAP = re.compile(r"\s*\n\s*|(?<=[a-z0-9)]{2}[.!?])(?<![A-Z]..\.)(?<!Prof\.) +(?=[A-Z])")
_WORD_START = re.compile(r"(?<![\w'’])[^\W\d_]\w*")
_SMALL_WORD = re.compile("an?|the|and|or|but|of|in|on|at|to|for|by|as|vs?")


class Labelled(NamedTuple):
    """A text with its spans in each label set, which are in order and never overlap."""

    text: str
    label: Sequence[Span] = ()
    detailed: Sequence[Span] = ()
    fine: Sequence[Span] = ()

    @property
    def label_sets(self) -> tuple[Sequence[Span], ...]:
        return self.label, self.detailed, self.fine

    def names(self, *labels: str) -> list[Span]:
        """The start, end and text of the spans with one of these four-way labels."""
        return [(a, b, self.text[a:b]) for a, b, label in self.label if label in labels]

    def splits_a_span(self, position: int) -> bool:
        return any(a < position < b for spans in self.label_sets for a, b, _ in spans)

    def cut(self, start: int, end: int) -> "Labelled":
        """The part between two offsets. A span that crosses either is clipped."""
        moved = (
            [
                (max(a, start) - start, min(b, end) - start, label)
                for a, b, label in spans
                if a < end and b > start
            ]
            for spans in self.label_sets
        )
        return _trimmed(self.text[start:end], moved)

    def edited(self, edits: Sequence[Edit]) -> "Labelled":
        """Applies edits that are in order. One within a span stays in it; one at its edge not."""
        pieces, position = [], 0
        for start, end, new in edits:
            pieces += [self.text[position:start], new]
            position = end

        def moved(offset: int, is_end: bool) -> int:
            shift = 0
            for start, end, new in edits:
                if start < offset < end:
                    return start + shift + (0 if is_end else len(new))
                if end > offset or (is_end and start == offset):
                    break
                shift += len(new) - (end - start)
            return offset + shift

        return _trimmed(
            "".join(pieces) + self.text[position:],
            ([(moved(a, False), moved(b, True), x) for a, b, x in s] for s in self.label_sets),
        )

    def substituted(self, pattern: re.Pattern[str], new: str) -> "Labelled":
        """As `pattern.sub`, but leaves the words of names alone."""
        free = (
            match
            for match in pattern.finditer(self.text)
            if not any(a < match.end() and b > match.start() for a, b, _ in self.label)
        )
        return self.edited([(*match.span(), match.expand(new)) for match in free])

    def recased(self, case: Callable[[str], str]) -> "Labelled":
        """A letter whose other case is longer, such as ß, stays as it is."""
        return self._replace(text="".join(case(c) if len(case(c)) == 1 else c for c in self.text))

    def capitalised(self) -> "Labelled":
        return self._replace(text=_capitalised(self.text))

    def titled(self, small_words: bool = False) -> "Labelled":
        """In Title Case, in which words such as "of" get a capital only if `small_words`."""

        def word(match: re.Match[str]) -> str:
            stays = match.start() and not small_words and _SMALL_WORD.fullmatch(match[0])
            return match[0] if stays else _capitalised(match[0])

        return self._replace(text=_WORD_START.sub(word, self.text))

    def sentences(self) -> Iterator["Labelled"]:
        """Its sentences and lines, split by rule and never within a span."""
        start = 0
        for gap in _SENTENCE_GAP.finditer(self.text):
            if not self.splits_a_span(gap.start()):
                if gap.start() > start:
                    yield self.cut(start, gap.start())
                start = gap.end()
        if start < len(self.text):
            yield self.cut(start, len(self.text))


def join(parts: Iterable[Labelled | str], separator: str = "") -> Labelled:
    texts, length = [], 0
    label_sets: tuple[list[Span], ...] = ([], [], [])
    for part in parts:
        if not isinstance(part, str):
            for joined, spans in zip(label_sets, part.label_sets, strict=True):
                joined += [(a + length, b + length, label) for a, b, label in spans]
        texts.append(part if isinstance(part, str) else part.text)
        length += len(texts[-1]) + len(separator)
    return Labelled(separator.join(texts), *label_sets)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if len(text[:1].upper()) == 1 else text


def _trimmed(text: str, label_sets: Iterable[Iterable[Span]]) -> Labelled:
    """Takes spaces off the edges of spans, and drops those that are left empty."""

    def trim(spans: Iterable[Span]) -> Iterator[Span]:
        for start, end, label in spans:
            if core := text[start:end].strip():
                first = text.index(core, start)
                yield first, first + len(core), label

    return Labelled(text, *(list(trim(spans)) for spans in label_sets))
