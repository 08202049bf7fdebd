"""Combining gold annotations with a model's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from gru_tagger.documents import Corpus, Document, Entity, labels_of
from gru_tagger.errors import InputError
from gru_tagger.tagger.core import Tagger

_GOLD_SHARE = 0.15
_MAX_REPEATS = 5


def mix(gold: Corpus, model_labelled: Sequence[Document]) -> Corpus:
    """Both in one corpus, with the gold repeated so that a teacher's bulk does not drown it."""
    gold_size, teacher_size = (sum(len(d.text) for d in part) for part in (gold, model_labelled))
    wanted = _GOLD_SHARE / (1 - _GOLD_SHARE) * teacher_size / max(gold_size, 1)
    repeats = min(max(round(wanted), 1), _MAX_REPEATS)
    return Corpus((*gold.documents * repeats, *model_labelled), gold.token_classes)


def keep_labels(tagger: Tagger | None, corpus: Corpus, dev: Corpus) -> tuple[Corpus, Corpus]:
    """Has the tagger mark those of its labels that the data does not, so they are not unlearned."""
    if tagger is None:
        raise InputError("--add-labels needs a model to add them to, and --init none has none")

    def completed(documents: Corpus) -> Corpus:
        unmarked = set(tagger.labels) - set(labels_of(documents))
        predicted = tagger.stream(document.text for document in documents)
        merged = (
            with_entities(document, (entity for entity in entities if entity.label in unmarked))
            for document, entities in zip(documents, predicted, strict=True)
        )
        return Corpus(tuple(merged), documents.token_classes)

    return completed(corpus), completed(dev)


def with_entities(document: Document, more: Iterable[Entity]) -> Document:
    """The document with those of `more` that overlap none of its own entities."""
    taken = np.zeros(len(document.text), bool)
    for entity in document.entities:
        taken[entity.start : entity.end] = True
    free = [entity for entity in more if not taken[entity.start : entity.end].any()]
    # A model's entities need not end where the file's tokens do.
    entities = tuple(sorted([*document.entities, *free]))
    return replace(document, entities=entities, tokens=(), sentence_starts=(), token_lines=())
