"""Keeping the annotated texts out of what a student learns from its teacher.

People tend to pass the very file that they drew their annotated texts from.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gru_tagger.cutting import parts, plain_key
from gru_tagger.documents import Document, flagged_stretches, snap_to_tokens
from gru_tagger.tokens import has_unspaced_script, lower_words, token_offsets

_PART_CHARACTERS = 20_000  # so that progress is seen, and saved, within one long file
_RUN_WORDS = 8  # so long a run is seldom shared by chance
_CHARACTERS_A_WORD = 3  # in a script whose every character is a token

Words = tuple[str, ...]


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
    """The documents, left unannotated wherever they quote dev."""
    quotations = _Quotations(dev)
    for document in labelled:
        found = list(quotations.within(document.text))
        yield _unannotated_at(document, found) if found else document


class _Quotations:
    """A long run of dev's words or a shorter line of it, anywhere; a scrap, as a whole line."""

    def __init__(self, dev: Sequence[Document]) -> None:
        is_unspaced = 2 * sum(has_unspaced_script(document.text) for document in dev) > len(dev)
        longest = _RUN_WORDS * (_CHARACTERS_A_WORD if is_unspaced else 1)
        self._shortest = longest // 2
        self._scraps: set[Words] = set()
        self._runs_after: defaultdict[Words, set[Words]] = defaultdict(set)
        for document in dev:
            words, lines = lower_words(document.text), map(lower_words, document.text.split("\n"))
            runs = [words[at : at + longest] for at in range(len(words) - longest + 1)]
            for run in (*runs, *(line for line in lines if 0 < len(line) < longest)):
                if len(run) < self._shortest:
                    self._scraps.add(run)
                else:
                    self._runs_after[run[: self._shortest]].add(run)

    def within(self, text: str) -> Iterator[tuple[int, int]]:
        """The first token and the length of each."""
        words: list[str] = []
        for line in map(lower_words, text.split("\n")):
            if line in self._scraps:
                yield len(words), len(line)
            words += line
        openings = zip(*(words[skipped:] for skipped in range(self._shortest)), strict=False)
        for at, runs in enumerate(map(self._runs_after.get, openings)):
            if runs:
                lengths = range(self._shortest, 2 * self._shortest + 1)
                yield from ((at, n) for n in lengths if tuple(words[at : at + n]) in runs)


def _unannotated_at(document: Document, runs: list[tuple[int, int]]) -> Document:
    """An entity that a run touches is hidden whole."""
    tokens = token_offsets(document.text)
    is_hidden = [document.is_unannotated(*token) for token in tokens]
    for first, length in runs:
        is_hidden[first : first + length] = [True] * len(tokens[first : first + length])
    kept = []
    for (first, stop, _), entity in snap_to_tokens(document.entities, tokens):
        if any(is_hidden[first:stop]):
            is_hidden[first:stop] = [True] * (stop - first)
        else:
            kept.append(entity)
    stretches = flagged_stretches(tokens, is_hidden)
    return Document(
        document.text, tuple(kept), path=document.path, line=document.line, unannotated=stretches
    )
