"""Tags as files spell them, and their standard spelling."""

import re
from collections import Counter
from collections.abc import Sequence

from gru_tagger.corpus.labels import tag_names
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.documents import place_of
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE

PLACEHOLDERS = frozenset("_-")
UNANNOTATED = "-"  # as in spaCy
_PREFIXED = re.compile(r"(?P<prefix>[BIMELSU])[-_]\s*(?P<label>\S.*)", re.I)
_SUFFIXED = re.compile(r"(?P<label>\w.+)[-_](?P<prefix>[BIMELSU])")
_NUMBER = re.compile(r"(-?\d+)(\.0)?")
_UNNAMED = "ENTITY"
_FURTHER_TAGS = re.compile(r".+?(?:[\s,;|]++(?:O|[BI]-[^\s,;|]++|[MELSU]-[A-Z_]++))++")
_BRACKETS = re.compile(r"\(\w+\*|\*\)")


def standard_tag(tag: str) -> str | None:
    """The tag "O" or one such as "B-PER", however it was spelled; None for anything else."""
    if tag in ("O", "o"):
        return OUTSIDE
    match = _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag)
    if not match or are_several_tags(tag):
        return None
    return f"{match['prefix'].upper()}-{match['label']}"


def are_several_tags(tag: str) -> bool:
    """Whether a cell holds a row or a stack of tags, and not one whose label has spaces."""
    return _FURTHER_TAGS.fullmatch(tag[:200]) is not None


def has_tag(cells: Sequence[str]) -> bool:
    """Whether any cell is "O" or a prefixed tag."""
    return any(standard_tag(cell.strip()) for cell in cells)


def is_tag_run(cells: Sequence[str]) -> bool:
    """Whether cells are a sentence's tags: one is "O", or most have a prefix."""
    return OUTSIDE in cells or 2 * sum(has_tag([cell]) for cell in cells[:20]) > len(cells[:20])


def standardize(
    tags: list[str], lines: Sequence[int], path: str, options: ReadingOptions, notes: Notes
) -> tuple[list[str], dict[int, str]]:
    """A file's tags in standard spelling, and why any is no tag, by its index. Those become O.

    A "-" stays, as `UNANNOTATED`, if the file has another tag for no entity.
    """

    def place(tag: str) -> str:
        return place_of(path, lines[tags.index(tag)])

    counts = Counter(tags)  # in order of first appearance
    causes = {"": "the row has no tag."} if "" in counts else {}
    if 2 * counts.pop("", 0) > len(tags):
        raise InputError(
            f"{place('')}: the row has no tag, like most. If another column holds the tags, name "
            "it with --tag-column."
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
        outside = options.outside_tag or _evident_outside(counts, names)
        spelled = _entity_tags(list(names.values()), outside)
        has_prefixes = bool(set(spelled.values()) - {OUTSIDE, None})
        has_own_outside = outside != UNANNOTATED and any(
            tag == OUTSIDE and name != UNANNOTATED for name, tag in spelled.items()
        )
        for tag, name in names.items():
            standard = spelled[name]
            if standard is None:
                if not has_prefixes and not are_several_tags(name):
                    raise InputError(f"{place(tag)}: {_why_no_prefix(name, counts)}")
                several = are_several_tags(name)
                cause = "is several tags" if several else "is not a tag such as O or B-PER"
                causes[tag] = f"{quote(name)} {cause}."
            elif name == UNANNOTATED and has_own_outside:
                event = f"read the tag {quote(name)} as unannotated, so neither taught nor scored"
                notes.add(place(tag), event, counts[tag])
                standard = UNANNOTATED
            elif name in PLACEHOLDERS or standard[2:] == OUTSIDE:
                notes.add(place(tag), f"read the tag {quote(name)} as O", counts[tag])
                standard = OUTSIDE
            elif len(name) == 1 and standard[2:] == _UNNAMED:
                notes.add(place(tag), f"gave the label {_UNNAMED} to a bare tag", counts[tag])
            elif standard[2:] == name and options.outside_tag is None:
                event = "read a tag without B- or I- as an entity's type; like neighbours join"
                notes.add(place(tag), event, counts[tag])
            names[tag] = standard or OUTSIDE
        if options.outside_tag is not None and OUTSIDE not in names.values():
            raise InputError(f"{path}: no token has the --outside-tag {options.outside_tag!r}.")
    if not causes and all(tag == name for tag, name in names.items()):
        return tags, {}
    faults = {index: causes[tag] for index, tag in enumerate(tags) if tag in causes}
    if 0 in faults:
        faults[0] += " If it is a title, remove it."
    return [names.get(tag, OUTSIDE) for tag in tags], faults


def _evident_outside(counts: Counter[str], names: dict[str, str]) -> str | None:
    """A tag such as O that is too common to be a part of speech."""
    for tag, name in names.items():
        if name.upper() in (OUTSIDE, "OTHER") and 4 * counts[tag] >= counts.total():
            return name
    return None


def _entity_tags(tags: list[str], outside: str | None) -> dict[str, str | None]:
    spelled = {tag: OUTSIDE if tag in PLACEHOLDERS else standard_tag(tag) for tag in tags}
    if outside is not None:
        spelled |= {tag: OUTSIDE for tag in tags if tag.casefold() == outside.casefold()}
    unknown = {tag for tag in tags if spelled[tag] is None and not are_several_tags(tag)}
    if set(spelled.values()) <= {OUTSIDE, None}:
        if unknown <= set("BIMELSU") and unknown & set("BI"):
            spelled |= {tag: f"{tag}-{_UNNAMED}" for tag in unknown}
        elif outside is not None:
            spelled |= {tag: f"I-{tag}" for tag in unknown}
    return spelled


def _why_no_prefix(tag: str, counts: Counter[str]) -> str:
    if any(map(_BRACKETS.fullmatch, counts)):
        return "tags in brackets, as in CoNLL-2012's '(PERSON*', are not read. Convert them to IOB."
    if 2 * sum(not name.isupper() for name in counts) > counts.total():  # words, seldom repeated
        return f"{quote(tag)} is no tag, and no column holds any. Is this text without annotations?"
    return (
        f"tags such as {quote(tag)} have no B- or I- prefix. If they class every token, like "
        "parts of speech, add --token-classes. If they are entity types, name the tag of all "
        "other tokens, as in --outside-tag O. If this is the wrong column, use --tag-column."
    )
