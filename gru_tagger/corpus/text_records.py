"""A text to tag, and finding it among the fields of a record."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from gru_tagger.corpus.formats.token_rows import plain
from gru_tagger.corpus.json_values import TEXT_FIELDS
from gru_tagger.corpus.notes import quote
from gru_tagger.documents import MAX_CHARACTERS
from gru_tagger.errors import InputError

Route = tuple[str | int, ...]


class TextRecord(msgspec.Struct, gc=False):
    """A text, and what came with it.

    Attributes:
        fields: The record as it was read, less the text if that was called "text".
            For plain text, its "file" and "line" where it has them.
        route: The keys that led to the text in the record; empty for plain text.
        path: The file it was read from.
        line: The line it starts on.
    """

    text: str
    fields: dict[str, Any]
    route: Route = ()
    path: str = ""
    line: int = 1

    def other_fields(self) -> dict[str, Any]:
        """The fields without the text, whatever it was called."""
        return _without(self.fields, self.route) if self.route else self.fields


def text_record(
    record: dict[str, Any], text_field: str | None, path: str, line: int
) -> TextRecord | InputError:
    """A JSON object or a table's row as a record, which takes it over."""
    name = "text" if text_field is None else text_field
    route: Route = (name,)
    if type(text := record.get(name)) is not str:
        routes = _routes(record, text_field)
        if len(routes) != 1:
            return no_single_text(f"{path}:{line}", list(record), [str(r[0]) for r in routes])
        route, text = routes[0], _follow(record, routes[0]) or ""
    if len(text) > MAX_CHARACTERS:
        return too_long(f"{path}:{line}")
    if route == ("text",):
        del record["text"]
    return TextRecord(text, record, route, path, line)


@lru_cache(maxsize=64)
def text_names(names: tuple[str, ...], text_field: str | None) -> list[str]:
    """The names that are `text_field`, or else usual for a text, in any case and spacing."""
    if text_field is not None and text_field in names:
        return [text_field]
    wanted = TEXT_FIELDS if text_field is None else (plain(text_field),)
    return [name for name in names if plain(name) in wanted]


def _routes(record: dict[str, Any], text_field: str | None) -> list[Route]:
    """Where the text could be. A null counts, or another field would stand in for a missing one."""
    if text_field is not None and "." in text_field and (route := _nested(record, text_field)):
        return [route]
    names = text_names(tuple(record), text_field)
    if len(names) == 1 and type(record[names[0]]) is str:
        return [(names[0],)]
    fitting = [name for name in names if type(record[name]) is str or record[name] is None]
    if len(fitting) > 1:
        fitting = [n for n in fitting if plain(n) == "text" and record[n] is not None] or fitting
    return [(name,) for name in fitting]


def _nested(record: dict[str, Any], text_field: str) -> Route | None:
    """The route that a name such as "messages.0.body" spells, if it ends at a text."""
    value: Any = record
    route: list[str | int] = []
    for part in text_field.split("."):
        route.append(int(part) if isinstance(value, list) and part.isdecimal() else part)
        try:
            value = value[route[-1]]
        except (LookupError, TypeError):
            return None
    return tuple(route) if isinstance(value, str | None) else None


def _follow(value: Any, route: Route) -> Any:
    for key in route:
        value = value[key]
    return value


def _without(value: Any, route: Route) -> Any:
    key, rest = route[0], route[1:]
    if isinstance(value, dict) and key not in value:
        return value
    value = value.copy()
    if rest:
        value[key] = _without(value[key], rest)
    if not rest or not value[key]:
        del value[key]
    return value


def no_single_text(place: str, names: Sequence[str], fitting: Sequence[str] = ()) -> InputError:
    """The error for a record in which no field, or more than one, could be the text."""
    if fitting:
        return InputError(
            f"{place}: several fields could be the text: {', '.join(map(quote, fitting))}. "
            "Name one with --text-field."
        )
    return InputError(
        f"{place}: found no text among the fields {quote(names)}. Name it with --text-field, "
        "or read the file as it stands with --input-format text."
    )


def too_long(place: str) -> InputError:
    return InputError(
        f"{place}: the text is longer than the limit of {MAX_CHARACTERS:,} characters. "
        "Split it into documents, as --lines does for plain text."
    )
