"""A new model or embedding for a corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from gru_tagger.batches.examples import Examples
from gru_tagger.documents import Document, labels_of
from gru_tagger.errors import InputError
from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.model.network import TaggerModel, build_network, embedding_of, scorer_of
from gru_tagger.model.scorer import TagScorer
from gru_tagger.model.tables import WordTable
from gru_tagger.model.tagset import TagSet
from gru_tagger.model.transfer import extended, transfer
from gru_tagger.settings import Settings, Windowing
from gru_tagger.tokens import TextRules
from gru_tagger.vectors import Vectors, read_vectors

VectorSource = str | Path | Vectors | None


def examples_for(
    corpus: Sequence[Document], start: keras.Model | None, add_labels: bool = False
) -> Examples:
    """The corpus as a model that begins as `start` will read it."""
    labels = labels_of(corpus)
    if not labels:
        raise InputError("the training data marks no entity, so there is nothing to learn")
    if start is None:
        return Examples.of(corpus, TagSet(labels), TextRules())
    if add_labels:
        labels = sorted({*labels, *scorer_of(start).tagset.labels})
    return Examples.of(corpus, TagSet(labels), embedding_of(start).rules)


def new_embedding(
    examples: Examples, start: keras.Model | None, vectors: VectorSource, settings: dict[str, Any]
) -> TokenEmbedding:
    """An embedding with a row for each frequent word, and windows that fit the entities."""
    words = examples.frequent_words()
    if start is not None:
        if vectors is not None or settings:
            raise InputError("a model to start from has its own vectors and shape; give only one")
        source = embedding_of(start)
        return extended(source, words, examples.windowing(source.windowing))
    shape = Settings(**settings)
    if isinstance(vectors, str | Path):
        vectors = read_vectors(vectors)
    tables = WordTable.learned(words), WordTable.frozen(vectors) if vectors else None
    sizes = shape.width, shape.filters, shape.word_units
    windowing = examples.windowing(Windowing())
    return TokenEmbedding(*tables, *sizes, TextRules(), windowing, name="embedding")


def new_model(
    examples: Examples,
    token_classes: bool,
    start: keras.Model | None,
    vectors: VectorSource,
    settings: dict[str, Any],
) -> TaggerModel:
    """A compiled model: a copy of `start` with the examples' labels, or an untrained one."""
    embedding = new_embedding(examples, start, vectors, settings)
    scorer = TagScorer(examples.tagset.labels, token_classes, name="scorer")
    if start is None:
        model = build_network(Settings(**settings), embedding, scorer)
    else:
        model = transfer(start, embedding, scorer)
    model.compile()
    return model
