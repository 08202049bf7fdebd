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
    text = next(find_sources([labels])).read().strip()
    if not text.startswith(("{", "[")):
        return _numbered(re.split(r"\s*[,\n]\s*", text))
    try:
        names = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{labels}: the --labels file is not valid JSON ({error}).") from error
    if isinstance(names, list):
        return _numbered(names)
    names = names.get("id2label", names)  # a Hugging Face config.json
    if isinstance(names, dict) and all(isinstance(number, int) for number in names.values()):
        return {str(number): name for name, number in names.items()}
    if isinstance(names, dict) and all(number.isdecimal() for number in names):
        return {number: str(name) for number, name in names.items()}
    raise InputError(f'{labels}: --labels needs ["O", ...], {{"O": 0, ...}} or {{"0": "O", ...}}.')


def _numbered(names: Iterable[object]) -> dict[str, str]:
    return {str(number): str(name).strip() for number, name in enumerate(names)}
