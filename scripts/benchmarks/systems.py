"""The tagger and its peers, each as a function from raw texts to entities.

A loader imports its own libraries, so that a process holds only the system it times.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from gru_tagger import Entity

Predict = Callable[[Sequence[str]], list[list[Entity]]]

BERT = "dslim/bert-base-NER"
REQUEST_TEXTS = 32


def tagger(folder: str | Path | None) -> Predict:
    import gru_tagger

    loaded = gru_tagger.load(folder)
    loaded.warm_up()
    return loaded.predict


def saved_model(version: Path) -> Predict:
    """The export as a server runs it: no XLA, a few texts a request, and a request a core."""
    import tensorflow as tf
    import tensorflow_text  # noqa: F401  (registers its ops)

    loaded = tf.saved_model.load(str(version))

    clients = len(os.sched_getaffinity(0))
    pool = ThreadPoolExecutor(clients)

    def answer(request: Sequence[str]) -> list[list[Entity]]:
        reply = loaded.signatures["serving_default"](text=tf.constant(request))
        columns = [reply[name].numpy().tolist() for name in Entity._fields]
        return [
            [
                Entity(a, b, c.decode(), d.decode(), e)
                for a, b, c, d, e in islice(zip(*row, strict=True), count)
            ]
            for count, *row in zip(reply["count"].numpy(), *columns, strict=True)
        ]

    def predict(texts: Sequence[str]) -> list[list[Entity]]:
        requests = [texts[i : i + REQUEST_TEXTS] for i in range(0, len(texts), REQUEST_TEXTS)]
        each = pool.map if clients > 1 and len(requests) > 1 else map
        return [row for reply in each(answer, requests) for row in reply]

    return predict


def spacy_pipeline(name: str | Path) -> Any:
    """Only the NER component, and the encoder that it listens to, if any."""
    import spacy

    unneeded = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    # The released pipelines' NER has its own encoder; one trained here listens to tok2vec.
    return spacy.load(name, exclude=unneeded + ["tok2vec"] * isinstance(name, str))


def spacy_ner(name: str | Path, sample: Sequence[str] = ()) -> Predict:
    return through(spacy_pipeline(name), sample)


def spacy_trf(sample: Sequence[str]) -> Predict:
    import torch

    torch.set_num_threads(1)
    return spacy_ner("en_core_web_trf", sample)


def through(nlp: Any, sample: Sequence[str] = ()) -> Predict:
    """A spaCy pipeline, at the batch size that is fastest on the sample."""

    def predict(words_a_batch: int, texts: Sequence[str]) -> list[list[Entity]]:
        size = max(1, 6 * words_a_batch * len(texts) // max(sum(map(len, texts)), 1))
        documents = nlp.pipe(texts, batch_size=size) if len(texts) > 1 else map(nlp, texts)
        return [
            [Entity(e.start_char, e.end_char, e.label_, e.text) for e in d.ents] for d in documents
        ]

    return _fastest([partial(predict, words) for words in (1000, 4000, 16000)], sample)


def bert(sample: Sequence[str] = ()) -> Predict:
    """Sentences sorted by length into small batches, in the faster of two number formats."""
    import torch

    from gru_tagger.teaching.teacher import Teacher

    torch.set_num_threads(1)

    def predict(teacher: Any, texts: Sequence[str]) -> list[list[Entity]]:
        return [list(document.entities) for document in teacher.label(texts)]

    choices = [None] if not sample else [True, False]
    return _fastest([partial(predict, Teacher.load(BERT, choice)) for choice in choices], sample)


def _fastest(candidates: Sequence[Predict], sample: Sequence[str]) -> Predict:
    def seconds(predict: Predict) -> float:
        predict(sample)
        started = time.perf_counter()
        predict(sample)
        return time.perf_counter() - started

    return min(candidates, key=seconds) if sample else candidates[0]
