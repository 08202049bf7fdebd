"""Reading files, or records in memory, into a corpus."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from gru_tagger.corpus.companions import read_sources
from gru_tagger.corpus.formats.column_roles import tag_layers
from gru_tagger.corpus.formats.memory import memory_records
from gru_tagger.corpus.from_tags import AnnotatedFile, TaggedTokens, build_from_tags
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import PathName, ReadingOptions
from gru_tagger.corpus.recognition import read_token_rows
from gru_tagger.corpus.records.content import Content, read_content
from gru_tagger.corpus.sources import find_sources
from gru_tagger.corpus.spans.documents import build_from_spans
from gru_tagger.corpus.spans.given import SpanRecord
from gru_tagger.corpus.spans.offsets import in_code_points
from gru_tagger.corpus.spans.pieces import with_pieces_joined
from gru_tagger.corpus.spans.repeats import without_repeats
from gru_tagger.corpus.spans.token_positions import in_characters
from gru_tagger.corpus.tag_spelling import standardize
from gru_tagger.documents import IN_MEMORY, Corpus
from gru_tagger.errors import InputError


def read_corpus(*paths: PathName | Iterable[PathName], **options: Any) -> Corpus:
    """Reads annotation files, folders and archives, recognising each format from its content.

    Args:
        paths: One or more paths, or a list of them.
        format: Overrules the recognition: "conll", "csv", "iob", "json", "python", "brat",
            "pubtator", "webanno", "parquet" or "spacy".
        encoding: The files' encoding, if not UTF-8.
        labels: Names for numeric tags: a list, a comma-separated string or a file.
        token_column: The tokens' column, by name or by number from 1, or their JSON field.
        tag_column: The same for the tags, or the JSON field of the spans.
        text_field: The field or column of the text.
        offsets: What they count, where the spans do not tell: "code-points", "utf-16", "utf-8",
            "graphemes", "tokens" or "tokens-inclusive".
        token_classes: Every token has a class of its own, such as a part of speech.
        outside_tag: The tags are entity types without prefixes, and this one marks no entity.
        scheme: The tag scheme, such as "IOB2", to overrule the detection.
        strict: Drop the spans that are ill-formed in the scheme, as seqeval's strict mode does.
        skip_bad: Leave out the records or sentences that have a fault, and count them in a note.

    Returns:
        The documents, with `notes` on anything that was trimmed, dropped or inferred.

    Raises:
        InputError: A file cannot be read. The message names its line, the cause and a remedy.
    """
    settings, notes = ReadingOptions(**options), Notes()
    flat = [p for path in paths for p in ([path] if isinstance(path, str | os.PathLike) else path)]
    return _corpus(read_files(flat, settings, notes), settings, notes)


def read_records(records: Iterable[Any], **options: Any) -> Corpus:
    """Reads annotations from memory, with the checks, notes and options of `read_corpus`.

        read_records([(["Ada", "ran"], ["B-PER", "O"])])
        read_records([("Ada ran", [(0, 3, "PER")])])

    Args:
        records: Such pairs; any record that a JSON file may hold; a pandas DataFrame; or a
            Hugging Face dataset, whose ClassLabel features name its numeric tags.

    Returns:
        The documents. The `line` of each is the index of its record.

    Raises:
        InputError: A record cannot be read. The message names its index, from 0, and the cause.
    """
    settings, notes = ReadingOptions(**options), Notes()
    with _without_garbage_collection():
        content = read_content(memory_records(records, settings), IN_MEMORY, settings, notes)
        return _corpus(_build([(IN_MEMORY, content)], IN_MEMORY, settings, notes), settings, notes)


def read_predictions(path: PathName, **options: Any) -> tuple[Corpus, Corpus] | None:
    """The gold and predicted corpora of a file with a column for each, as conlleval reads.

    Any other file gives None. The options are those of `read_corpus`.
    """
    settings, notes = ReadingOptions(**options), Notes()
    sources = list(find_sources([path], settings.encoding))
    if settings.tag_column is not None or any(source.suffix == ".ann" for source in sources):
        return None
    gold, predicted, predicted_notes = [], [], Notes()
    with _without_garbage_collection():
        for source in sources:
            table = read_token_rows(source, settings, notes)
            layers = {} if table is None else tag_layers(table, settings, notes)
            if len(layers) < 2:
                return None
            first, second = list(layers)[-2:]
            notes.add(source.name, f"read column {first} as gold and {second} as predictions")
            for layer in (layers[first], layers[second]):  # they share faults, to stay in step
                _, faults = standardize(layer.tags, layer.lines, layer.path, settings, Notes())
                layer.faults |= faults
            gold.append(build_from_tags(layers[first], settings, notes))
            alike = _in_scheme_of(gold[-1], layers[second], settings)
            predicted.append(build_from_tags(layers[second], alike, predicted_notes))
    notes.settle(settings.skip_bad, any(file.documents for file in gold))
    return _corpus(gold, settings, notes), _corpus(predicted, settings, predicted_notes)


def read_files(paths: list[PathName], options: ReadingOptions, notes: Notes) -> list[AnnotatedFile]:
    """What each file holds, for those who need more than the documents."""
    if not paths:
        raise InputError("No annotation file was given.")
    sources = list(find_sources(paths, options.encoding))
    with _without_garbage_collection():
        contents = read_sources(sources, options, notes)
        return _build(contents, ", ".join(map(str, paths)), options, notes)


def _build(
    contents: Iterable[tuple[str, Content]], name: str, options: ReadingOptions, notes: Notes
) -> list[AnnotatedFile]:
    """The documents of each file. A text that several span records answer is read once."""
    files: list[AnnotatedFile] = []
    records: list[list[SpanRecord]] = []
    given: list[SpanRecord] = []
    for path, content in contents:
        if isinstance(content, TaggedTokens):
            files.append(build_from_tags(content, options, notes))
            records.append([])
        else:
            files.append(AnnotatedFile(path, []))
            given += content
            on_text = in_code_points(in_characters(content, options, notes), options, notes)
            records.append(with_pieces_joined(on_text, notes))
    empty = [f.path for f, held in zip(files, records, strict=True) if not (f.documents or held)]
    notes.settle(options.skip_bad, len(empty) < len(files))
    if len(empty) == len(files):
        found = "".join(f" {note}" for note in notes.sentences())
        raise InputError(f"{name}: no annotated text to read.{found}")
    for path in empty:
        notes.add(path, "found no annotated text in the file")
    for file, kept in zip(files, without_repeats(records, given, notes), strict=True):
        file.documents.extend(build_from_spans(record, notes) for record in kept)
    return files


def _in_scheme_of(
    gold: AnnotatedFile, predicted: TaggedTokens, options: ReadingOptions
) -> ReadingOptions:
    """One file has one scheme, unless its predictions use prefixes that the gold cannot."""
    prefixes = {"IOB2": "BIO", "IOB1": "BIO", "IO": "IO"}.get(gold.scheme, gold.scheme)
    has_gold = any(document.entities for document in gold.documents)
    fits = not options.token_classes and all(tag[:1] in prefixes for tag in set(predicted.tags))
    return replace(options, scheme=gold.scheme) if has_gold and fits else options


def _corpus(files: list[AnnotatedFile], options: ReadingOptions, notes: Notes) -> Corpus:
    documents = tuple(document for file in files for document in file.documents)
    return Corpus(documents, options.token_classes, notes.sentences())


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Readers make millions of small objects and no cycles; collecting would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # moves the new objects to the oldest generation unvisited
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
