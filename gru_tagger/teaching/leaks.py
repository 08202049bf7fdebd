"""Keeping the annotated texts out of what a student learns from its teacher.

People tend to pass the very file that they drew their annotated texts from.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from gru_tagger.cutting import parts, plain_key
from gru_tagger.documents import Document, flagged_stretches, snap_to_tokens
from gru_tagger.tokens import token_offsets

_PART_CHARACTERS = 20_000  # so that progress is seen, and saved, within one long file
_RUN_TOKENS = 8  # so long a run of words is seldom shared by chance


def texts_to_label(texts: Iterable[str], annotated: Iterable[Document]) -> list[str]:
    """Each text once, in parts if it is long, less those that are blank or annotated."""
    seen, kept = {"", *(plain_key(document.text) for document in annotated)}, []
    for text in texts:
        for _, part in parts(Document(text), _PART_CHARACTERS):
            if (key := plain_key(part.text)) not in seen:
                seen.add(key)
                kept.append(part.text)
    return kept


def hiding(dev: Sequence[Document], labelled: Iterable[Document]) -> Iterator[Document]:
    """The documents, left unannotated wherever they quote dev: a whole line, or a run of words."""
    quoted = {run for d in dev for _, run in _runs(d.text, token_offsets(d.text))}
    for document in labelled:
        tokens = token_offsets(document.text)
        is_hidden = [False] * len(tokens)
        for first, run in _runs(document.text, tokens):
            if run in quoted:
                is_hidden[first : first + len(run)] = [True] * len(run)
        if not any(is_hidden):
            yield document
            continue
        kept = []
        for (first, stop, _), entity in snap_to_tokens(document.entities, tokens):
            if any(is_hidden[first:stop]):
                is_hidden[first:stop] = [True] * (stop - first)
            else:
                kept.append(entity)
        yield Document(document.text, tuple(kept), unannotated=flagged_stretches(tokens, is_hidden))


def _runs(text: str, tokens: list[tuple[int, int]]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each line that is shorter than a run, and each run, with the index of its first token."""
    words = tuple(text[start:end].casefold() for start, end in tokens)
    line, line_of_token = 0, []
    for (_, previous_end), (start, _) in zip(chain([(0, 0)], tokens), tokens, strict=False):
        line += "\n" in text[previous_end:start]
        line_of_token.append(line)
    first = 0
    for _, own in groupby(line_of_token):
        length = len(list(own))
        if length < _RUN_TOKENS:
            yield first, words[first : first + length]
        first += length
    for first in range(len(words) - _RUN_TOKENS + 1):
        yield first, words[first : first + _RUN_TOKENS]
