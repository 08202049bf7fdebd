"""Starting a network from a trained one, with other labels and more words."""

import numpy as np

from gru_tagger.model.embedding import WordTable, learned_table
from gru_tagger.model.network import TaggerNetwork, build_network
from gru_tagger.model.scorer import TagScorer

_MAX_LEARNED_WORDS = 30_000


def transfer(source: TaggerNetwork, scorer: TagScorer, words: list[bytes]) -> TaggerNetwork:
    """A copy of `source` that ends in `scorer`, and can learn a vector for each of `words`."""
    old_words = source.get_layer("learned").words
    learned = learned_table(list(dict.fromkeys(words + old_words))[:_MAX_LEARNED_WORDS])
    vectors = source.vectors and WordTable.from_config(source.vectors.get_config())
    network = build_network(source.settings, scorer, learned, vectors)
    for layer in network.layers:
        if layer.weights and layer not in (learned, scorer):
            layer.set_weights(source.get_layer(layer.name).get_weights())

    old_table = source.get_layer("learned").table.numpy()
    old_row = {word: row for row, word in enumerate(old_words, 1)}
    learned.table.assign(old_table[[0, *(old_row.get(word, 0) for word in learned.words)]])
    _copy_shared_labels(source.get_layer("scorer"), scorer)
    return network


def _copy_shared_labels(old: TagScorer, new: TagScorer) -> None:
    def tags(scorer: TagScorer, labels: list[str]) -> list[int]:
        numbers = [scorer.labels.index(label) for label in labels]
        return [0, *(1 + part * len(scorer.labels) + n for part in range(4) for n in numbers)]

    shared = [label for label in new.labels if label in old.labels]
    for name in ("kernel", "bias"):
        before = getattr(old, name).numpy()
        # A new label starts as the mean of the old, which already knows where names begin and end.
        parts = before[..., 1:].reshape(*before.shape[:-1], 4, -1).mean(axis=-1)
        after = np.concatenate([before[..., :1], parts.repeat(len(new.labels), axis=-1)], axis=-1)
        after[..., tags(new, shared)] = before[..., tags(old, shared)]
        getattr(new, name).assign(after)
