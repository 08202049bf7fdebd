"""Spans that each hold a token or a piece of a word, labelled B- or I-, as pipelines write them."""

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord, is_mid_word
from gru_tagger.documents import place_of
from gru_tagger.schemes import OUTSIDE, split_tag


def with_pieces_joined(records: list[SpanRecord], notes: Notes) -> list[SpanRecord]:
    """One file's records, with whole entities if their labels are tags."""
    tags = {split_tag(label) for label in {s.label for r in records for s in r.spans} - {OUTSIDE}}
    # A label such as "B-cell" or "E-mail" is no tag.
    if not all(prefix for prefix, _ in tags) or not any(
        prefix == "I" or (prefix in "BS" and label.isupper()) for prefix, label in tags
    ):
        return records
    first = next(record for record in records if record.spans)
    notes.add(place_of(first.path, first.line), "joined spans with B- and I- labels into entities")
    return [record._replace(spans=_joined(record.text, record.spans)) for record in records]


def _joined(text: str, pieces: list[GivenSpan]) -> list[GivenSpan]:
    spans: list[GivenSpan] = []
    for piece in sorted(pieces, key=lambda piece: piece[:2]):
        prefix, label = split_tag(piece.label)
        if spans and _continues(text, spans[-1], piece):
            score, end = min(spans[-1].score, piece.score), max(spans[-1].end, piece.end)
            spans[-1] = spans[-1]._replace(end=end, score=score)
        elif prefix != OUTSIDE:
            spans.append(piece._replace(label=label, text=None))
    return spans


def _continues(text: str, span: GivenSpan, piece: GivenSpan) -> bool:
    if span.end == piece.start and is_mid_word(text, piece.start):
        return True  # a word goes by its first piece
    prefix, label = split_tag(piece.label)
    return prefix in "IMEL" and label == span.label and not text[span.end : piece.start].strip()
