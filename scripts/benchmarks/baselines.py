"""Two classic taggers, trained here: CRFsuite, and the textbook Keras script."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from benchmarks.systems import Predict
from gru_tagger import Corpus, Entity
from gru_tagger.documents import entities_at, snap_to_tokens
from gru_tagger.schemes import spans_to_tags, tags_to_spans

Sentences = list[list[str]]


def tagged_sentences(corpus: Corpus) -> tuple[Sentences, Sentences]:
    """A column corpus's words and IOB2 tags, a list a sentence."""
    words, tags = [], []
    for document in corpus:
        spans = (span for span, _ in snap_to_tokens(document.entities, document.tokens))
        all_words, all_tags = document.words, spans_to_tags(spans, len(document.tokens))
        for first, stop in pairwise((*document.sentence_starts, len(all_words))):
            words.append(all_words[first:stop])
            tags.append(all_tags[first:stop])
    return words, tags


def crfsuite(corpus: Corpus) -> Predict:
    """Word, affix and case features in a window of two."""
    import sklearn_crfsuite

    def features(words: list[str]) -> Sentences:
        own = ["^", "^", *(word.lower() for word in words), "$", "$"]
        case = ["", "", *(f"{w.istitle():d}{w.isupper():d}{w.isdigit():d}" for w in words), "", ""]
        return [
            [f"p{own[i][:3]}", f"s{own[i][-3:]}", f"s{own[i][-2:]}"]
            + [f"w{j}{own[i + j]}" for j in range(-2, 3)]
            + [f"c{j}{case[i + j]}" for j in range(-2, 3)]
            for i in range(2, len(words) + 2)
        ]

    words, tags = tagged_sentences(corpus)
    model = sklearn_crfsuite.CRF(c1=0.1, c2=0.1, max_iterations=100)
    model.fit([features(sentence) for sentence in words], tags)
    return _on_raw_text(lambda sentences: [model.predict_single(features(s)) for s in sentences])


def textbook(corpus: Corpus) -> Predict:
    """`Embedding`, `Bidirectional(GRU)`, `Dense`, on padded batches of sentences of like length."""
    import keras

    words, tags = tagged_sentences(corpus)
    counts = Counter(word for sentence in words for word in sentence)
    row_of = {word: row for row, word in enumerate((w for w in counts if counts[w] > 1), 2)}
    names = sorted({tag for sentence in tags for tag in sentence})

    def batches(sentences: Sentences) -> list[list[int]]:
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        return [order[first : first + 128] for first in range(0, len(order), 128)]

    def ids(sentences: Sentences, batch: list[int]) -> np.ndarray:
        rows = [[row_of.get(word, 1) for word in sentences[index]] for index in batch]
        return keras.utils.pad_sequences(rows, padding="post")

    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input([None], dtype="int32"),
            keras.layers.Embedding(len(row_of) + 2, 128, mask_zero=True),
            keras.layers.Bidirectional(keras.layers.GRU(128, return_sequences=True)),
            keras.layers.Dense(len(names)),
        ]
    )
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=-1)
    model.compile(keras.optimizers.Adam(5e-3), loss)
    training = batches(words)
    for index in np.random.default_rng(0).permutation(4 * len(training)):
        batch = training[index % len(training)]
        targets = [[names.index(tag) for tag in tags[row]] for row in batch]
        padded = keras.utils.pad_sequences(targets, padding="post", value=-1)
        model.train_on_batch(ids(words, batch), padded)

    def tag(sentences: Sentences) -> Sentences:
        found: Sentences = [[] for _ in sentences]
        for batch in batches(sentences):
            best = model.predict_on_batch(ids(sentences, batch)).argmax(-1).tolist()
            for index, row in zip(batch, best, strict=True):
                found[index] = [names[tag] for tag in row[: len(sentences[index])]]
        return found

    return _on_raw_text(tag)


def _on_raw_text(tag: Callable[[Sentences], Sentences]) -> Predict:
    """These have no tokenizer: a line is a sentence, and spaces divide it, as in CoNLL's text."""

    def predict(texts: Sequence[str]) -> list[list[Entity]]:
        lines = [
            (
                row,
                [
                    (line.start() + m.start(), line.start() + m.end())
                    for m in re.finditer(r"\S+", line[0])
                ],
            )
            for row, text in enumerate(texts)
            for line in re.finditer(r"\S.*", text)
        ]
        sentences = [[texts[row][start:end] for start, end in tokens] for row, tokens in lines]
        results: list[list[Entity]] = [[] for _ in texts]
        for (row, tokens), tags in zip(lines, tag(sentences), strict=True):
            results[row] += entities_at(texts[row], tokens, tags_to_spans(tags))
        return results

    return predict
