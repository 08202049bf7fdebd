"""Putting predictions on the gold file's own tokens, as if they had been written as its tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from gru_tagger.documents import Corpus, Document, Entity, snap_to_tokens

Predictions = Sequence[Sequence[Entity]]
"""The entities predicted for each gold document, in order and without overlaps."""


def has_token_classes(gold: Sequence[Document]) -> bool:
    """Whether every token is classed on its own, as with parts of speech."""
    return isinstance(gold, Corpus) and gold.token_classes


def snap(gold: Sequence[Document], predicted: Predictions) -> Predictions:
    """The predictions as they are scored: on any gold tokens, and none in unannotated text."""
    token_classes = has_token_classes(gold)
    predicted = [
        [e for e in entities if not d.is_unannotated(e.start, e.end)] if d.unannotated else entities
        for d, entities in zip(gold, predicted, strict=True)
    ]
    return [
        _snap_document(document, entities, token_classes)
        if document.tokens and entities and entities != document.entities
        else entities
        for document, entities in zip(gold, predicted, strict=True)
    ]


def _snap_document(
    document: Document, entities: Sequence[Entity], token_classes: bool
) -> list[Entity]:
    tokens = document.tokens
    breaks = range(len(tokens)) if token_classes else document.sentence_starts
    snapped = []
    for (first, stop, label), entity in snap_to_tokens(entities, tokens):
        breaks_inside = breaks[bisect_right(breaks, first) : bisect_left(breaks, stop)]
        for left, right in pairwise((first, *breaks_inside, stop)):
            start, end = tokens[left][0], tokens[right - 1][1]
            if start == entity.start and end == entity.end:
                snapped.append(entity)
            else:
                snapped.append(Entity(start, end, label, document.text[start:end], entity.score))
    return snapped
