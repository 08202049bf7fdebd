"""`gru-tagger suggest`: choose the texts to annotate next."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import click

from gru_tagger.annotating.near_duplicates import Words, words_of
from gru_tagger.cli import tag_formats
from gru_tagger.cli.options import model_option, report
from gru_tagger.cli.output import open_output, write_results
from gru_tagger.cli.startup import load_tagger
from gru_tagger.cli.text_batches import Batch, batches, peek
from gru_tagger.cli.text_options import BadRecords, text_options
from gru_tagger.corpus import TextRecord, read_corpus
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.records.names import record_names
from gru_tagger.corpus.records.span_shapes import has_offsets
from gru_tagger.corpus.texts import TextReader
from gru_tagger.cutting import lines_and_sentences
from gru_tagger.errors import InputError
from gru_tagger.terminal import ProgressLine


@click.command("suggest")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@model_option
@click.option(
    "--count", type=click.IntRange(min=1), default=100, show_default=True, help="How many texts."
)
@click.option(
    "--labelled",
    "labelled_files",
    metavar="FILE",
    multiple=True,
    help="Annotations, whose texts are not suggested again. May be repeated.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "doccano"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="What to write.",
)
@click.option("--out", metavar="FILE", help="Write here instead of to standard output.")
@text_options
def command(
    files: tuple[str, ...],
    model: str | None,
    count: int,
    labelled_files: tuple[str, ...],
    form: str,
    out: str | None,
    reader: TextReader,
    bad_records: BadRecords,
) -> None:
    """Choose the texts that would teach a model most, and tag them for correcting.

    FILE is anything that tag reads. The best text comes first.
    """
    files, notes = files or ("-",), Notes()
    with open_output(out, (*files, *labelled_files)) as stream:
        labelled = _read_labelled(labelled_files, reader.encoding)
        first, pending = peek(batches(reader.read(files, notes), bad_records.goes_on_after))
        if not first:  # a bad file is refused before the model loads
            bad_records.conclude(0)
        tagger = load_tagger(model)
        from gru_tagger.annotating.suggesting import suggest

        with closing(ProgressLine(wanted=True)) as progress:
            records = _unlabelled(pending, labelled, notes, progress)
            chosen = suggest(tagger.pipeline, records, count, labelled)
        report(notes.sentences())
        bad_records.conclude(progress.texts)
        if len(chosen) < count:
            are_whole_files = bool(first) and not (first[0].route or reader.lines)
            report([_why_fewer(len(chosen), progress.texts, are_whole_files)])

        results = [zip(chosen, tagger.predict(record.text for record in chosen), strict=True)]
        if form == "doccano":
            names = dict.fromkeys(name for record in chosen for name in record.fields)
            pieces = tag_formats.doccano(results, list(names))
        else:
            pieces = tag_formats.jsonl(results)
        write_results(pieces, stream)


def _read_labelled(files: tuple[str, ...], encoding: str | None) -> list[Words]:
    try:
        annotated = read_corpus(*files, encoding=encoding) if files else ()
    except InputError as error:
        remedy = "For a reading option that suggest lacks, pass the file through convert first."
        raise InputError(f"{error}\n{remedy}" if "--" in str(error) else error) from error
    return [words_of(text) for document in annotated for text in lines_and_sentences(document.text)]


def _unlabelled(
    pending: Iterable[Batch], labelled: list[Words], notes: Notes, progress: ProgressLine
) -> Iterator[TextRecord]:
    """The records that hold no annotations. The others are added to `labelled`."""
    for batch in pending:
        for record in batch:
            if record.route and _is_annotated(record.fields):
                labelled.append(words_of(record.text))
                notes.add(f"{record.path}:{record.line}", "passed over a record that is annotated")
            else:
                yield record
        progress.add(len(batch))


def _is_annotated(fields: dict[str, Any]) -> bool:
    """Whether a record holds a person's answer, as against none or that of tag or label."""
    match fields:
        case {"answer": "accept"} | {"annotations": [{"result": _}, *_]}:  # Prodigy, Label Studio
            return True
        case {"entities": [{"score": _}, *_]} | {"entities": _, "teacher": _}:
            fields = {name: value for name, value in fields.items() if name != "entities"}
    return any(has_offsets(fields[name]) for name in record_names(tuple(fields)).spans)


def _why_fewer(chosen: int, read: int, are_whole_files: bool) -> str:
    remark = f"chose {chosen:,} of the {read:,} texts"
    remark += "; the rest are blank, labelled or near-duplicates." if chosen < read else "."
    return remark + " To choose among the lines of plain text, add --lines." * are_whole_files
