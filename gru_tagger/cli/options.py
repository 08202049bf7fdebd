"""Options and output handling that several commands share."""

import functools
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from gru_tagger.corpus.options import FORMATS, OFFSET_UNITS, PathName
from gru_tagger.errors import InputError
from gru_tagger.files import staged
from gru_tagger.schemes import SCHEMES
from gru_tagger.terminal import printable

Command = Callable[..., Any]


def _one_of(choices: Iterable[str]) -> click.Choice:
    return click.Choice(list(choices), case_sensitive=False)


_READING: dict[str, tuple[str, str, dict[str, Any]]] = {
    "format": (
        "--input-format",
        "The format, if it is not recognised.",
        {"type": _one_of(FORMATS)},
    ),
    "encoding": ("--encoding", "The files' encoding, if not UTF-8.", {"metavar": "NAME"}),
    "labels": ("--labels", "Names of numeric tags: O,B-PER,... or a file.", {"metavar": "NAMES"}),
    "token_column": (
        "--token-column",
        "The tokens' column or JSON field: a name, or a number from 1.",
        {"metavar": "COLUMN"},
    ),
    "tag_column": ("--tag-column", "The same for the tags or spans.", {"metavar": "COLUMN"}),
    "text_field": ("--text-field", "The JSON field of the text.", {"metavar": "NAME"}),
    "offsets": ("--offsets", "What span offsets count.", {"type": _one_of(OFFSET_UNITS)}),
    "scheme": ("--scheme", "The tag scheme, if it is not recognised.", {"type": _one_of(SCHEMES)}),
    "token_classes": (
        "--token-classes",
        "Tags class every token, as parts of speech do.",
        {"is_flag": True},
    ),
    "outside_tag": (
        "--outside-tag",
        "Tags are entity types without prefixes, and this one marks no entity.",
        {"metavar": "TAG"},
    ),
}


def reading_options(command: Command) -> Command:
    """Adds the options of `read_corpus`, and passes those that were given as the dict `reading`."""

    @functools.wraps(command)
    def gather(*args: Any, **kwargs: Any) -> Any:
        values = {name: kwargs.pop(f"reading_{name}") for name in _READING}
        reading = {name: value for name, value in values.items() if value not in (None, False)}
        return command(*args, reading=reading, **kwargs)

    for name, (flag, description, settings) in reversed(_READING.items()):
        click.option(flag, f"reading_{name}", help=description, **settings)(gather)
    return gather


def label_options(command: Command) -> Command:
    """Adds --map-label and --ignore-label, passed as `mapping` and `ignore` for `relabel`."""
    command = click.option(
        "--ignore-label",
        "ignore",
        metavar="LABEL",
        multiple=True,
        help="Drop this label's entities. May be repeated.",
    )(command)
    return click.option(
        "--map-label",
        "mapping",
        metavar="OLD=NEW",
        multiple=True,
        callback=_parse_mapping,
        help="Rename a label. May be repeated.",
    )(command)


def _parse_mapping(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        old, _equals, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise click.BadParameter(f"{pair!r} is not of the form OLD=NEW, such as PERSON=PER.")
        if mapping.setdefault(old, new) != new:
            raise click.BadParameter(f"{old!r} is given two new names.")
    return mapping


def report(notes: Iterable[str]) -> None:
    """Prints notes on standard error."""
    for note in notes:
        click.echo(f"Note: {printable(note)}", err=True)


@contextmanager
def open_output(path: PathName | None, inputs: Iterable[PathName] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream to standard output, or to a file that appears only if all goes well.

    Args:
        path: The file; None or "-" for standard output.
        inputs: Files and folders that the command reads. No file among them is ever replaced.
    """
    settings: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path is None or str(path) in ("-", "/dev/stdout"):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**settings)
        yield sys.stdout
        sys.stdout.flush()
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target}: is a folder. Give the name of a file to write.")
    if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
        with target.open("w", **settings) as stream:
            yield stream
        return
    if target.exists() and any(_is_read_with(target, Path(given)) for given in inputs):
        raise InputError(f"{target}: is also an input, which would be lost. Write to another file.")
    with staged(target) as new, new.open("w", **settings) as stream:
        if target.exists():
            new.chmod(target.stat().st_mode)
        yield stream


def _is_read_with(target: Path, given: Path) -> bool:
    if str(given) == "-":
        given = Path("/dev/stdin")
    if given.is_dir():
        return target.resolve().is_relative_to(given.resolve())
    is_brat = given.suffix in (".ann", ".txt") and given.with_suffix(".ann").exists()
    read = [given.with_suffix(".ann"), given.with_suffix(".txt")] if is_brat else [given]
    return any(path.exists() and target.samefile(path) for path in read)
