"""Gathering a file's records as tagged tokens or as span records, whichever they hold."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from gru_tagger.corpus.formats.column_roles import only_layer
from gru_tagger.corpus.formats.token_rows import TokenRows, find_header
from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.labels import tag_names
from gru_tagger.corpus.notes import BadRecord, Notes, quote
from gru_tagger.corpus.options import CODE_POINTS, TOKENS, TOKENS_INCLUSIVE, UTF16, ReadingOptions
from gru_tagger.corpus.records import fields, shapes, tools
from gru_tagger.corpus.records.literals import parse_cell
from gru_tagger.corpus.records.names import RecordNames
from gru_tagger.corpus.records.span_shapes import SpanParser
from gru_tagger.corpus.spans.given import GivenWords, SpanRecord
from gru_tagger.corpus.spans.mentions import locate
from gru_tagger.corpus.spans.repeats import LABEL_STUDIO
from gru_tagger.corpus.tag_spelling import are_several_tags
from gru_tagger.documents import join_words, place_of
from gru_tagger.errors import InputError

Records = Iterable[tuple[int, Any]]  # each with its line
Content = TaggedTokens | list[SpanRecord]
_LOOK_AHEAD = 200


def read_content(records: Records, path: str, options: ReadingOptions, notes: Notes) -> Content:
    """What the records hold. Those that cannot be used are left to `notes`."""
    rest = shapes.unwrapped(records, options)
    head = list(islice(rest, _LOOK_AHEAD))
    if _are_token_rows([value for _, value in head], options):
        return _from_token_rows(list(head[0][1]), chain(head, rest), path, options, notes)
    lists_of_tokens = any(shapes.is_list_of_tokens(value) for _, value in head)
    gatherer = _Gatherer(path, options, notes)
    for line, value in chain(head, rest):
        try:
            gatherer.take(shapes.as_object(value, lists_of_tokens), line)
        except BadRecord as error:
            notes.refuse(path, (line, str(error)))
    return gatherer.content()


def _are_token_rows(values: list, options: ReadingOptions) -> bool:
    """Whether each record is one token with its tag, as the rows of a data frame may be."""
    if not values or not all(isinstance(value, dict) for value in values):
        return False
    if any(isinstance(cell, list | dict) for value in values for cell in value.values()):
        return False
    names = shapes.names_in(values[0], options)
    if not names.words or find_header([list(values[0])], options) is None:
        return False
    words = [str(value.get(names.words[0])) for value in values]
    tags = [str(value.get(key)) for value in values for key in names.tags + names.spans]
    if any(tag.startswith(("[", "{")) or are_several_tags(tag) for tag in tags):
        return False
    return sum(len(word.split()) < 2 for word in words) > 0.8 * len(words)


def _from_token_rows(
    header: list[str], records: Records, path: str, options: ReadingOptions, notes: Notes
) -> TaggedTokens:
    table = TokenRows(TaggedTokens(path), len(header), header)
    for line, record in records:
        cells = map(record.get, header) if isinstance(record, dict) else ()
        row = ["" if cell is None else str(cell) for cell in cells]
        if any(row):
            table.add_row(row, line)
        else:
            table.tokens.sentence_starts.add(len(table))
    return only_layer(table, options, notes)


class _Gatherer:
    def __init__(self, path: str, options: ReadingOptions, notes: Notes) -> None:
        self._path, self._options, self._notes = path, options, notes
        self._tokens = TaggedTokens(path)
        self._records: list[SpanRecord] = []
        self._bare: list[SpanRecord] = []  # those of the records with neither tags nor spans
        self._fields_of_first_bare: list[str] = []
        self._has_span_field = False

    @cached_property
    def _label_names(self) -> dict[str, str]:
        return {} if self._options.labels is None else tag_names(self._options.labels)

    def take(self, record: dict, line: int) -> None:
        options, place = self._options, place_of(self._path, line)
        names = shapes.names_in(record, options)
        text = fields.text_of(record, names)
        if tools.is_unanswered(record, place, self._notes):
            return
        if text is None and "paragraphs" in record:
            self._take_paragraphs(record["paragraphs"], line)
        elif text is None and isinstance(record.get("data"), dict):
            for row in tools.task_rows(record, options.text_field, place, self._notes):
                row_names = shapes.names_in(row, options)
                self._take_spans(row, row_names, ["regions"], LABEL_STUDIO, line)
        else:
            tool = tools.tool_of(record)
            own = tools.own_fields(record, tool) if options.tag_column is None else None
            if options.tag_column is None and fields.was_tagged_last(record, names, own):
                own = ["entities"]
            if own is not None or not self._take_tags(record, names, text, line):
                self._take_spans(record, names, own, tool, line)

    def _take_paragraphs(self, paragraphs: Any, line: int) -> None:
        """spaCy 2's training format, a document a paragraph."""
        options = self._options
        key = str(options.tag_column or ("tag" if options.token_classes else "ner"))
        try:
            documents = [
                [[(t["orth"].strip(), t[key].strip()) for t in s["tokens"]] for s in p["sentences"]]
                for p in paragraphs
            ]
        except (KeyError, TypeError, AttributeError) as error:
            raise BadRecord(
                f"expected paragraphs of sentences of tokens, each with 'orth' and {key!r}. "
                "Name another field for the tags with --tag-column."
            ) from error
        for sentences in documents:
            for pairs in sentences:
                self._tokens.add_sentence([w for w, _ in pairs], [t for _, t in pairs], line)
            self._tokens.document_starts.add(len(self._tokens.words))

    def _take_tags(self, record: dict, names: RecordNames, text: str | None, line: int) -> bool:
        if (widened := shapes.with_token_columns(record, names, self._options)) is not record:
            record, names = widened, shapes.names_in(widened, self._options)
        if (found := fields.tagged_words(record, names, self._options)) is None:
            return False
        if text is not None:
            self._tokens.sentence_texts[len(self._tokens.words)] = text
        self._tokens.add_sentence(*found, line)
        return True

    def _take_spans(
        self, record: dict, names: RecordNames, keys: list[str] | None, tool: str | None, line: int
    ) -> None:
        """Adds a span record, with the spans under `keys` if those are known."""
        path, notes, place = self._path, self._notes, place_of(self._path, line)
        text, words = fields.text_of(record, names), fields.words_of(record, names)
        if text is None and tool == LABEL_STUDIO and self._options.text_field is None:
            text = tools.only_text(record, keys or [])
        if text is None and words is None:
            raise BadRecord(
                f"found no text or list of tokens among the fields {quote(list(record))}. "
                "Name it with --text-field or --token-column."
            )
        beside_text = text is not None
        text = text if text is not None else join_words(words or [])[0]
        is_bare = False
        if keys is None:
            field = fields.span_field(record, names, self._options)
            keys, is_bare = [] if field is None else [field], field is None and tool is None
        self._has_span_field |= not is_bare

        parser = SpanParser(text, self._label_names, place, notes)
        for value in self._span_lists(record, keys):
            if tool == LABEL_STUDIO and isinstance(value, list):
                value = tools.labelled_regions(value, place, notes)
            parser.take(value)
        if parser.counts_tokens and words is None:
            raise BadRecord("the spans count tokens, but the record has no list of tokens.")
        spans, unit = parser.spans, record.get("offsets")
        if parser.mentions:
            unit = unit if spans else CODE_POINTS
            spans = spans + locate(parser.mentions, text, place, notes)
        given = None
        if words is not None:
            given = GivenWords(words, _usual_unit(record, keys), beside_text, parser.counts_tokens)
        unit = unit if unit in (CODE_POINTS, UTF16) else None
        found = SpanRecord(text, spans, path, line, unit, tools.origin_of(record, tool), given)
        if stretches := record.get("unannotated"):
            found = found._replace(unannotated=_checked_stretches(stretches, len(text)))
        if tool == LABEL_STUDIO:
            tools.check_is_no_link(found)
        if len(names.spans) > 1 or not spans:
            fields.note_other_spans(record, keys, place, notes)
        self._records.append(found)
        if is_bare:
            self._bare.append(found)
            self._fields_of_first_bare = self._fields_of_first_bare or list(record)

    @staticmethod
    def _span_lists(record: dict, keys: list[str]) -> Iterator[list | dict]:
        for key in keys:
            value = parse_cell(record[key])
            if isinstance(value, list | dict):
                yield value
            elif value not in (None, ""):
                raise BadRecord(f"{key!r} must be a list of spans, not {quote(value)}.")

    def content(self) -> Content:
        path, records = self._path, self._records
        if self._tokens.words:
            if marked := next((record for record in records if record.spans), None):
                raise InputError(
                    f"{place_of(path, marked.line)}: records with tags and with spans are mixed. "
                    "Read the two kinds apart."
                )
            self._refuse_as_untagged(records)
            return self._tokens
        if records and not self._has_span_field:
            raise InputError(
                f"{place_of(path, records[0].line)}: no record has annotations under a name such "
                f"as 'entities', 'spans' or 'tags', among {quote(self._fields_of_first_bare)}. "
                "If another field holds them, name it with --tag-column."
            )
        self._refuse_as_untagged([r for r in self._bare if r.words and not r.words.beside_text])
        if texts := [r for r in self._bare if not r.words or r.words.beside_text]:
            event = "read a record with no field of spans as a text without entities"
            self._notes.add(place_of(path, texts[0].line), event, len(texts))
        refused = {*map(id, self._bare)} - {*map(id, texts)}
        return [record for record in records if id(record) not in refused]

    def _refuse_as_untagged(self, records: list[SpanRecord]) -> None:
        for record in records:
            if count := len(record.words.words if record.words else record.text.split()):
                self._notes.refuse(self._path, (record.line, f"{count} tokens but 0 tags."))


def _checked_stretches(value: Any, length: int) -> tuple[tuple[int, int], ...]:
    def fits(pair: Any) -> bool:
        is_pair = isinstance(pair, list | tuple) and [*map(type, pair)] == [int, int]
        return is_pair and 0 <= pair[0] <= pair[1] <= length

    if not isinstance(value, list | tuple) or not all(map(fits, value)):
        raise BadRecord(f"'unannotated' must list [start, end] in the text, not {quote(value)}.")
    return tuple((start, end) for start, end in value)


def _usual_unit(record: dict, keys: list[str]) -> str | None:
    """GLiNER's `ner` includes the last token. SpERT's objects do not, like a Python slice."""
    value = parse_cell(record[keys[0]]) if keys else None
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return TOKENS_INCLUSIVE if "token_end" in value[0] else TOKENS
    return TOKENS_INCLUSIVE if keys == ["ner"] else None
