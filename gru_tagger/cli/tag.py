"""`gru-tagger tag`: find the entities in text."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, takewhile
from operator import attrgetter
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, TextIO

import click

from gru_tagger.cli import tag_formats
from gru_tagger.cli.options import NumberRange, model_option, report, rules_option
from gru_tagger.cli.output import open_output, write_results
from gru_tagger.cli.startup import load_tagger
from gru_tagger.cli.text_batches import Batch, ReadAhead, batches, may_pause, peek, with_field_names
from gru_tagger.cli.text_options import BadRecords, text_options
from gru_tagger.corpus import TextRecord
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.texts import TextReader
from gru_tagger.documents import Entity
from gru_tagger.errors import InputError
from gru_tagger.terminal import ProgressLine

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger

_FORMATS = ("jsonl", "csv", "conll", "doccano", "html", "text")

Tagged = Iterator[tuple[Batch, list[list[Entity]]]]


@click.command("tag")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--text", help="Tag this text instead of files.")
@model_option
@rules_option
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="What to write.  [default: jsonl; on a terminal, coloured text]",
)
@click.option("--out", metavar="FILE", help="Write here instead of to standard output.")
@click.option(
    "--label",
    "labels",
    metavar="LABEL",
    multiple=True,
    help="Keep only entities with this label. May be repeated.",
)
@click.option(
    "--min-score", type=NumberRange(0, 1), default=0.0, help="Drop entities scored below this."
)
@text_options
def command(
    files: tuple[str, ...],
    text: str | None,
    model: str | None,
    rule_files: tuple[str, ...],
    form: str | None,
    out: str | None,
    labels: tuple[str, ...],
    min_score: float,
    reader: TextReader,
    bad_records: BadRecords,
) -> None:
    """Find the entities in text.

    FILE is plain text, JSON Lines or CSV with a text field, whose other fields pass through, or a
    folder or zip archive of such files. With none, standard input is read.
    """
    if text is not None and files:
        raise click.UsageError("Give --text or files, not both.")
    files = files or (("-",) if text is None else ())
    notes = Notes()
    with open_output(out, (*files, *rule_files)) as stream:
        form = form or ("text" if stream.isatty() else "jsonl")
        records = reader.read(files, notes) if text is None else _given(text, reader.lines)
        if may_pause(files):
            pending = batches(ReadAhead(records), bad_records.goes_on_after)
        else:
            first, pending = peek(batches(records, bad_records.goes_on_after))
            if not first:  # a bad file is refused before the model loads
                bad_records.conclude(0)
        tagger = load_tagger(model, rule_files)
        _check_labels(labels, tagger.labels)

        names: list[str] = []
        if form in ("csv", "doccano"):
            names, pending = _field_names(
                pending, form, is_one_pipe=may_pause(files[:1]) and len(files) == 1
            )
        tagged = _tagged(tagger, pending)
        if labels or min_score:
            tagged = _filtered(tagged, labels or tagger.labels, min_score)
        with closing(ProgressLine(wanted=not stream.isatty())) as progress:
            results = _delivered(tagged, stream, progress)
            _write(_formatted(results, form, names, tagger.token_classes), form, stream)
        report(notes.sentences())
        bad_records.conclude(progress.texts)


def _given(text: str, lines: bool) -> Iterator[TextRecord]:
    if not lines:
        return iter([TextRecord(text, {})])
    return (TextRecord(x, {"line": n}, line=n) for n, x in enumerate(text.splitlines(), 1))


def _check_labels(labels: Iterable[str], known: Sequence[str]) -> None:
    for label in labels:
        if label not in known:
            raise InputError(f"The model has no label {label!r}. It has: {', '.join(known)}.")


def _field_names(
    pending: Iterator[Batch], form: str, is_one_pipe: bool
) -> tuple[list[str], Iterator[Batch]]:
    """The columns of a format that needs them all before its first row."""
    fields_of = tag_formats.csv_fields if form == "csv" else attrgetter("fields")
    first, pending = peek(pending)
    if is_one_pipe and first and not first[0].route:  # lines are all alike, and may be awaited
        return list(fields_of(first[0])), pending
    store = click.get_current_context().with_resource(TemporaryFile())  # noqa: SIM115
    return with_field_names(pending, fields_of, store)


def _tagged(tagger: "Tagger", pending: Iterator[Batch]) -> Tagged:
    """Each batch with its entities. The tagger reads ahead, so its stream ends at each pause."""
    waiting: deque[Batch] = deque()

    def texts_of(batch: Batch) -> list[str]:
        waiting.append(batch)
        return [record.text for record in batch]

    for first in filter(None, pending):
        until_pause = chain([first], takewhile(bool, pending))
        results = tagger.stream(chain.from_iterable(map(texts_of, until_pause)))
        for found in results:
            batch = waiting.popleft()
            yield batch, [found, *islice(results, len(batch) - 1)]


def _filtered(tagged: Tagged, labels: Iterable[str], min_score: float) -> Tagged:
    kept = set(labels)
    for batch, results in tagged:
        yield batch, [[e for e in x if e.score >= min_score and e.label in kept] for x in results]


def _delivered(tagged: Tagged, stream: TextIO, progress: ProgressLine) -> tag_formats.Results:
    """Once a batch is written, sends it on and counts it, before any wait for more input."""
    for batch, results in tagged:
        yield zip(batch, results, strict=True)
        stream.flush()
        progress.add(len(batch), sum(map(len, results)))


def _formatted(
    results: tag_formats.Results, form: str, names: Sequence[str], token_classes: bool
) -> Iterator[str]:
    match form:
        case "jsonl":
            return tag_formats.jsonl(results)
        case "csv":
            return tag_formats.csv(results, names)
        case "conll":
            return tag_formats.conll(results, token_classes)
        case "doccano":
            return tag_formats.doccano(results, names)
        case "html":
            return tag_formats.html(results)
    return tag_formats.coloured(results)


def _write(pieces: Iterable[str], form: str, stream: TextIO) -> None:
    if form == "text":
        for piece in pieces:
            click.echo(piece, stream, nl=False)  # it drops the colours outside a terminal
    else:
        write_results(pieces, stream)
