"""Spans that count tokens, as GLiNER's and SpERT's do."""

from collections import Counter

from gru_tagger.corpus.from_tags import lay_out
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import CODE_POINTS, TOKENS, TOKENS_INCLUSIVE, ReadingOptions
from gru_tagger.corpus.spans.given import GivenWords, SpanRecord, fault_of, letters, ragged_edges
from gru_tagger.documents import place_of
from gru_tagger.errors import InputError

_Worded = list[tuple[SpanRecord, GivenWords]]


def in_characters(
    records: list[SpanRecord], options: ReadingOptions, notes: Notes
) -> list[SpanRecord]:
    """One file's records, with any spans over tokens moved onto the text."""
    worded = [(record, record.words) for record in records if record.words and not record.unit]
    unit = options.offsets or (_detect_unit(worded, notes) if worded else None)
    if unit not in (TOKENS, TOKENS_INCLUSIVE):
        return records
    moved = []
    for record in records:
        if record.unit or not (record.words or options.offsets):
            moved.append(record)
        elif not record.words:
            notes.refuse(record.path, (record.line, "the record has no list of tokens to count."))
        elif on_text := _on_text(record, record.words.words, unit == TOKENS_INCLUSIVE, notes):
            moved.append(on_text)
    return moved


def _detect_unit(worded: _Worded, notes: Notes) -> str | None:
    """One of the two ways to count tokens, or None if the offsets count characters."""
    spans = [(record.text, given, span) for record, given in worded for span in record.spans]
    past_the_tokens = sum(span.end > len(given.words) for _, given, span in spans)
    on_the_text = sum(
        given.beside_text and not fault_of(text, span) and not ragged_edges(text, span)
        for text, given, span in spans
    )
    if not spans:
        return None if worded[0][1].beside_text else TOKENS
    are_counted = any(given.are_counted for _, given in worded)
    if not are_counted and 2 * max(past_the_tokens, on_the_text) > len(spans):
        return None

    proofs: Counter[str] = Counter()
    for _, (words, *_), span in spans:
        copy = span.text and letters(span.text)
        if span.start == span.end or copy == letters("".join(words[span.start : span.end + 1])):
            proofs[TOKENS_INCLUSIVE] += span.end < len(words)
        if span.end == len(words) or copy == letters("".join(words[span.start : span.end])):
            proofs[TOKENS] += 1
    record, given = next(pair for pair in worded if pair[0].spans)
    place, unit = place_of(record.path, record.line), given.usual_unit
    if proofs[TOKENS] != proofs[TOKENS_INCLUSIVE]:
        unit = proofs.most_common(1)[0][0]
    if unit is None:
        raise InputError(
            f"{place}: the spans count tokens, but do not show whether the end is included. "
            "Add --offsets tokens-inclusive if it is, or else --offsets tokens."
        )
    end = "included" if unit == TOKENS_INCLUSIVE else "not included"
    notes.add(place, f"read the offsets as positions of tokens, with the end {end}")
    return unit


def _on_text(
    record: SpanRecord, words: list[str], inclusive: bool, notes: Notes
) -> SpanRecord | None:
    text, tokens = lay_out(words, record.text, 0)
    spans, faults = [], []
    for span in record.spans:
        if 0 <= span.start < (stop := span.end + inclusive) <= len(tokens):
            spans.append(span._replace(start=tokens[span.start][0], end=tokens[stop - 1][1]))
        else:
            cause = f"the span {quote(span[:3])} does not fit its {len(tokens)} tokens."
            faults.append((record.line, cause))
    if faults:
        notes.refuse(record.path, *faults)
        return None
    filled = tuple(token for token in tokens if token[0] < token[1])
    return record._replace(text=text, spans=spans, unit=CODE_POINTS, tokens=filled)
