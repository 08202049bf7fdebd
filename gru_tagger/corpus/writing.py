"""Writing documents as span JSON Lines, CoNLL columns or Doccano's import format."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from gru_tagger.corpus.formats.columns import DOCUMENT_MARK
from gru_tagger.corpus.options import UTF16, check_choice
from gru_tagger.corpus.spans.offsets import wide_characters
from gru_tagger.documents import Corpus, Document, Entity, join_words, snap_to_tokens
from gru_tagger.schemes import spans_to_tags
from gru_tagger.tokens import token_offsets

OUTPUT_FORMATS = ("jsonl", "conll", "doccano")
_encode = json.JSONEncoder(ensure_ascii=False).encode
# JSON allows these bare, but they end a line for many readers or cannot be encoded.
_ESCAPED_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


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
        fields: Other fields for a JSON record. The text and entities replace any of their names.
        scores: Give each entity's score in "jsonl".
        token_classes: Write labels without prefixes in "conll".
    """
    check_choice("output format", to, OUTPUT_FORMATS)
    if to == "conll":
        return f"{DOCUMENT_MARK}\tO\n\n{_columns(document, token_classes)}"
    record = {**(fields or {}), "text": document.text}
    if to == "jsonl":
        record["entities"] = [_entity_record(entity, scores) for entity in document.entities]
        if record.get("offsets") == UTF16:
            del record["offsets"]
    else:
        wide = wide_characters(document.text)  # Doccano counts as its browser does
        record["label"] = [
            [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
            for start, end, label, *_ in document.entities
        ]
        record.pop("entities", None)  # a reader would take these for the annotations
        if wide:
            record["offsets"] = UTF16
    return _ESCAPED_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode(record)) + "\n"


def format_corpus(corpus: Corpus, to: str) -> Iterator[str]:
    """Each document in turn. Scores and CoNLL's document marks appear if they say something."""
    scores = any(entity.score != 1 for document in corpus for entity in document.entities)
    lone_sentences = all(len(document.sentence_starts) == 1 for document in corpus)
    for document in corpus:
        if to == "conll" and lone_sentences:
            yield _columns(document, corpus.token_classes)
        else:
            yield format_document(document, to, scores=scores, token_classes=corpus.token_classes)


def _entity_record(entity: Entity, scores: bool) -> dict[str, Any]:
    start, end, label, text, score = entity
    record = {"start": start, "end": end, "label": label, "text": text}
    return record | {"score": round(score, 4)} if scores else record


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
