"""JSON annotations: tokens with tags, and the spans of Doccano, Prodigy, Label Studio and spaCy."""

from collections.abc import Iterable, Iterator
from typing import Any

from gru_tagger.corpus.from_spans import GivenSpan, SpanRecord
from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.json_values import TEXT_FIELDS, find_field, json_records
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import OFFSET_UNITS, ReadingOptions
from gru_tagger.errors import InputError

_TOKEN_FIELDS = ("tokens", "words", "token", "sentence", "text")
_TAG_FIELDS = ("ner_tags", "tags", "labels", "ner", "label", "tag", "ner_labels", "bio_tags")
_CLASS_FIELDS = ("upos", "pos_tags", "pos")
_SPAN_FIELDS = ("entities", "spans", "label", "labels", "ents", "annotations", "annotation")
_WRAPPERS = ("annotations", "data", "examples", "documents", "records")
_STARTS = ("start", "start_offset", "start_char", "begin")
_ENDS = ("end", "end_offset", "end_char")
_LABELS = ("label", "labels", "type", "entity_group", "entity", "tag")


def read_json(
    lines: Iterable[str], path: str, options: ReadingOptions, notes: Notes
) -> TaggedTokens | list[SpanRecord]:
    """A file's tagged tokens or its span records, whichever it holds."""
    tokens, records, has_span_field = TaggedTokens(path), [], False
    for line, record in _unwrapped(json_records(lines, path), path):
        place = f"{path}:{line}"
        has_text = isinstance(record.get(options.text_field or "text"), str)
        if record.get("answer") in ("reject", "ignore"):
            notes.add(place, "left out a record that was rejected or ignored")
        elif "paragraphs" in record and not has_text:
            _add_paragraphs(record["paragraphs"], tokens, line, options)
        elif _is_our_own(record, options) or not _add_tagged(record, tokens, line, options):
            if isinstance(record.get("data"), dict) and not has_text:
                record = _flatten_task(record, place, options, notes)
                if record is None:
                    continue
            field = _span_field(record, place, options)
            has_span_field |= field is not None or "answer" in record
            records.append(_span_record(record, field, line, place, options, notes))
        if tokens.words and records:
            raise InputError(f"{place}: records with tags and without are mixed. Split the file.")
    if records and not has_span_field:
        raise InputError(
            f"{path}:{records[0].line}: no record has annotations under a name such as 'entities', "
            "'spans' or 'label'. Name their field with --tag-column."
        )
    return records or tokens


def _unwrapped(values: Iterable[tuple[int, Any]], path: str) -> Iterator[tuple[int, Any]]:
    """Records as objects, out of any object that wraps them all."""
    for line, value in values:
        if isinstance(value, list) and [type(item) for item in value] == [str, dict]:
            yield line, {**value[1], "text": value[0]}
        elif isinstance(value, dict):
            is_record = any(isinstance(item, str | dict) for item in map(value.get, TEXT_FIELDS))
            wrapper = None if is_record else find_field(value, _WRAPPERS, list)
            if wrapper and not any(_is_span(item) for item in value[wrapper][:1]):
                yield from _unwrapped(((line, item) for item in value[wrapper]), path)
            else:
                yield line, value
        elif value is not None:
            raise InputError(f"{path}:{line}: expected a JSON object, but found {quote(value)}.")


def _is_our_own(record: dict, options: ReadingOptions) -> bool:
    """Whether `tag` could have written it, so that older annotations may have passed through."""
    entities = record.get("entities")
    if options.tag_column is not None or not isinstance(entities, list) or "text" not in record:
        return False
    return all(isinstance(e, dict) and {"start", "label", "text"} <= e.keys() for e in entities[:1])


def _names(given: object, usual: tuple[str, ...]) -> tuple[str, ...]:
    return usual if given is None else (str(given),)


def _add_tagged(record: dict, tokens: TaggedTokens, line: int, options: ReadingOptions) -> bool:
    """Adds a record of tokens and tags as a sentence, if it is one."""
    word_field = find_field(record, _names(options.token_column, _TOKEN_FIELDS), list)
    if word_field is None:
        return False
    usual = _CLASS_FIELDS + _TAG_FIELDS if options.token_classes else _TAG_FIELDS
    tag_field = find_field(record, _names(options.tag_column, usual), list)
    words, tags = record[word_field], record[tag_field] if tag_field else None
    text = record.get(options.text_field or "text")
    if tags is None or not {*map(type, words), *map(type, tags)} <= {str, int, float}:
        if isinstance(text, str):
            return False
        raise InputError(
            f"{tokens.path}:{line}: expected a list of tokens and a list of tags, among the fields "
            f"{quote(list(record))}. Name them with --token-column and --tag-column."
        )
    if len(words) != len(tags):
        raise InputError(f"{tokens.path}:{line}: {len(words)} tokens but {len(tags)} tags.")
    if isinstance(text, str):
        tokens.sentence_texts[len(tokens.words)] = text
    tokens.add_sentence([str(w).strip() for w in words], [str(t).strip() for t in tags], line)
    return True


def _add_paragraphs(
    paragraphs: Any, tokens: TaggedTokens, line: int, options: ReadingOptions
) -> None:
    """Adds spaCy 2's training format, a document a paragraph."""
    key = str(options.tag_column or ("tag" if options.token_classes else "ner"))
    try:
        for paragraph in paragraphs:
            for sentence in paragraph["sentences"]:
                words = [token["orth"].strip() for token in sentence["tokens"]]
                tokens.add_sentence(
                    words, [token[key].strip() for token in sentence["tokens"]], line
                )
            tokens.document_starts.add(len(tokens.words))
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{tokens.path}:{line}: expected paragraphs of sentences of tokens, each with 'orth' "
            f"and {key!r}. Name another field for the tags with --tag-column."
        ) from error


def _flatten_task(task: dict, place: str, options: ReadingOptions, notes: Notes) -> dict | None:
    """A task of Label Studio's full export as a plain span record; None if nobody finished it."""
    try:
        given = task.get("annotations") or task.get("completions") or []
        finished = [a for a in given if not (a.get("was_cancelled") or a.get("skipped"))]
        if not finished:
            notes.add(place, "left out a task that was skipped or never annotated")
            return None
        if len(finished) > 1:
            notes.add(place, "of a task's annotations, kept the ground truth or else the latest")
        chosen = max(
            reversed(finished),
            key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at") or "")),
        )
        values = [result.get("value", {}) for result in chosen["result"]]
        spans = [value for value in values if any(key.endswith("labels") for key in value)]
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{place}: expected Label Studio's annotations with results.") from error
    data = task["data"]
    texts = [value for value in data.values() if isinstance(value, str)]
    record = {"text": texts[0]} if len(texts) == 1 else {}
    return record | data | {str(options.tag_column or "entities"): spans}


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(name in item for name in _STARTS)
    return isinstance(item, list) and len(item) > 2 and isinstance(item[1], int)


def _span_field(record: dict, place: str, options: ReadingOptions) -> str | None:
    if options.tag_column is not None:
        return find_field(record, [str(options.tag_column)], list)
    if _is_our_own(record, options):
        return "entities"
    filled = {key: v for key, v in record.items() if isinstance(v, list) and v and _is_span(v[0])}
    if field := find_field(filled, _SPAN_FIELDS, list):
        return field
    # Label Studio's minimal export names the field after the project's own control.
    own = [key for key, v in filled.items() if isinstance(v[0], dict) and "labels" in v[0]]
    field = own[0] if own else find_field(record, _SPAN_FIELDS, list)
    if field is None and (odd := find_field(record, ("entities", "spans"), str)):
        raise InputError(f"{place}: {odd!r} must be a list of spans, not {quote(record[odd])}.")
    return field


def _span_record(
    record: dict, field: str | None, line: int, place: str, options: ReadingOptions, notes: Notes
) -> SpanRecord:
    text_field = find_field(record, _names(options.text_field, TEXT_FIELDS), str)
    if text_field is None:
        raise InputError(
            f"{place}: found no text among the fields {quote(list(record))}. "
            "Name it with --text-field."
        )
    spans = []
    for item in record[field] if field else ():
        if isinstance(item, dict) and item.get("answer") in ("reject", "ignore"):
            notes.add(place, "left out a span that was rejected or ignored")
        else:
            spans += _spans(item, place)
    unit = record.get("offsets")
    return SpanRecord(record[text_field], spans, line, unit if unit in OFFSET_UNITS else None)


def _spans(item: Any, place: str) -> list[GivenSpan]:
    """A span for each label of a JSON span, which nearly always has one."""
    start = end = labels = text = score = None
    if isinstance(item, list) and len(item) > 2:
        start, end, labels = item[:3]
    elif isinstance(item, dict):
        start, end, labels = (
            next((item[name] for name in names if name in item), None)
            for names in (_STARTS, _ENDS, _LABELS)
        )
        text, score = item.get("text"), item.get("score")
    labels = labels if isinstance(labels, list) else [labels]
    start, end = (str(offset).strip().removesuffix(".0") for offset in (start, end))
    has_offsets = all(n.removeprefix("-").isdecimal() and len(n) < 20 for n in (start, end))
    if not (has_offsets and labels and all(isinstance(x, str) and x.strip() for x in labels)):
        raise InputError(
            f"{place}: {quote(item)} is not a span with a start, an end and a label's name. "
            "If the spans are in another field, name it with --tag-column."
        )
    text = text if isinstance(text, str) else None
    score = float(score) if isinstance(score, int | float) and 0 <= score <= 1 else 1.0
    return [GivenSpan(int(start), int(end), label.strip(), text, score) for label in labels]
