"""Starting a network from a trained one, with other labels and more words."""

from typing import Any

import keras
import numpy as np

from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.model.network import TaggerModel, embedding_of, scorer_of
from gru_tagger.model.scorer import TagScorer
from gru_tagger.model.tables import WordTable
from gru_tagger.settings import Windowing

_MAX_OLD_AND_NEW_WORDS = 30_000


def extended(source: TokenEmbedding, words: list[bytes], windowing: Windowing) -> TokenEmbedding:
    """A copy of an embedding that can learn a vector for each of `words` too."""
    old_words = source.learned.words
    learned = WordTable.learned(list(dict.fromkeys(words + old_words))[:_MAX_OLD_AND_NEW_WORDS])
    old_row = {word: row for row, word in enumerate(old_words, 1)}
    rows = [0, *(old_row.get(word, 0) for word in learned.words)]
    learned.table.assign(source.learned.table.numpy()[rows])
    vectors = source.vectors and _untrained_twin(source.vectors)
    sizes = source.width, source.filters, source.word_units
    embedding = TokenEmbedding(learned, vectors, *sizes, source.rules, windowing, name=source.name)
    embedding.mixer.set_weights(source.mixer.get_weights())
    if vectors and source.vectors:
        vectors.set_weights(source.vectors.get_weights())
    return embedding


def transfer(source: keras.Model, embedding: TokenEmbedding, scorer: TagScorer) -> TaggerModel:
    """A copy of every layer of `source`, between this embedding and this tag layer."""
    replaced = {embedding_of(source): embedding, scorer_of(source): scorer}
    twins = {}

    def clone(layer: Any) -> Any:
        if layer in replaced:
            return replaced[layer]
        twins[layer] = _untrained_twin(layer)
        return twins[layer]

    copy = keras.models.clone_model(
        TaggerModel(source.input, source.output),
        clone_function=clone,  # uncompiled
    )
    for layer, twin in twins.items():
        if isinstance(layer, keras.layers.Layer):  # a graph also holds bare operations
            twin.set_weights(layer.get_weights())
    _copy_shared_labels(scorer_of(source), scorer)
    return TaggerModel(copy.input, copy.output, name=source.name)


def _untrained_twin(layer: Any) -> Any:
    """It is never frozen, and takes the precision that Keras is set to now."""
    return type(layer).from_config(
        {k: v for k, v in layer.get_config().items() if k not in ("dtype", "trainable")}
    )


def _copy_shared_labels(old: TagScorer, new: TagScorer) -> None:
    shared = [tag for tag in new.tagset.names if tag in old.tagset.names]
    old_tags, new_tags = ([each.tagset.names.index(tag) for tag in shared] for each in (old, new))
    new_parts = new.tagset.part(np.arange(len(new.tagset)))
    old_parts = old.tagset.part(np.arange(len(old.tagset)))
    for name in ("kernel", "bias"):
        before = getattr(old, name).numpy()
        # A new label starts as the mean of the old, which already knows where names begin and end.
        means = {part: before[..., old_parts == part].mean(axis=-1) for part in set(old_parts)}
        after = np.stack([means[part] for part in new_parts], axis=-1)
        after[..., new_tags] = before[..., old_tags]
        getattr(new, name).assign(after)
