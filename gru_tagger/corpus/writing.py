"""Writing documents as span JSON Lines, CoNLL columns or Doccano's import format."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from math import floor
from typing import Any

import msgspec

from gru_tagger.corpus.formats.columns import DOCUMENT_MARK
from gru_tagger.corpus.json_writing import json_lines
from gru_tagger.corpus.options import UTF16, check_choice
from gru_tagger.corpus.spans.offsets import wide_characters
from gru_tagger.corpus.tag_spelling import UNANNOTATED
from gru_tagger.documents import Corpus, Document, Entity, join_words, snap_to_tokens
from gru_tagger.schemes import spans_to_tags
from gru_tagger.tokens import token_offsets

OUTPUT_FORMATS = ("jsonl", "conll", "doccano")
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class _JsonEntity(msgspec.Struct, gc=False, omit_defaults=True):
    """Twice as fast to make as a dict."""

    start: int
    end: int
    label: str
    text: str
    score: float | None = None


def format_document(
    document: Document,
    to: str,
    *,
    fields: Mapping[str, Any] | None = None,
    scores: bool = False,
    token_classes: bool = False,
) -> str:
    """A document as "jsonl", "conll" or "doccano", with its final newline.

    Args:
        fields: The record's other fields. CoNLL gets them as a comment.
        scores: Give each entity's score in "jsonl".
        token_classes: Write labels without prefixes in "conll".
    """
    check_choice("output format", to, OUTPUT_FORMATS)
    text, entities, fields = document.text, document.entities, fields or {}
    if to != "conll" and document.unannotated:
        fields = {**fields, "unannotated": document.unannotated}
    if to == "jsonl":
        return json_lines([span_record(text, entities, fields, scores)])
    if to == "doccano":
        return json_lines([doccano_record(text, entities, fields)])
    comment = f"# fields = {json_lines([fields])}" if fields else ""
    return f"{DOCUMENT_MARK}\tO\n\n{comment}{_columns(document, token_classes)}"


def format_corpus(corpus: Corpus, to: str) -> Iterator[str]:
    """Each document in turn. Scores and CoNLL's document marks appear if they say something."""
    scores = any(entity.score != 1 for document in corpus for entity in document.entities)
    lone_sentences = all(len(document.sentence_starts) == 1 for document in corpus)
    for document in corpus:
        if to == "conll" and lone_sentences:
            yield _columns(document, corpus.token_classes)
        else:
            yield format_document(document, to, scores=scores, token_classes=corpus.token_classes)


def span_record(
    text: str, entities: Sequence[Entity], fields: Mapping[str, Any], scores: bool
) -> dict[str, Any]:
    """A record of this package's own format, for `json_lines`. It is on `tag`'s hot path."""
    if "offsets" in fields and fields["offsets"] == UTF16:  # a reader would believe it
        fields = renamed(fields, ["offsets"])
    if "text" in fields or "entities" in fields:
        fields = renamed(fields, ["text", "entities"])
    spans: list[_JsonEntity] = []
    record = {**fields}
    record["text"], record["entities"] = text, spans
    for start, end, label, name, score in entities:
        rounded = floor(score * 1e4 + 0.5) / 1e4 if scores else None  # round() takes far longer
        spans.append(_JsonEntity(start, end, label, name, rounded))
    return record


def doccano_record(
    text: str, entities: Sequence[Entity], fields: Mapping[str, Any]
) -> dict[str, Any]:
    """A record for Doccano to import, which counts offsets as its browser does."""
    wide = wide_characters(text)
    spans = [
        [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
        for start, end, label, _, _ in entities
    ]
    # A reader would take "entities" or "spans" for the annotations, and lose the corrections.
    fields = renamed(fields, ["text", "label", "offsets", "entities", "spans"])
    return {**fields, "text": text, "label": spans, "offsets": UTF16}


def renamed(fields: Mapping[str, Any], taken: Collection[str]) -> dict[str, Any]:
    """Input fields, with "input_" before each name that the output has taken for its own."""

    def free_name(name: str) -> str:
        while name in taken or name in fields:
            name = f"input_{name}"
        return name

    return {free_name(name) if name in taken else name: value for name, value in fields.items()}


def _columns(document: Document, token_classes: bool) -> str:
    text, entities = document.text, document.entities
    tokens, starts = document.tokens, set(document.sentence_starts)
    edges = {edge for token in tokens for edge in token}
    if not tokens or any(e.start not in edges or e.end not in edges for e in entities):
        tokens = tuple(_tokens_around(text, entities))
        gaps = (text[before[1] : after[0]] for before, after in pairwise(tokens))
        starts = {index for index, gap in enumerate(gaps, 1) if _LINE_BREAK.search(gap)}
    tags = spans_to_tags((span for span, _ in snap_to_tokens(entities, tokens)), len(tokens))
    breaks = {index for index in starts if not tags[index].startswith("I-")}
    if token_classes:
        tags = [tag[2:] or tag for tag in tags]
    elif document.unannotated:
        tags = [
            UNANNOTATED if document.is_unannotated(*t) else tag
            for t, tag in zip(tokens, tags, strict=True)
        ]
    text = _LINE_BREAK.sub(" ", text).replace("\t", " ")
    lines = []
    for first, stop in pairwise(sorted({0, len(tokens)} | breaks)):
        words = [text[start:end] for start, end in tokens[first:stop]]
        typed = text[tokens[first][0] : tokens[stop - 1][1]]
        if typed != join_words(words)[0]:
            lines.append(f"# text = {typed}\n")
        lines += [f"{word}\t{tag}\n" for word, tag in zip(words, tags[first:stop], strict=True)]
        lines.append("\n")
    return "".join(lines)


def _tokens_around(text: str, entities: Sequence[Entity]) -> Iterator[tuple[int, int]]:
    """Tokens that begin and end wherever an entity does."""
    edges = [0, *(edge for entity in entities for edge in entity[:2]), len(text)]
    for index, (start, end) in enumerate(pairwise(edges)):
        tokens = [(start + a, start + b) for a, b in token_offsets(text[start:end])]
        if index % 2:  # an entity keeps any invisible characters at its edges
            tokens = tokens or [(start, end)]
            tokens[0] = (start, tokens[0][1])
            tokens[-1] = (tokens[-1][0], end)
        yield from tokens
