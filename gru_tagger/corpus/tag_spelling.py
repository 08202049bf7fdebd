"""Tags as files spell them, and their standard spelling."""

import re
from collections import Counter
from collections.abc import Sequence

from gru_tagger.corpus.labels import tag_names
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE

PLACEHOLDERS = frozenset("_-")
_PREFIXED = re.compile(r"(?P<prefix>[BIMELSU])[-_]\s*(?P<label>\S.*)", re.I)
_SUFFIXED = re.compile(r"(?P<label>\w.+)[-_](?P<prefix>[BIMELSU])")
_NUMBER = re.compile(r"(-?\d+)(\.0)?")
_UNNAMED = "ENTITY"


def standard_tag(tag: str) -> str | None:
    """The tag "O" or one such as "B-PER", however it was spelled; None for anything else."""
    if tag in ("O", "o"):
        return OUTSIDE
    match = _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)
    return f"{match['prefix'].upper()}-{match['label']}" if match else None


def has_tag(cells: Sequence[str]) -> bool:
    """Whether any cell is "O" or a prefixed tag."""
    return any(standard_tag(cell.strip()) for cell in cells)


def standardize(
    tags: list[str], lines: Sequence[int], path: str, options: ReadingOptions, notes: Notes
) -> list[str]:
    """A file's tags in standard spelling, or an error at the first that cannot be understood."""

    def place(tag: str) -> str:
        return f"{path}:{lines[tags.index(tag)]}"

    counts = Counter(tags)  # in order of first appearance
    if "" in counts:
        title = " If the row is a title, remove it." if not tags[0] else ""
        raise InputError(
            f"{place('')}: the row has no tag. Add one, or name another column with "
            f"--tag-column.{title}"
        )
    names = {tag: tag for tag in counts}
    if all(_NUMBER.fullmatch(tag) for tag in counts):
        known = tag_names(options.labels) if options.labels is not None else {}
        for tag in counts:
            if (number := tag.removesuffix(".0")) not in known:
                cause = f"tag {tag} has no name" if known else "the tags are numbers"
                raise InputError(
                    f"{place(tag)}: {cause}. Give every tag's name, in order from 0, with "
                    "--labels O,B-PER,I-PER or --labels FILE."
                )
            names[tag] = known[number]
    if not options.token_classes:
        spelled = _entity_tags(list(names.values()), options.outside_tag)
        for tag, name in names.items():
            standard = spelled[name]
            if standard is None:
                raise InputError(f"{place(tag)}: {_why_unknown(name, spelled)}")
            if name in PLACEHOLDERS or standard[2:] == OUTSIDE:
                notes.add(place(tag), f"read the tag {quote(name)} as O", counts[tag])
                standard = OUTSIDE
            elif len(name) == 1 and standard[2:] == _UNNAMED:
                notes.add(place(tag), f"gave the label {_UNNAMED} to a bare tag", counts[tag])
            names[tag] = standard
        if options.outside_tag is not None and OUTSIDE not in names.values():
            raise InputError(f"{path}: no token has the --outside-tag {options.outside_tag!r}.")
    unchanged = all(tag == name for tag, name in names.items())
    return tags if unchanged else [names[tag] for tag in tags]


def _entity_tags(tags: list[str], outside: str | None) -> dict[str, str | None]:
    spelled = {tag: OUTSIDE if tag in PLACEHOLDERS else standard_tag(tag) for tag in tags}
    if outside is not None:
        spelled |= {tag: OUTSIDE for tag in tags if tag.casefold() == outside.casefold()}
    unknown = {tag for tag in tags if spelled[tag] is None}
    if set(spelled.values()) <= {OUTSIDE, None}:
        if unknown <= set("BIMELSU") and unknown & set("BI"):
            spelled |= {tag: f"{tag}-{_UNNAMED}" for tag in unknown}
        elif outside is not None:
            spelled |= {tag: f"I-{tag}" for tag in unknown}
    return spelled


def _why_unknown(tag: str, spelled: dict[str, str | None]) -> str:
    if set(spelled.values()) - {OUTSIDE, None}:
        return (
            f"{quote(tag)} is not a tag such as O or B-PER. Correct the row, remove it if it is "
            "a title, or name another column with --tag-column."
        )
    return (
        f"tags such as {quote(tag)} have no B- or I- prefix. If they class every token, like "
        "parts of speech, add --token-classes. If they are entity types, name the tag of all "
        "other tokens, as in --outside-tag O. If this is the wrong column, use --tag-column."
    )
