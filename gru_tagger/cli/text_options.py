"""The options of the commands that read unlabelled text."""

import functools
from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

from gru_tagger.cli.options import Command, report
from gru_tagger.cli.text_batches import batches
from gru_tagger.corpus import TextRecord
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.texts import TEXT_FORMATS, RestOfFileError, TextReader
from gru_tagger.errors import InputError


class BadRecords:
    """Reports and counts what cannot be read, or keeps the first error for the end of the run."""

    def __init__(self, skip: bool) -> None:
        self._skip = skip
        self._skipped = 0
        self._error: InputError | None = None

    def goes_on_after(self, error: InputError) -> bool:
        if self._skip:
            self._skipped += 1
            rest = " The rest of the file is skipped too." * isinstance(error, RestOfFileError)
            report([f"skipped {error}{rest}"])
        else:
            self._error = error
        return self._skip

    def conclude(self, good_records: int) -> None:
        """Raises the error that ended the run, or says how much was skipped."""
        if self._error:
            raise self._error
        if self._skipped:
            kind = "file or record" if self._skipped == 1 else "files or records"
            count = f"{self._skipped:,} bad {kind}"
            if not good_records:
                raise InputError(f"Skipped {count}, which left nothing to read.")
            report([f"skipped {count}, and read {good_records:,} good."])


def read_all(files: Sequence[str], reader: TextReader, bad_records: BadRecords) -> list[TextRecord]:
    """For a command that needs its whole input before it starts."""
    notes = Notes()
    pending = batches(reader.read(files, notes), bad_records.goes_on_after)
    records = list(chain.from_iterable(pending))
    report(notes.sentences())
    bad_records.conclude(len(records))
    return records


def text_options(command: Command) -> Command:
    """Adds the options for reading texts, and passes them as `reader` and `bad_records`."""

    @click.option("--lines", is_flag=True, help="Each line of plain text is a document.")
    @click.option(
        "--text-field",
        metavar="NAME",
        help="The JSON field or CSV column of the text. A nested one is named as in msg.body.",
    )
    @click.option("--encoding", metavar="NAME", help="The files' encoding, if not UTF-8.")
    @click.option(
        "--input-format",
        "format",
        type=click.Choice(TEXT_FORMATS, case_sensitive=False),
        help="The files' format, if it is not recognised. In tsv, quotation marks are only text.",
    )
    @click.option(
        "--skip-bad",
        is_flag=True,
        help="Report each file or record that cannot be read, and go on.",
    )
    @functools.wraps(command)
    def gather(skip_bad: bool, **kwargs: Any) -> Any:
        reading = {name: kwargs.pop(name) for name in ("lines", "text_field", "encoding", "format")}
        return command(reader=TextReader(**reading), bad_records=BadRecords(skip_bad), **kwargs)

    return gather
