"""The mixture as examples that carry a tag of every label set."""

import json
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gru_tagger import Corpus, Document, Entity
from gru_tagger.batches.examples import Examples, tags_of
from gru_tagger.model.tagset import TagSet
from gru_tagger.staging import staged
from gru_tagger.text.tokenizer import Tokens
from gru_tagger.tokens import TextRules

LABEL_SETS = ("label", "detailed", "fine")
UNKNOWN, OUTSIDE_OR_MISC = -1, -2  # in place of a tag

Record = dict[str, Any]


@dataclass(frozen=True)
class Lessons:
    examples: Examples
    tagsets: dict[str, TagSet]
    tags: np.ndarray  # [tokens, label sets]

    def examples_of(self, label_set: str) -> Examples:
        """The examples under one set of labels, with O where a tag is not known."""
        tags = np.maximum(self.tags[:, LABEL_SETS.index(label_set)], 0)
        return replace(self.examples, tagset=self.tagsets[label_set], tag=tags)


def read_lessons(mixture: Path, cache: Path) -> Lessons:
    """Tokenizes the mixture once, and keeps the result in a file of this script's own."""
    if not cache.exists():
        with staged(cache) as new:
            new.write_bytes(pickle.dumps(_tokenized(mixture)))
    return pickle.loads(cache.read_bytes())


def read_documents(path: Path, label_set: str) -> Corpus:
    known = (record for record in _records(path) if record[label_set] is not None)
    return Corpus(tuple(_document(record, label_set) for record in known))


def _tokenized(mixture: Path) -> Lessons:
    labels: dict[str, set[str]] = {name: set() for name in LABEL_SETS}
    for record in _records(mixture):
        for name in LABEL_SETS:
            labels[name].update(label for _, _, label in record[name] or ())
    tagsets = {name: TagSet(sorted(found)) for name, found in labels.items()}
    pending: list[Record] = []
    shards = []

    def documents() -> Iterator[Document]:
        for record in _with_repeats(_records(mixture)):
            pending.append(record)
            yield _document(record, LABEL_SETS[0])

    def tag_shard(tokens: Tokens) -> None:
        shards.append(np.stack([_tags(pending, tokens, *each) for each in tagsets.items()], 1))
        pending.clear()

    examples = Examples.of(documents(), tagsets[LABEL_SETS[0]], TextRules(), tag_shard)
    return Lessons(examples, tagsets, np.concatenate(shards))


def _tags(records: list[Record], tokens: Tokens, label_set: str, tagset: TagSet) -> np.ndarray:
    tags, _ = tags_of([_document(record, label_set) for record in records], tokens, tagset)
    owner = tokens.document.numpy()
    lacks_misc = np.array(["MISC" in record.get("unmarked", ()) for record in records])
    tags[lacks_misc[owner] & (tags == 0)] = OUTSIDE_OR_MISC
    tags[np.array([record[label_set] is None for record in records])[owner]] = UNKNOWN
    return tags.astype(np.int16)


def _with_repeats(records: Iterator[Record]) -> Iterator[Record]:
    """Repeats come last and in order, so that a sentence never follows its own copy."""
    repeated = []
    for record in records:
        yield record
        if record.get("repeat", 1) > 1:
            repeated.append(record)
    for showing in range(1, max((record["repeat"] for record in repeated), default=0)):
        yield from (record for record in repeated if showing < record["repeat"])


def _records(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


def _document(record: Record, label_set: str) -> Document:
    text, spans = record["text"], record[label_set] or ()
    return Document(text, tuple(Entity(a, b, label, text[a:b]) for a, b, label in spans))
