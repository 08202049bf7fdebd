"""What a teacher reads in one go: a line's sentences, a few at a time.

Teachers learn on sentences, and cost less on them.
"""

from collections.abc import Iterator, Sequence

from gru_tagger.cutting import STOPS, UNSPACED_STOPS

_ENOUGH_TOKENS = 48  # an utterance ends at the first sentence end past this many
_WRAPPED_CHARACTERS = range(40, 130)  # a line that is shorter or longer was ended on purpose


def utterances(text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[list[str]]:
    """The words of each utterance. Together they are the tokens, in order."""
    words: list[str] = []
    line_start = previous_end = 0
    for start, end in tokens:
        gap = text[previous_end:start]
        if "\n" in gap:
            is_over = not _is_wrapped(words, gap, previous_end - line_start)
            line_start = start
        else:
            is_over = len(words) >= _ENOUGH_TOKENS and _ends_sentence(words, gap)
        if words and is_over:
            yield words
            words = []
        words.append(text[start:end].encode(errors="replace").decode())  # no lone surrogates
        previous_end = end
    if words:
        yield words


def _is_wrapped(words: list[str], gap: str, line_length: int) -> bool:
    """Whether a line break seems to fall within a sentence, as in mail or the text of a PDF."""
    may_go_on = 1 < len(words) < 2 * _ENOUGH_TOKENS and not _ends_sentence(words, gap)
    return may_go_on and gap.count("\n") == 1 and line_length in _WRAPPED_CHARACTERS


def _ends_sentence(words: list[str], gap: str) -> bool:
    is_short_form = words[-2].istitle() and len(words[-2]) <= 3  # an initial, or "Mr"
    return words[-1] in UNSPACED_STOPS or (words[-1] in STOPS and bool(gap) and not is_short_form)
