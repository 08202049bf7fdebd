"""The same predictions, scored by seqeval itself. Slow to import and to run."""

from collections.abc import Sequence

from seqeval.metrics import classification_report

from gru_tagger.documents import Document, Entity
from gru_tagger.evaluation.snapping import Predictions, snap
from gru_tagger.schemes import TokenSpan, spans_to_tags


def seqeval_report(gold: Sequence[Document], predicted: Predictions) -> str:
    """seqeval's `classification_report`, from well-formed IOB2, where it has no traps."""
    gold_tags, predicted_tags = [], []
    for document, entities in zip(gold, snap(gold, predicted), strict=True):
        # Cutting the text at every entity's edge gives tokens that express both sides exactly.
        edges = sorted({edge for entity in (*document.entities, *entities) for edge in entity[:2]})
        token_at = {edge: index for index, edge in enumerate(edges)}
        gold_tags.append(_tags(document.entities, token_at))
        predicted_tags.append(_tags(entities, token_at))
    if not any(gold_tags):
        return "No entities on either side.\n"  # seqeval raises
    return classification_report(gold_tags, predicted_tags, digits=4, zero_division=0)


def _tags(entities: Sequence[Entity], token_at: dict[int, int]) -> list[str]:
    spans = (TokenSpan(token_at[e.start], token_at[e.end], e.label) for e in entities)
    return spans_to_tags(spans, len(token_at))
