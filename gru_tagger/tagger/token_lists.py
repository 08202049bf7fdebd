"""Tags' probabilities for lists of tokens, which need not be the model's own tokens."""

from collections.abc import Sequence

import numpy as np

from gru_tagger.documents import Document
from gru_tagger.model.tagset import BEGIN, SINGLE
from gru_tagger.schemes import OUTSIDE
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.text.tokenizer import encode

_SENTENCES_A_CALL = 1000


def probabilities(
    pipeline: Pipeline, documents: Sequence[Document]
) -> list[list[dict[str, float]]]:
    """Of the model's tokens within a given one, the first that is least likely O speaks for it."""
    names, merging = _simpler_tags(pipeline)
    results = []
    for first in range(0, len(documents), _SENTENCES_A_CALL):
        some = documents[first : first + _SENTENCES_A_CALL]
        tokens = pipeline.tokenize(encode(document.text for document in some))
        table = pipeline.tag_probabilities(tokens).numpy() @ merging
        starts, ends = (x.numpy() for x in tokens.every_offset())
        edges = tokens.first_token.numpy()
        for document, low, high in zip(some, edges, edges[1:], strict=False):
            own = []
            for start, end in document.tokens:
                index = low + np.searchsorted(ends[low:high], start, side="right")
                rows = table[index : low + np.searchsorted(starts[low:high], end)]
                # A blank token, or markup, has no row.
                row = rows[rows[:, 0].round(1).argmin()] if len(rows) else np.eye(1, len(names))[0]
                own.append(dict(zip(names, row.tolist(), strict=True)))
            results.append(own)
    return results


def _simpler_tags(pipeline: Pipeline) -> tuple[list[str], np.ndarray]:
    """The tags of `Tagger.tag_tokens`, and a matrix that adds BIOES probabilities up to theirs."""
    tagset = pipeline.tagset

    def simpler(tag: int) -> str:
        label = tagset.labels[tagset.label(tag)]
        prefix = "B-" if tagset.part(tag) in (BEGIN, SINGLE) else "I-"
        return label if pipeline.scorer.token_classes else prefix + label

    each = [OUTSIDE, *map(simpler, range(1, len(tagset)))]
    names = list(dict.fromkeys(each))
    return names, np.array(each)[:, None] == np.array(names)
