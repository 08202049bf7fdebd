"""What a user can tell the readers."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from gru_tagger.errors import InputError
from gru_tagger.schemes import SCHEMES

FORMATS = (
    "conll",
    "csv",
    "iob",
    "json",
    "python",
    "brat",
    "pubtator",
    "webanno",
    "parquet",
    "spacy",
)
CODE_POINTS, UTF16, UTF8, GRAPHEMES = "code-points", "utf-16", "utf-8", "graphemes"
TOKENS, TOKENS_INCLUSIVE = "tokens", "tokens-inclusive"
OFFSET_UNITS = (CODE_POINTS, UTF16, UTF8, GRAPHEMES, TOKENS, TOKENS_INCLUSIVE)

PathName = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """The keyword arguments of `read_corpus`, which describes them."""

    format: str | None = None
    encoding: str | None = None
    labels: Sequence[str] | PathName | None = None
    token_column: int | str | None = None
    tag_column: int | str | None = None
    text_field: str | None = None
    offsets: str | None = None
    token_classes: bool = False
    outside_tag: str | None = None
    scheme: str | None = None
    strict: bool = False
    skip_bad: bool = False

    def __post_init__(self) -> None:
        check_choice("format", self.format, FORMATS)
        check_choice("offset unit", self.offsets, OFFSET_UNITS)
        check_choice("scheme", self.scheme, SCHEMES)
        if self.token_classes and self.outside_tag is not None:
            raise InputError("Token classes have no outside tag: drop one of the two options.")


def check_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    """Refuses a value that is given and is not among the choices."""
    if value is not None and value not in choices:
        raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")
