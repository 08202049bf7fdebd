"""Options and notes that several commands share."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any

import click

from gru_tagger.corpus.options import FORMATS, OFFSET_UNITS
from gru_tagger.schemes import SCHEMES
from gru_tagger.terminal import erase_line, printable

Command = Callable[..., Any]


class NumberRange(click.FloatRange):
    """A range of floats that refuses NaN, which passes every comparison with a bound."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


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
    "text_field": ("--text-field", "The field or column of the text.", {"metavar": "NAME"}),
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
    "skip_bad": (
        "--skip-bad",
        "Leave out the records that have a fault, and count them.",
        {"is_flag": True},
    ),
}


model_option = click.option(
    "--model",
    metavar="NAME|DIR",
    help="english, english_detailed or a model folder.  [default: english]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True
)
rules_option = click.option(
    "--rules",
    "rule_files",
    metavar="FILE",
    multiple=True,
    help="Names and regular expressions that overrule the model. May be repeated.",
)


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
        click.echo(f"{erase_line()}Note: {printable(note)}", err=True)
