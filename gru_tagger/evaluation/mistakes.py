"""Pairing wrong predictions with the gold entities they were meant to be."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from gru_tagger.documents import Document, Entity
from gru_tagger.evaluation.scores import Counts, Scores
from gru_tagger.evaluation.snapping import Predictions


class Kind(StrEnum):
    """What went wrong. The three `WRONG` kinds involve one entity from each side."""

    MISSED = "missed"
    SPURIOUS = "spurious"
    WRONG_LABEL = "wrong_label"
    WRONG_BOUNDARY = "wrong_boundary"
    WRONG_LABEL_AND_BOUNDARY = "wrong_label_and_boundary"

    @property
    def description(self) -> str:
        """The name in words."""
        return self.replace("_", " ")


class Mistake(NamedTuple):
    """One error, in the gold document with index `document`."""

    kind: Kind
    document: int
    gold: Entity | None
    predicted: Entity | None

    @property
    def entities(self) -> list[Entity]:
        """The one or two entities involved."""
        return [entity for entity in (self.gold, self.predicted) if entity]


def find_mistakes(gold: Sequence[Document], snapped: Predictions) -> list[Mistake]:
    """Every error. Each entity that is not exactly right is part of exactly one."""
    mistakes: list[Mistake] = []
    for index, (document, entities) in enumerate(zip(gold, snapped, strict=True)):
        if entities == document.entities:
            continue
        expected = {entity[:3]: entity for entity in document.entities}
        extra = [entity for entity in entities if expected.pop(entity[:3], None) is None]
        mistakes += _pair_up(index, list(expected.values()), extra)
    return mistakes


def _pair_up(document: int, unfound: list[Entity], extra: list[Entity]) -> Iterator[Mistake]:
    paired_gold, paired_predicted = set(), set()
    for gold, predicted in sorted(_overlaps(unfound, extra), key=_closeness, reverse=True):
        if gold not in paired_gold and predicted not in paired_predicted:
            paired_gold.add(gold)
            paired_predicted.add(predicted)
            yield Mistake(_kind_of(gold, predicted), document, gold, predicted)
    for gold in unfound:
        if gold not in paired_gold:
            yield Mistake(Kind.MISSED, document, gold, None)
    for predicted in extra:
        if predicted not in paired_predicted:
            yield Mistake(Kind.SPURIOUS, document, None, predicted)


def _overlaps(left: list[Entity], right: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i].start < right[j].end and right[j].start < left[i].end:
            yield left[i], right[j]
        if left[i].end <= right[j].end:
            i += 1
        else:
            j += 1


def _closeness(pair: tuple[Entity, Entity]) -> tuple[bool, int]:
    gold, predicted = pair
    overlap = min(gold.end, predicted.end) - max(gold.start, predicted.start)
    return gold.label == predicted.label, overlap


def _kind_of(gold: Entity, predicted: Entity) -> Kind:
    if gold.label == predicted.label:
        return Kind.WRONG_BOUNDARY
    return Kind.WRONG_LABEL if gold[:2] == predicted[:2] else Kind.WRONG_LABEL_AND_BOUNDARY


def partial_scores(scores: Scores, errors: Counter[Kind]) -> dict[str, Counts]:
    """The looser measures of SemEval-2013 task 9, under its names."""
    same_span = scores.correct + errors[Kind.WRONG_LABEL]
    overlapping = errors[Kind.WRONG_BOUNDARY] + errors[Kind.WRONG_LABEL_AND_BOUNDARY]
    credit = {
        "exact": same_span,
        "type": scores.correct + errors[Kind.WRONG_BOUNDARY],
        "partial": same_span + overlapping / 2,
    }
    return {name: Counts(right, scores.predicted, scores.support) for name, right in credit.items()}


def confusion_matrix(
    scores: Scores, mistakes: Iterable[Mistake]
) -> Counter[tuple[str | None, str | None]]:
    """Entities by gold and predicted label, whatever their boundaries. None is no entity."""
    matrix: Counter[tuple[str | None, str | None]] = Counter(
        (gold.label if gold else None, predicted.label if predicted else None)
        for _, _, gold, predicted in mistakes
    )
    matrix.update({(label, label): int(row.correct) for label, row in scores.labels.items()})
    return +matrix


def most_frequent(mistakes: Iterable[Mistake], limit: int) -> list[tuple[Mistake, int]]:
    """The first case of each commonest mistake, with how often its texts and labels recur."""
    groups: dict[object, list[Mistake]] = {}
    for mistake in mistakes:
        sides = [(entity.label, entity.text) for entity in mistake.entities]
        groups.setdefault((mistake.kind, *sides), []).append(mistake)
    commonest = sorted(groups.values(), key=len, reverse=True)[:limit]
    return [(group[0], len(group)) for group in commonest]


def recall_by_novelty(
    gold: Sequence[Document], mistakes: Iterable[Mistake], train: Iterable[Document]
) -> dict[str, Counts]:
    """Gold entities found, split by whether their text is an entity's text in `train`."""
    known = {_unspaced(entity) for document in train for entity in document.entities}
    support = Counter(_unspaced(e) in known for document in gold for e in document.entities)
    found = support - Counter(_unspaced(m.gold) in known for m in mistakes if m.gold)
    return {
        name: Counts(found[seen], found[seen], support[seen])
        for name, seen in (("seen", True), ("unseen", False))
    }


def _unspaced(entity: Entity) -> str:
    # A column file writes "Dunkin ' Donuts" where a span file has "Dunkin' Donuts".
    return "".join(entity.text.split())
