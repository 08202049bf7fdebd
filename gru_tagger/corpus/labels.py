"""Names for numeric tags, and renaming or dropping labels."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gru_tagger.corpus.options import PathName
from gru_tagger.corpus.sources import find_sources
from gru_tagger.documents import Corpus, Document
from gru_tagger.errors import InputError


def relabel(
    corpus: Corpus, mapping: Mapping[str, str] | None = None, ignore: Iterable[str] = ()
) -> Corpus:
    """The corpus with labels renamed, and without the entities whose label is ignored.

    Each label is renamed once, so two can swap. Either its old or its new name may be ignored.
    """
    renamed, ignored = dict(mapping or {}), set(ignore)
    if not renamed and not ignored:
        return corpus

    def convert(document: Document) -> Document:
        entities = tuple(
            entity._replace(label=label)
            for entity in document.entities
            if ignored.isdisjoint((entity.label, label := renamed.get(entity.label, entity.label)))
        )
        return document if entities == document.entities else replace(document, entities=entities)

    return replace(corpus, documents=tuple(map(convert, corpus)))


def tag_names(labels: Sequence[str] | PathName) -> dict[str, str]:
    """The name of each numeric tag, from a list, a comma-separated string or a file."""
    if not isinstance(labels, str | os.PathLike):
        return _numbered(labels)
    if isinstance(labels, str) and "," in labels and not os.path.exists(labels):  # noqa: PTH110
        return _numbered(labels.split(","))
    names = parse_tag_names(next(find_sources([labels])).read())
    if names is None:
        raise InputError(
            f'{labels}: --labels needs a name a line, or valid JSON such as ["O", ...], '
            '{"O": 0, ...} or {"0": "O", ...}.'
        )
    return names


def parse_tag_names(text: str) -> dict[str, str] | None:
    """The name of each number in a file of names; None for JSON that is not one."""
    text = text.strip()
    if not re.match(r'\{|\[\s*"', text):
        names = re.split(r"\s*[,\n]\s*", text)
        pairs = [name.rsplit(maxsplit=1) for name in names]
        if all(len(pair) == 2 and pair[1].isdecimal() for pair in pairs):
            return {number: name for name, number in pairs}
        return _numbered(names)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, list):
        return _numbered(value) if all(isinstance(name, str) for name in value) else None
    value = value.get("id2label", value)  # a Hugging Face config.json
    if isinstance(value, dict) and all(isinstance(number, int) for number in value.values()):
        return {str(number): name for name, number in value.items()}
    if isinstance(value, dict) and all(number.isdecimal() for number in value):
        return {number: str(name) for number, name in value.items()}
    return None


def _numbered(names: Iterable[object]) -> dict[str, str]:
    return {str(number): str(name).strip() for number, name in enumerate(names)}
