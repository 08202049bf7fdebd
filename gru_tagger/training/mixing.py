"""Combining gold annotations with a model's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.tagger.core import Tagger

_GOLD_SHARE = 0.15
_MAX_REPEATS = 5


def mix(gold: Corpus, model_labelled: Sequence[Document]) -> Corpus:
    """Both in one corpus, with the gold repeated so that a teacher's bulk does not drown it."""
    gold_size, teacher_size = (sum(len(d.text) for d in part) for part in (gold, model_labelled))
    wanted = _GOLD_SHARE / (1 - _GOLD_SHARE) * teacher_size / max(gold_size, 1)
    repeats = min(max(round(wanted), 1), _MAX_REPEATS)
    return Corpus((*gold.documents * repeats, *model_labelled), gold.token_classes)


def keep_labels(tagger: Tagger, corpus: Corpus) -> Corpus:
    """Has the tagger mark those of its labels that the data does not, so they are not unlearned."""
    unmarked = set(tagger.labels) - set(corpus.labels)

    def completed(document: Document, found: list[Entity]) -> Document:
        more = free_of(document, (entity for entity in found if entity.label in unmarked))
        # A model's entities need not end where the file's tokens do.
        entities = document.entities + more
        return replace(document, entities=entities, tokens=(), sentence_starts=(), token_lines=())

    predicted = tagger.stream(document.text for document in corpus)
    return Corpus(tuple(map(completed, corpus, predicted)), corpus.token_classes)


def free_of(document: Document, entities: Iterable[Entity]) -> tuple[Entity, ...]:
    """Those of the entities that overlap none of the document's own."""
    taken = np.zeros(len(document.text), bool)
    for entity in document.entities:
        taken[entity.start : entity.end] = True
    return tuple(entity for entity in entities if not taken[entity.start : entity.end].any())
