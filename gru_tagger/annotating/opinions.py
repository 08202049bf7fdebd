"""What models that did not learn from a document make of it, by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from gru_tagger.batches.examples import tags_of
from gru_tagger.cutting import parts, plain_key
from gru_tagger.display import Display
from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.errors import InputError
from gru_tagger.tagger.chunks import chunks_of
from gru_tagger.tagger.core import Tagger
from gru_tagger.text.tokenizer import encode
from gru_tagger.training.options import Options
from gru_tagger.training.progress import ShowSteps
from gru_tagger.training.recipe import follow_recipe

_FOLDS = 3
_EPOCHS = 6  # more would learn the mistakes too
_FEWEST_PARTS = 30  # so that a corpus of one long document can be split
_PART_CHARACTERS = (300, 5000)


class Opinion(NamedTuple):
    """A model's entities in a text, and then arrays with an entry for each of its tokens."""

    entities: list[Entity]
    starts: np.ndarray
    ends: np.ndarray
    annotated: np.ndarray  # the probability of the token's tag in the file
    predicted: np.ndarray  # and of its tag in `entities`

    def chances(self, start: int, end: int) -> tuple[float, float]:
        """About how probable the file's and the model's readings of some characters are."""
        own = slice(np.searchsorted(self.ends, start, "right"), np.searchsorted(self.starts, end))
        return float(self.annotated[own].min(initial=1)), float(self.predicted[own].min(initial=1))


def opinions_of(corpus: Corpus, options: Options, display: Display) -> list[Opinion]:
    """One for each document."""
    most = int(np.clip(sum(len(d.text) for d in corpus) // _FEWEST_PARTS, *_PART_CHARACTERS))
    cut = [list(parts(document, most)) for document in corpus]
    pieces = [part for own in cut for _, part in own]
    folds, options = _folds(pieces, options.seed), replace(options, epochs=_EPOCHS)
    by_fold = []
    for fold in range(_FOLDS):
        rest = Corpus(tuple(pieces[i] for i in np.flatnonzero(folds != fold)), corpus.token_classes)
        steps = ShowSteps(display, f"Training model {fold + 1} of {_FOLDS}")
        model = follow_recipe(rest, Corpus(()), options, None, False, [steps], lambda _: None).model
        held_out = [pieces[index] for index in np.flatnonzero(folds == fold)]
        by_fold.append(iter(list(_opinions(Tagger(model), held_out))))
    in_order = (next(by_fold[fold]) for fold in folds)
    return [_joined([(offset, next(in_order)) for offset, _ in own]) for own in cut]


def _folds(documents: Sequence[Document], seed: int) -> np.ndarray:
    """Each document's fold. Copies stay together, and those with entities are dealt out first."""
    keys = [plain_key(document.text) for document in documents]
    annotated = {key for key, document in zip(keys, documents, strict=True) if document.entities}
    if len(annotated) < _FOLDS:
        raise InputError(
            f"an audit compares texts with each other, so it needs entities in at least {_FOLDS} "
            "different ones, and works best from a few hundred."
        )
    distinct = list(dict.fromkeys(keys))
    shuffled = [distinct[index] for index in np.random.default_rng(seed).permutation(len(distinct))]
    order = sorted(shuffled, key=lambda key: key not in annotated)
    fold_of = {key: place % _FOLDS for place, key in enumerate(order)}
    return np.array([fold_of[key] for key in keys])


def _opinions(tagger: Tagger, documents: Sequence[Document]) -> Iterator[Opinion]:
    pipeline, known, pending = tagger.pipeline, set(tagger.labels), iter(documents)
    for texts in chunks_of(document.text for document in documents):
        annotated = [document.entities for document in islice(pending, len(texts))]
        learnable = [[e for e in entities if e.label in known] for entities in annotated]
        predicted, tokens = tagger.predict(texts), pipeline.tokenize(encode(texts))
        probabilities = pipeline.tag_probabilities(tokens).numpy()
        columns = [offsets.numpy() for offsets in tokens.every_offset()]
        for reading in (learnable, predicted):
            marked = [Document(text, tuple(own)) for text, own in zip(texts, reading, strict=True)]
            tags, _ = tags_of(marked, tokens, pipeline.tagset)
            columns.append(probabilities[np.arange(len(tags)), tags])
        by_text = (np.split(column, tokens.first_token.numpy()[1:-1]) for column in columns)
        for opinion, entities in zip(map(Opinion, predicted, *by_text), annotated, strict=True):
            for start, end, label, _, _ in entities:
                if label not in known:  # no other fold has it
                    opinion.annotated[(opinion.ends > start) & (opinion.starts < end)] = 0
            yield opinion


def _joined(of_parts: list[tuple[int, Opinion]]) -> Opinion:
    """The opinion of a document, from those of its parts, each with its offset."""
    entities = [
        entity._replace(start=entity.start + offset, end=entity.end + offset)
        for offset, part in of_parts
        for entity in part.entities
    ]
    arrays = [(p.starts + at, p.ends + at, p.annotated, p.predicted) for at, p in of_parts]
    return Opinion(entities, *map(np.concatenate, zip(*arrays, strict=True)))
