"""The names that tools give to the fields of a record and of a span."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from gru_tagger.corpus.formats.token_rows import plain
from gru_tagger.corpus.json_values import TEXT_FIELDS

# Each list is in order of preference. Case and punctuation do not count.
_TEXTS = " ".join(TEXT_FIELDS) + " full_text raw_text source_text document_text utterance input"
_WORDS = "tokens words tokenized_text token word sentence sentences text"
_TAGS = (
    "ner_tags tags labels ner label tag ner_labels bio_tags iob_tags bio iob ner_tag word_labels"
)
_CLASSES = "upos pos_tags pos"
_SPANS = "entities spans label labels ents annotations annotation"
_OTHER_SPANS = "ner mentions named_entities entity_mentions entity_list extractions output"
_WRAPPERS = "annotations data examples documents records rows items rasa_nlu_data common_examples"

_STARTS = (
    "start start_offset start_char begin start_position start_pos start_idx start_index char_start "
    "begin_offset offset_start span_start from offset token_start start_token"
)
_ENDS = (
    "end end_offset end_char stop end_position end_pos end_idx end_index char_end "
    "offset_end span_end to token_end end_token"
)
_RANGES = "points offsets span position pos range offset char_span location"
_LABELS = (
    "label labels entity_type entity_label entity_group type tag tag_name label_name category "
    "class kind ner extraction_class taxonomy hypertextlabels paragraphlabels entity"
)
_COPIES = "text entity_value entity_text span_text mention surface quote extraction_text"
_NEAR_COPIES = "word value span name entity_name entity"


class RecordNames(NamedTuple):
    """Those of a record's keys that could hold each part, the likeliest first."""

    texts: tuple[str, ...]
    words: tuple[str, ...]
    tags: tuple[str, ...]
    spans: tuple[str, ...]
    other_spans: tuple[str, ...]
    wrappers: tuple[str, ...]


class SpanNames(NamedTuple):
    """The same for a span. A near copy of its text may be normalised, as Rasa's `value` is."""

    starts: tuple[str, ...]
    ends: tuple[str, ...]
    lengths: tuple[str, ...]
    ranges: tuple[str, ...]
    labels: tuple[str, ...]
    copies: tuple[str, ...]
    near_copies: tuple[str, ...]
    counts_tokens: bool


@lru_cache(maxsize=256)
def record_names(
    keys: tuple[str, ...],
    text_field: str | None = None,
    token_column: int | str | None = None,
    tag_column: int | str | None = None,
    token_classes: bool = False,
) -> RecordNames:
    def find(given: int | str | None, usual: str) -> tuple[str, ...]:
        if isinstance(given, str) and given in keys:
            return (given,)
        if given is not None and str(given).removeprefix("-").isdecimal():
            number = int(given)
            return keys[number - (number > 0) :][:1] if 0 < abs(number) <= len(keys) else ()
        return _among(keys, usual.split() if given is None else [str(given)])

    return RecordNames(
        find(text_field, _TEXTS),
        find(token_column, _WORDS),
        find(tag_column, f"{_CLASSES} {_TAGS}" if token_classes else _TAGS),
        find(tag_column, _SPANS),
        find(tag_column, _OTHER_SPANS),
        find(None, _WRAPPERS),
    )


@lru_cache(maxsize=256)
def span_names(keys: tuple[str, ...]) -> SpanNames:
    def find(usual: str) -> tuple[str, ...]:
        return _among(keys, usual.split())

    starts = find(_STARTS)
    return SpanNames(
        starts,
        find(_ENDS),
        find("length"),
        find(_RANGES),
        find(_LABELS),
        find(_COPIES),
        find(_NEAR_COPIES),
        counts_tokens=any("token" in plain(key) for key in starts[:1]),
    )


def _among(keys: tuple[str, ...], names: Iterable[str]) -> tuple[str, ...]:
    spellings = {plain(key): key for key in keys}
    found = (name if name in keys else spellings.get(plain(name)) for name in names)
    return tuple(key for key in found if key is not None)
