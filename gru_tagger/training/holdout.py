"""Setting a dev split aside."""

from collections import Counter

import numpy as np

from gru_tagger.cutting import plain_key
from gru_tagger.documents import Corpus, labels_of

_SHARE = 0.1
_MAX_CHARACTERS = 300_000  # enough to tell epochs apart; more only slows training


def hold_out(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Training and dev documents. Dev is about a tenth, or empty if none can be spared.

    Documents that differ only in case and spacing stay together, and every label keeps at least
    half of its documents in training.
    """
    groups: dict[str, list[int]] = {}
    for index, document in enumerate(corpus):
        groups.setdefault(plain_key(document.text), []).append(index)
    members = list(groups.values())
    labels = [labels_of(corpus[index] for index in group) for group in members]
    totals = Counter(label for found in labels for label in found)
    spare = {label: count // 2 for label, count in totals.items()}

    wanted = min(_SHARE * sum(len(document.text) for document in corpus), _MAX_CHARACTERS)
    taken, held = 0, set()
    for group in np.random.default_rng(seed).permutation(len(members)).tolist():
        size = sum(len(corpus[index].text) for index in members[group])
        if taken < wanted and taken + size <= 2.5 * wanted and all(map(spare.get, labels[group])):
            spare |= {label: spare[label] - 1 for label in labels[group]}
            held.update(members[group])
            taken += size
    if not any(corpus[index].entities for index in held):
        held.clear()

    def part(in_dev: bool) -> Corpus:
        chosen = (document for index, document in enumerate(corpus) if (index in held) == in_dev)
        return Corpus(tuple(chosen), corpus.token_classes)

    return part(False), part(True)
