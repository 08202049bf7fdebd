"""Spans as a file gave them, and how well one fits its text."""

import unicodedata
from collections.abc import Hashable
from typing import NamedTuple

from gru_tagger.corpus.notes import quote
from gru_tagger.tokens import has_unspaced_script


class GivenSpan(NamedTuple):
    """`text` is the file's own copy of the span. `line` is 0 unless the span has its own."""

    start: int
    end: int
    label: str
    text: str | None = None
    score: float = 1.0
    line: int = 0


class GivenWords(NamedTuple):
    """A record's tokens, which its offsets may count.

    Attributes:
        usual_unit: How the tool that writes such records counts tokens, if it is known.
        beside_text: The record has a text of its own too.
        are_counted: The spans' keys say that they count these tokens.
    """

    words: list[str]
    usual_unit: str | None
    beside_text: bool
    are_counted: bool = False


class Origin(NamedTuple):
    """The task that a record answers, among tools that export a text several times."""

    tool: str
    task: Hashable
    time: str = ""


class SpanRecord(NamedTuple):
    """A text and its spans.

    Attributes:
        unit: That of the offsets, if the record states it.
        tokens: The start and end of each token, once the spans are known to be over tokens.
        unannotated: Stretches, in code points, in which only the spans are known.
    """

    text: str
    spans: list[GivenSpan]
    path: str
    line: int
    unit: str | None = None
    origin: Origin | None = None
    words: GivenWords | None = None
    tokens: tuple[tuple[int, int], ...] = ()
    unannotated: tuple[tuple[int, int], ...] = ()


def fault_of(text: str, span: GivenSpan) -> str | None:
    """Why a span in code points cannot be right, if it cannot."""
    if not 0 <= span.start <= span.end <= len(text):
        return f"does not fit its text of {len(text)} characters"
    found = text[span.start : span.end]
    if span.text is not None and span.text != found and letters(span.text) != letters(found):
        return f"covers {quote(found)}, but the file says {quote(span.text)}"
    return None


def letters(text: str) -> str:
    """Tools trim their copy of a span's text, and Label Studio escapes its line breaks."""
    return "".join(unicodedata.normalize("NFC", text).replace("\\n", "").split())


def ragged_edges(text: str, span: GivenSpan) -> int:
    """How many signs there are that a span is not where a person would have put it."""
    found = text[span.start : span.end]
    spaces = (not found) + found[:1].isspace() + found[-1:].isspace()
    return spaces + is_mid_word(text, span.start) + is_mid_word(text, span.end)


def is_mid_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if offset else ""
    if pair.isascii():
        return len(pair) == 2 and pair.isalnum()
    in_word = len(pair) == 2 and all(unicodedata.category(c)[0] in "LMN" for c in pair)
    return in_word and not has_unspaced_script(pair)
