"""How a corpus annotates each name at its other occurrences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from gru_tagger.documents import Document, Entity
from gru_tagger.tokens import lower_words, token_offsets

Name = tuple[str, ...]


class Consistency:
    """Knows the names of `asked` alone. Case and spacing do not count."""

    def __init__(self, corpus: Sequence[Document], asked: Iterable[Entity]) -> None:
        names = {lower_words(entity.text) for entity in asked} - {()}
        lengths_after: defaultdict[str, set[int]] = defaultdict(set)
        for name in names:
            lengths_after[name[0]].add(len(name))
        self._marked = Counter((lower_words(e.text), e.label) for d in corpus for e in d.entities)
        self._occurrences: Counter[Name] = Counter()
        for document in corpus:
            words = lower_words(document.text)
            if document.unannotated:  # an unmarked name says nothing there
                places = zip(words, token_offsets(document.text), strict=True)
                words = tuple("" if document.is_unannotated(*at) else word for word, at in places)
            for at, word in enumerate(words):
                for length in lengths_after.get(word, ()):
                    if at + length <= len(words) and (run := words[at : at + length]) in names:
                        self._occurrences[run] += 1

    def support(self, entity: Entity | None, is_annotated: bool) -> float:
        """The share of the name's occurrences that are elsewhere and have its label, below 1."""
        if entity is None:
            return 0.0
        name = lower_words(entity.text)
        elsewhere = self._marked[name, entity.label] - is_annotated
        return elsewhere / max(self._occurrences[name], elsewhere + 1)
