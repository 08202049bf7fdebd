"""Tags to spans and back, for IOB1, IOB2, IO, BIOES, BILOU and BMES."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

OUTSIDE = "O"
_PREFIXES = frozenset("BIMELSU")
_OPENING = frozenset("BSU")
_CLOSING = frozenset("ELSU")


class TokenSpan(NamedTuple):
    """The tokens `first` up to, but not including, `stop`."""

    first: int
    stop: int
    label: str


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix and label: `("O", "")` outside, and `("", tag)` if it has no prefix."""
    if tag == OUTSIDE:
        return OUTSIDE, ""
    if len(tag) > 2 and tag[1] == "-" and tag[0] in _PREFIXES:
        return tag[0], tag[2:]
    return "", tag


def tags_to_spans(tags: Sequence[str]) -> list[TokenSpan]:
    """One sentence's spans in any scheme, read as leniently as conlleval reads them.

    A tag that continues nothing starts a span. Neighbours with the same prefixless tag merge.
    """
    spans: list[TokenSpan] = []
    open_label = None
    for index, tag in enumerate(tags):
        prefix, label = split_tag(tag)
        if label == open_label and prefix not in _OPENING:
            spans[-1] = TokenSpan(spans[-1].first, index + 1, label)
        elif prefix != OUTSIDE:
            spans.append(TokenSpan(index, index + 1, label))
        open_label = None if prefix == OUTSIDE or prefix in _CLOSING else label
    return spans


def spans_to_tags(spans: Iterable[TokenSpan], length: int) -> list[str]:
    """The IOB2 tags of `length` tokens."""
    tags = [OUTSIDE] * length
    for first, stop, label in spans:
        tags[first:stop] = [f"B-{label}"] + [f"I-{label}"] * (stop - first - 1)
    return tags
