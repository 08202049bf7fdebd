"""Tags to spans and back, for IOB1, IOB2, IO, BIOES, BILOU and BMES."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

OUTSIDE = "O"
SCHEMES = ("IOB2", "IOB1", "IO", "IOE", "BIOES", "BILOU", "BMES")
_PREFIXES = frozenset("BIMELSU")
_OPENING = frozenset("BSU")
_CLOSING = frozenset("ELSU")
# The prefixes of a one-token span, then of a longer one's first, inner and last tokens.
_BRACKETS = {"IOB2": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "BMES": "SBME"}
_SPELLINGS = _BRACKETS | {"IOB1": "IIII", "IO": "IIII", "IOE": "EIIE"}


class TokenSpan(NamedTuple):
    """The tokens `first` up to, but not including, `stop`."""

    first: int
    stop: int
    label: str


@lru_cache(maxsize=4096)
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
    first, open_label = 0, None
    for index, tag in enumerate(tags):
        if tag == OUTSIDE:
            if open_label is not None:
                spans.append(TokenSpan(first, index, open_label))
                open_label = None
            continue
        prefix, label = split_tag(tag)
        if label != open_label or prefix in _OPENING:
            if open_label is not None:
                spans.append(TokenSpan(first, index, open_label))
            first, open_label = index, label
        if prefix in _CLOSING:
            spans.append(TokenSpan(first, index + 1, label))
            open_label = None
    if open_label is not None:
        spans.append(TokenSpan(first, len(tags), open_label))
    return spans


def spans_to_tags(spans: Iterable[TokenSpan], length: int, scheme: str = "IOB2") -> list[str]:
    """The tags of `length` tokens, in any of `SCHEMES`."""
    single, opening, inner, closing = tuple(_SPELLINGS[scheme])
    tags, previous = [OUTSIDE] * length, None
    for first, stop, label in spans:
        prefixes = single if stop - first == 1 else opening + inner * (stop - first - 2) + closing
        if scheme == "IOB1" and previous == (first, label):
            prefixes = "B" + prefixes[1:]
        tags[first:stop] = [f"{prefix}-{label}" for prefix in prefixes[: stop - first]]
        previous = (stop, label)
    return tags


def detect_scheme(sentences: Sequence[Sequence[str]]) -> str:
    """The scheme of a file's tags, one of `SCHEMES`, allowing for some illegal sequences."""
    prefixes = {split_tag(tag)[0] for tag in set().union(*sentences)}
    if prefixes & {"U", "L"}:
        return "BILOU"
    if "M" in prefixes:
        return "BMES"
    if prefixes & {"E", "S"}:
        return "BIOES" if prefixes & {"B", "S"} else "IOE"
    if "B" not in prefixes:
        return "IO" if prefixes - {OUTSIDE} else "IOB2"
    # IOB1 opens a span with I- unless it touches its like; a tagger's slips in IOB2 are far fewer.
    openings = (
        tag[0]
        for tags in sentences
        for index, tag in enumerate(tags)
        if tag != OUTSIDE and not _follows_its_like(tags, index)
    )
    fresh_starts = list(islice(openings, 10_000))
    return "IOB1" if fresh_starts.count("I") > 3 * fresh_starts.count("B") else "IOB2"


def is_well_formed(tags: Sequence[str], span: TokenSpan, scheme: str) -> bool:
    """Whether a span that `tags_to_spans` found is spelled as the scheme demands."""
    first, stop, _ = span
    if scheme == "IOB1":
        return tags[first][0] == "I" or _follows_its_like(tags, first)
    if scheme not in _BRACKETS:
        return True
    single, opening, inner, closing = tuple(_BRACKETS[scheme])
    if stop - first == 1:
        return tags[first][0] == single
    prefixes = "".join([tag[0] for tag in tags[first:stop]])
    return prefixes == opening + inner * (stop - first - 2) + closing


def strict_spans(tags: Sequence[str], scheme: str) -> list[TokenSpan]:
    """One sentence's spans as seqeval's strict mode finds them, in any of `SCHEMES`."""
    spans = []
    for span in tags_to_spans(tags):
        first, stop, label = span
        if not is_well_formed(tags, span, scheme):
            if scheme == "IOB1" and stop - first > 1:  # seqeval skips only the stray B-
                spans.append(TokenSpan(first + 1, stop, label))
        elif scheme != "IOB1" or not _ends_in_clashing_begins(tags, stop):
            spans.append(span)
    return spans


def _follows_its_like(tags: Sequence[str], index: int) -> bool:
    return index > 0 and tags[index - 1][2:] == tags[index][2:]


def _ends_in_clashing_begins(tags: Sequence[str], stop: int) -> bool:
    """In IOB1, seqeval never closes a B- that stands before another label's B-."""
    pair = tags[stop - 1 : stop + 1]
    return len(pair) == 2 and pair[0][0] == pair[1][0] == "B" and pair[0] != pair[1]
