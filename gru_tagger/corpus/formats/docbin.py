"""spaCy 3's `.spacy` files."""

import zlib
from typing import Any

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import CODE_POINTS, ReadingOptions
from gru_tagger.corpus.sources import MAX_FILE_BYTES
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord
from gru_tagger.documents import flagged_stretches
from gru_tagger.errors import InputError, missing_extra


def read_docbin(data: bytes, path: str, options: ReadingOptions, notes: Notes) -> list[SpanRecord]:
    """A record for each annotated document. Its line is its number."""
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError as error:
        raise missing_extra(f"{path}: reading a .spacy file", "spacy") from error
    try:
        is_too_large = _is_too_large(data)
        docs = [] if is_too_large else list(DocBin().from_bytes(data).get_docs(Vocab()))
    except (zlib.error, ValueError, LookupError, TypeError, AssertionError) as error:
        raise InputError(f"{path}: not a DocBin of spaCy 3, or a damaged one.") from error
    if is_too_large:
        raise InputError(f"{path}: unpacks past the limit of 1 GiB. Split it.")
    records = []
    for number, doc in enumerate(docs, 1):
        spans = _spans(doc, f"{path}:{number}", options)
        if spans is None:
            notes.add(f"{path}:{number}", "left out a document that was never annotated")
        else:
            text = doc.text
            given = [GivenSpan(start, end, label, text[start:end]) for start, end, label in spans]
            record = SpanRecord(text, given, path, number, CODE_POINTS)
            if _takes_entities(doc, options) and not doc.has_annotation(
                "ENT_IOB", require_complete=True
            ):
                notes.add(f"{path}:{number}", "a document has tokens that are unannotated")
                tokens = ((token.idx, token.idx + len(token)) for token in doc)
                missing = [not token.ent_iob for token in doc]
                record = record._replace(unannotated=flagged_stretches(tokens, missing))
            records.append(record)
    return records


def _is_too_large(data: bytes) -> bool:
    unpacker, size = zlib.decompressobj(), 0
    while data and size <= MAX_FILE_BYTES:
        size += len(unpacker.decompress(data, 1 << 24))
        data = unpacker.unconsumed_tail
    return size > MAX_FILE_BYTES


def _takes_entities(doc: Any, options: ReadingOptions) -> bool:
    if options.token_classes or options.tag_column is not None:
        return not options.token_classes and options.tag_column == "ents"
    return bool(doc.ents) or not doc.spans


def _spans(doc: Any, place: str, options: ReadingOptions) -> list[tuple[int, int, str]] | None:
    """The parts of speech, the entities, or else a group of spans; None if there are none."""
    if options.token_classes:
        classes = [(t.idx, t.idx + len(t), t.pos_ or t.tag_) for t in doc if not t.is_space]
        return classes if all(label for _, _, label in classes) else None
    groups = [name for name in doc.spans if doc.spans[name]] or list(doc.spans)[:1]
    if _takes_entities(doc, options):
        spans = doc.ents if doc.has_annotation("ENT_IOB") else None
    elif options.tag_column is not None:
        spans = doc.spans.get(str(options.tag_column))
    elif len(groups) == 1:
        spans = doc.spans[groups[0]]
    else:
        raise InputError(f"{place}: name one of the span groups {groups} with --tag-column.")
    return (
        None if spans is None else [(s.start_char, s.end_char, s.label_) for s in spans if s.label_]
    )
