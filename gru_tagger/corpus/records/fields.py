"""Finding a record's tokens and tags, or its text and spans."""

from typing import Any

from gru_tagger.corpus.notes import BadRecord, Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.records.literals import parse_cell
from gru_tagger.corpus.records.names import RecordNames
from gru_tagger.corpus.records.span_shapes import has_offsets
from gru_tagger.corpus.tag_spelling import is_tag_run
from gru_tagger.tokens import has_unspaced_script

_OUR_SPAN_KEYS = {"start", "label", "text"}


def text_of(record: dict, names: RecordNames) -> str | None:
    return _first_string(record, names.texts)


def _first_string(record: dict, keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(record[key], str):
            return record[key]
    return None


def words_of(record: dict, names: RecordNames) -> list[str] | None:
    """The record's list of tokens, if it has one."""
    for key in names.words:
        words = record[key]
        # A text such as "[deleted]" is no list.
        if isinstance(words, str) and (key not in names.texts or words[:2] in ("['", '["')):
            words = parse_cell(words)
        if (cells := _cells(words)) is not None:
            return cells
    return None


def tagged_words(
    record: dict, names: RecordNames, options: ReadingOptions
) -> tuple[list[str], list[str]] | None:
    """The tokens and their tags, if the record has both. Either may be given as one string."""
    if not names.tags:
        return None
    words = words_of(record, names)
    sentence = _first_string(record, names.words + names.texts)
    if words is None and sentence is None:
        return None
    for key in names.tags:
        given = parse_cell(record[key])
        if isinstance(given, str):
            given = split_tags(given)
        if (tags := _cells(given)) is None:
            continue
        found = words if words is not None else split_words(sentence or "", len(tags))
        if not tags and (found or words is None):
            continue
        if words is None or isinstance(record[key], str):  # it may be a class of the whole text
            named = options.token_classes or options.outside_tag or options.tag_column
            fits = len(found) == len(tags) and (named or all(map(str.isdecimal, tags)))
            has_spans = any(isinstance(record[k], list) for k in names.spans if k != key)
            if has_spans or not (fits or is_tag_run(tags)):
                continue
        if words is None and "['" in (sentence or "") and "', '" in (sentence or ""):
            raise BadRecord(f"{quote(sentence)} is a damaged list of tokens.")
        if len(found) != len(tags):
            raise BadRecord(f"{len(found)} tokens but {len(tags)} tags.")
        return found, tags
    return None


def _cells(value: Any) -> list[str] | None:
    """A list of strings, numbers or gaps as trimmed strings; None for anything else."""
    if not isinstance(value, list):
        return None
    try:
        return list(map(str.strip, value))
    except TypeError:
        if {*map(type, value)} <= {str, int, float, type(None)}:
            return ["" if cell is None else str(cell).strip() for cell in value]
    return None


def split_tags(cell: str) -> list[str]:
    """Tags that are separated by spaces, or by commas."""
    by_commas = cell.split(",")
    return by_commas if is_tag_run(by_commas[1:]) and " , " not in cell else cell.split()


def split_words(sentence: str, count: int) -> list[str]:
    """A sentence's words, or its characters if it is in a script such as Chinese and they fit."""
    words = sentence.split()
    if len(words) != count and has_unspaced_script(sentence):
        for characters in ("".join(words), sentence):
            if len(characters) == count:
                return [character.strip() for character in characters]
    return words


def was_tagged_last(record: dict, names: RecordNames, own_fields: list[str] | None) -> bool:
    """Whether `tag` could have added `entities`, after any tool had written its own fields."""
    entities = record.get("entities")
    if not isinstance(entities, list):
        return False
    if entities and not (isinstance(entities[0], dict) and entities[0].keys() >= _OUR_SPAN_KEYS):
        return False
    if own_fields is None:
        is_beside_tags = not entities and names.tags and list(record)[-2:] != ["text", "entities"]
        return "text" in record and not is_beside_tags
    keys = list(record)
    tools_keys = [*own_fields, *{"annotation_id", "_view_id"}.intersection(keys)]
    return all(keys.index(key) < keys.index("entities") for key in tools_keys)


def span_field(record: dict, names: RecordNames, options: ReadingOptions) -> str | None:
    """The field of the spans, where no tool's mark tells."""
    values = {key: parse_cell(record[key]) for key in names.spans + names.other_spans}
    if field := next((key for key, value in values.items() if has_offsets(value)), None):
        return field
    if options.tag_column is None:
        others = (key for key in record if key not in names.words + names.texts)
        unnamed = [key for key in others if _may_be_spans(record[key])]
        # An empty field of a usual name is an answer; what stands beside it may be a suggestion.
        if unnamed and not any(values[key] == [] for key in names.spans):
            return unnamed[0]
    if field := next((key for key, value in values.items() if _is_nested(value)), None):
        return field
    for key, value in values.items():
        is_only_for_spans = key.lower() in ("entities", "spans") or options.tag_column is not None
        is_listed = key in names.spans and str(value).startswith("[")  # even if cut short
        if value in ([], {}) or is_only_for_spans or is_listed:
            return key
    return next((key for key in names.spans if values[key] in (None, "")), None)


def note_other_spans(record: dict, read: list[str], place: str, notes: Notes) -> None:
    """Tells of spans in fields other than those that were read."""
    for key, value in record.items():
        if key not in read and has_offsets(value):
            instead = f"read those in {quote(read[0])}" if read else "read the tool's own"
            notes.add(place, f"passed over the spans in {quote(key)}, and {instead}")


def _may_be_spans(value: Any) -> bool:
    """Whether a field with no usual name holds spans, be their offsets under unknown keys."""
    if isinstance(value, str) and value[:2] in ("[{", "[[", "[("):
        value = parse_cell(value)
    if isinstance(value, list) and value and isinstance(first := value[0], dict):
        numbers = sum(type(part) is int for part in first.values())
        return has_offsets(value) or (numbers > 1 and "label" in first)
    return has_offsets(value)


def _is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, list | dict) for item in value[:1])
    return isinstance(value, dict) and bool(value)
