"""What a teacher reads in one go: a line's sentences, a few at a time.

Teachers learn on sentences, and cost less on them.
"""

from collections.abc import Iterator, Sequence

_ENOUGH_TOKENS = 48  # an utterance ends at the first sentence end past this many


def utterances(text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[list[str]]:
    """The words of each utterance. Together they are the tokens, in order."""
    words: list[str] = []
    previous_end = 0
    for start, end in tokens:
        ends_sentence = (
            len(words) >= _ENOUGH_TOKENS
            and words[-1] in ".?!"
            and not words[-2].istitle()  # not after an initial or "Mr"
            and start > previous_end
        )
        if words and (ends_sentence or "\n" in text[previous_end:start]):
            yield words
            words = []
        words.append(text[start:end].encode(errors="replace").decode())  # no lone surrogates
        previous_end = end
    if words:
        yield words
