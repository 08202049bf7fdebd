"""Recognising each file's format and reading it into a corpus."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gru_tagger.corpus.formats.brat import read_brat
from gru_tagger.corpus.formats.column_roles import only_layer, tag_layers
from gru_tagger.corpus.formats.columns import read_columns, sample_rows
from gru_tagger.corpus.formats.iob import is_iob, read_iob
from gru_tagger.corpus.formats.json_records import read_json
from gru_tagger.corpus.formats.memory import memory_records
from gru_tagger.corpus.formats.token_rows import TokenRows
from gru_tagger.corpus.from_tags import AnnotatedFile, TaggedTokens, build_from_tags
from gru_tagger.corpus.json_values import looks_like_json
from gru_tagger.corpus.notes import IN_MEMORY, Notes
from gru_tagger.corpus.options import PathName, ReadingOptions
from gru_tagger.corpus.records.content import Content, read_content
from gru_tagger.corpus.sources import Source, find_sources
from gru_tagger.corpus.spans.documents import build_from_spans
from gru_tagger.corpus.spans.given import SpanRecord
from gru_tagger.corpus.spans.offsets import in_code_points
from gru_tagger.corpus.spans.pieces import with_pieces_joined
from gru_tagger.corpus.spans.repeats import without_repeats
from gru_tagger.corpus.spans.token_positions import in_characters
from gru_tagger.corpus.spreadsheets import find_delimiter, read_spreadsheet
from gru_tagger.corpus.tag_spelling import has_tag, standardize
from gru_tagger.documents import Corpus
from gru_tagger.errors import InputError


def read_corpus(*paths: PathName | Iterable[PathName], **options: Any) -> Corpus:
    """Reads annotation files, folders and archives, recognising each format from its content.

    Args:
        paths: One or more paths, or a list of them.
        format: "conll", "csv", "iob", "json" or "brat", to overrule the recognition.
        encoding: The files' encoding, if not UTF-8.
        labels: Names for numeric tags: a list, a comma-separated string or a file.
        token_column: The tokens' column, by name or by number from 1, or their JSON field.
        tag_column: The same for the tags, or the JSON field of the spans.
        text_field: The JSON field of the text.
        offsets: "code-points" or "utf-16", where the spans do not tell.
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
    if settings.tag_column is not None or any(_is_brat(source, settings) for source in sources):
        return None
    gold, predicted, predicted_notes = [], [], Notes()
    with _without_garbage_collection():
        for source in sources:
            lines = source.read_lines()
            if _line_format(lines, settings) is not None:
                return None
            layers = tag_layers(_table(lines, source.name, settings, notes), settings, notes)
            if len(layers) < 2:
                return None
            first, second = list(layers)[-2:]
            notes.add(source.name, f"read column {first} as gold and {second} as predictions")
            _, faults = standardize(
                layers[second].tags, layers[second].lines, source.name, settings, Notes()
            )
            layers[first].faults |= faults  # the layers share them, so both lose the same sentences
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
    by_name = {source.plain_name: source for source in sources}
    contents = []
    with _without_garbage_collection():
        for source in sources:
            stem = source.plain_name.removesuffix(source.suffix)
            if source.suffix == ".txt" and f"{stem}.ann" in by_name:
                continue
            if _is_labels_file(source, options):
                continue
            if _is_brat(source, options):
                contents.append((source.name, _read_brat_pair(stem, by_name, options, notes)))
            else:
                contents.append((source.name, _read_file(source, options, notes)))
        return _build(contents, ", ".join(map(str, paths)), options, notes)


def _build(
    contents: Iterable[tuple[str, Content]], name: str, options: ReadingOptions, notes: Notes
) -> list[AnnotatedFile]:
    """The documents of each file. A text that several span records answer is read once."""
    files: list[AnnotatedFile] = []
    records: list[list[SpanRecord]] = []
    for path, content in contents:
        if isinstance(content, TaggedTokens):
            files.append(build_from_tags(content, options, notes))
            records.append([])
        else:
            files.append(AnnotatedFile(path, []))
            on_text = in_code_points(in_characters(content, options, notes), options, notes)
            records.append(with_pieces_joined(on_text, notes))
    empty = [f.path for f, held in zip(files, records, strict=True) if not (f.documents or held)]
    notes.settle(options.skip_bad, len(empty) < len(files))
    if len(empty) == len(files):
        found = "".join(f" {note}" for note in notes.sentences())
        raise InputError(f"{name}: no annotated text to read.{found}")
    for path in empty:
        notes.add(path, "found no annotated text in the file")
    for file, kept in zip(files, without_repeats(records, notes), strict=True):
        file.documents.extend(build_from_spans(record, notes) for record in kept)
    return files


def _read_file(source: Source, options: ReadingOptions, notes: Notes) -> Content:
    path, lines = source.name, source.read_lines()
    line_format = _line_format(lines, options)
    if line_format == "iob":
        return read_iob(lines, path)
    if line_format == "json":
        return read_content(read_json(lines, path), path, options, notes)
    return only_layer(_table(lines, path, options, notes), options, notes)


def _line_format(lines: list[str], options: ReadingOptions) -> str | None:
    """Either "json" or "iob"; None for the formats with a token a row."""
    if options.format is not None:
        return options.format if options.format in ("json", "iob") else None
    sample = sample_rows(lines)
    starts = ("\n".join(sample[skipped : skipped + 3]) for skipped in range(3))
    if any(map(looks_like_json, starts)) and not has_tag(sample[0].split()[1:][-1:]):
        return "json"
    return "iob" if is_iob(sample) else None


def _table(lines: list[str], path: str, options: ReadingOptions, notes: Notes) -> TokenRows:
    if options.format != "conll" and (found := find_delimiter(lines, sample_rows(lines), options)):
        return read_spreadsheet(lines, found, path, options, notes)
    return read_columns(lines, path, options, notes)


def _is_brat(source: Source, options: ReadingOptions) -> bool:
    if options.format is not None:
        return options.format == "brat"
    is_text = source.suffix == ".txt"
    return source.suffix == ".ann" or (is_text and Path(source.name).with_suffix(".ann").is_file())


def _read_brat_pair(
    stem: str, by_name: dict[str, Source], options: ReadingOptions, notes: Notes
) -> Content:
    def find(name: str) -> Source:
        if name not in by_name and not Path(name).is_file():
            raise InputError(f"{name}: missing. brat needs a .txt and an .ann file of one name.")
        return by_name.get(name) or next(find_sources([name], options.encoding))

    annotations, text = find(f"{stem}.ann"), find(f"{stem}.txt")
    record = read_brat(annotations.read_lines(), text.read(), annotations.name, notes)
    return [record]


def _is_labels_file(source: Source, options: ReadingOptions) -> bool:
    """Data sets ship their label names in the folder of their data."""
    labels = options.labels
    return isinstance(labels, str | os.PathLike) and (
        os.path.realpath(labels) == os.path.realpath(source.name)
    )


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
