"""Training batches: shuffled and varied passages, laid end to end in grids of one fixed shape.

Rows end wherever the stream happens to be, so there is no padding, XLA compiles once, and the
network learns to cope with any cut that tagging makes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

import numpy as np
import tensorflow as tf

from gru_tagger.documents import Document
from gru_tagger.model import lattice
from gru_tagger.model.network import GRID_INPUTS
from gru_tagger.model.scorer import UNKNOWN_TAG
from gru_tagger.tagger.examples import Examples
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.text.features import lower_case
from gru_tagger.text.windows import STRIDE, WINDOWS_PER_PASSAGE
from gru_tagger.words import LINE_START

_STEPS = 64
_MIN_ROWS, _MAX_ROWS = 4, 32
_BLOCKS_PER_PASS = 50  # rows are chosen to give about this many
_MIN_BLOCKS = 24  # an epoch passes over a tiny corpus several times
_JOINED_SENTENCES = 10

Block = tuple[dict[str, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Variation:
    """How often each kind of variation is applied, anew in every epoch."""

    split: float = 0.1  # documents shown a sentence at a time
    joined: float = 0.3  # lone sentences shown with their neighbours, as one document
    run_on: float = 0.3  # passages whose line breaks between sentences become spaces
    wrapped: float = 0.05  # passages with line breaks anywhere
    hyphened: float = 0.15  # passages with hyphens for dashes, as some corpora space every hyphen
    recased: float = 0.02  # passages in lower or upper case
    swapped: float = 0.2  # names replaced, throughout a passage, by another of their label
    # Words that lose their learned vector, as rare words do more often. By default 0.3, or 0.7
    # where frozen vectors cover the text, since those carry over better to new names.
    forgotten: float | None = None
    unseen: float = 0.05  # words that lose their frozen vector too


@dataclass(frozen=True)
class _Stream:
    word: np.ndarray  # 2 * (case * words + word) + starts_line
    tag: np.ndarray
    passage: np.ndarray


class Batches:
    """The batches of each epoch, which depend on the seed and the epoch's number alone."""

    def __init__(
        self,
        pipeline: Pipeline,
        documents: Sequence[Document],
        variation: Variation,
        seed: int,
    ) -> None:
        self.examples = examples = Examples.of(documents, list(pipeline.scorer.labels))
        self._input_names, self._labels = list(pipeline.network.input), len(pipeline.scorer.labels)
        blocks_per_batch = pipeline.network.distribute_strategy.num_replicas_in_sync
        self._variation, self._seed, self._blocks_per_batch = variation, seed, blocks_per_batch

        words = tf.constant(examples.words)
        cased = [words, lower_case(words), tf.strings.upper(words, encoding="utf-8")]
        self._features = {
            k: v.numpy() for k, v in pipeline.featurizer(tf.concat(cased, axis=0)).items()
        }
        lower = self._features["lower"]
        counts = np.bincount(lower[examples.word], minlength=lower.max() + 1)
        forgotten = variation.forgotten
        if forgotten is None:
            vector_rows = self._features.get("vector_row", np.zeros_like(lower))[examples.word]
            forgotten = 0.7 if np.mean(vector_rows > 0) > 0.9 else 0.3
        self._forgetting = forgotten + (1 - forgotten) / (1 + counts)

        tokens = len(examples.word)
        rows = np.clip(tokens // (_BLOCKS_PER_PASS * _STEPS) // 4 * 4, _MIN_ROWS, _MAX_ROWS)
        self._rows = max(1, int(rows) // blocks_per_batch)
        self._block_tokens = _STEPS * self._rows
        batch_tokens = self._block_tokens * blocks_per_batch
        self._passes = -(-_MIN_BLOCKS * batch_tokens // tokens)
        self.batches_per_epoch = -(-self._passes * tokens // batch_tokens)

        self._stream_of = lru_cache(maxsize=1)(self._stream)
        sample = self._stream_of(0).word
        starts = range(0, len(sample), self._block_tokens)
        most = max(len(np.unique(sample[s : s + self._block_tokens])) for s in starts)
        self._block_words = min(self._block_tokens, most + 32)

    def dataset(self) -> tf.data.Dataset:
        """Each iteration over it is the next epoch."""
        numbers = count()
        next_epoch = tf.data.Dataset.range(1).map(
            lambda _: tf.numpy_function(lambda: next(numbers), [], tf.int64)
        )
        return self._dataset_of(next_epoch)

    def epochs(self, first: int, stop: int) -> tf.data.Dataset:
        """Several epochs as one dataset, so that their order does not depend on Keras."""
        return self._dataset_of(tf.data.Dataset.range(first, stop))

    def _dataset_of(self, epochs: tf.data.Dataset) -> tf.data.Dataset:
        # Not `from_generator`: it has malloc hand memory back eagerly from then on, and the
        # page faults cost a third of the training time.
        example = self.block(0, 0)
        shapes = [array.shape for array in tf.nest.flatten(example)]

        def flat_block(epoch: int, index: int) -> list[np.ndarray]:
            return tf.nest.flatten(self.block(int(epoch), int(index)))

        def fetch(epoch: tf.Tensor, index: tf.Tensor) -> Block:
            arrays = tf.numpy_function(flat_block, [epoch, index], [tf.int32] * len(shapes))
            return tf.nest.pack_sequence_as(example, list(map(tf.ensure_shape, arrays, shapes)))

        indices = tf.data.Dataset.range(self.batches_per_epoch * self._blocks_per_batch)
        blocks = epochs.flat_map(lambda epoch: indices.map(lambda index: (epoch, index))).map(fetch)
        length = tf.data.experimental.assert_cardinality(len(epochs) * self.batches_per_epoch)
        return blocks.batch(self._blocks_per_batch, drop_remainder=True).apply(length).prefetch(2)

    def block(self, epoch: int, index: int) -> Block:
        """The network's inputs and targets, without the axis of blocks."""
        stream = self._stream_of(epoch)
        # The last block is filled from the start of the stream.
        places = (index * self._block_tokens + np.arange(self._block_tokens)) % len(stream.word)
        words, tag, passage = stream.word[places], stream.tag[places], stream.passage[places]
        random = np.random.default_rng([self._seed, epoch, index + 1])

        distinct, first_seen = np.unique(words, return_index=True)
        size = len(words)
        if len(distinct) > self._block_words:  # rare: the block ends early, in padding
            size = np.sort(first_seen)[self._block_words]
        distinct, word = np.unique(words[:size], return_inverse=True)
        distinct = np.resize(distinct, self._block_words)

        inputs = {name: values[distinct // 2] for name, values in self._features.items()}
        inputs["shape"] += distinct % 2 * LINE_START
        lowers, lower = np.unique(inputs["lower"], return_inverse=True)
        chance = random.random(len(lowers))[lower]
        inputs["learned_row"] *= chance >= self._forgetting[inputs["lower"]]
        if "vector_row" in inputs:
            inputs["vector_row"] *= chance >= self._variation.unseen

        passage = np.cumsum(_changes(passage[:size]))
        group = np.unique(passage * len(lowers) + lower[word], return_inverse=True)[1] + 1
        for name, ids in zip(GRID_INPUTS, (word, passage, group, passage), strict=True):
            inputs[name] = self._grid(ids, 0)
        targets = self._grid(self._without_cut_entities(tag[:size]), UNKNOWN_TAG)
        return {name: inputs[name] for name in self._input_names}, targets

    def _grid(self, values: np.ndarray, padding: int) -> np.ndarray:
        padded = np.full(self._block_tokens, padding, np.int32)
        padded[: len(values)] = values
        return padded.reshape(self._rows, _STEPS).T

    def _without_cut_entities(self, tag: np.ndarray) -> np.ndarray:
        """Half an entity has no legal tags, and would teach the network nonsense."""
        part = (tag - 1) // self._labels
        goes_back = self._continues_entity(tag)
        unit = np.cumsum(~goes_back)
        cut = unit[::_STEPS][goes_back[::_STEPS]]
        if part[-1] in (lattice.BEGIN, lattice.INSIDE):
            cut = np.append(cut, unit[-1])
        return np.where(np.isin(unit, cut), UNKNOWN_TAG, tag)

    def _continues_entity(self, tag: np.ndarray) -> np.ndarray:
        part = (tag - 1) // self._labels
        return (part == lattice.INSIDE) | (part == lattice.END)

    def _stream(self, epoch: int) -> _Stream:
        random = np.random.default_rng([self._seed, epoch])
        examples, variation = self.examples, self._variation
        passes = [self._shuffled_passages(random) for _ in range(self._passes)]
        token, opens = (np.concatenate(arrays) for arrays in zip(*passes, strict=True))
        passage = np.cumsum(opens) - 1

        def passages_chosen(share: float) -> np.ndarray:
            return (random.random(passage[-1] + 1) < share)[passage]

        line = examples.starts_line[token]
        after_stop = np.roll(np.isin(examples.words, [b".", b"?", b"!", b'"'])[examples.word], 1)
        line &= ~(passages_chosen(variation.run_on) & after_stop[token])
        line |= opens
        case = passages_chosen(variation.recased) * (1 + passages_chosen(0.4))

        hyphened, wrapped = passages_chosen(variation.hyphened), passages_chosen(variation.wrapped)

        place, token, tag = self._swap_names(token, passage, random)
        word = examples.word[token]
        word[hyphened[place] & (word == 1)] = 0
        word += case[place] * len(examples.words)
        line = line[place] & _changes(place)
        line |= wrapped[place] & (random.random(len(place)) < 0.08)
        return _Stream(2 * word + line, tag, passage[place])

    def _shuffled_passages(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Every token's index once, and whether it opens a passage."""
        examples, variation = self.examples, self._variation
        document = examples.document
        documents = document[-1] + 1
        opens_document = _changes(document)
        may_cut = ~self._continues_entity(examples.tag)
        sentence = examples.starts_sentence & may_cut

        short = np.bincount(document, examples.starts_line) <= 1
        short &= np.bincount(document) < 2 * STRIDE
        run = np.arange(documents) // _JOINED_SENTENCES
        joined = short & np.roll(short, 1) & ~_changes(run)
        joined &= (random.random(run[-1] + 1) < variation.joined)[run]
        opens = opens_document & ~joined[document]
        opens |= sentence & (random.random(documents) < variation.split)[document]
        position = np.arange(len(document)) - np.searchsorted(document, document)
        opens |= _changes(position // (STRIDE * WINDOWS_PER_PASSAGE)) & may_cut & ~opens_document
        opens[0] = True

        starts = np.flatnonzero(opens)
        order = random.permutation(len(starts))
        token = _ranges(starts[order], np.diff(starts, append=len(opens))[order])
        return token, opens[token]

    def _swap_names(
        self, token: np.ndarray, passage: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The stream with some entities replaced: each token's old place, new index and tag."""
        tag = self.examples.tag[token]
        starts = np.flatnonzero(~self._continues_entity(tag))  # of entities and of O tokens
        lengths = np.diff(starts, append=len(tag))
        entities = np.flatnonzero(tag[starts])
        label = (tag[starts[entities]] - 1) % self._labels
        last_word = self.examples.word[token[starts[entities] + lengths[entities] - 1]]
        _, name = np.unique(last_word.astype(np.int64) * self._labels + label, return_inverse=True)
        _, leader, mention = np.unique(
            passage[starts[entities]] * len(entities) + name, return_index=True, return_inverse=True
        )
        donor = leader.copy()
        for number in range(self._labels):
            alike = label[leader] == number
            donor[alike] = random.permutation(leader[alike])
        swapped = (random.random(len(leader)) < self._variation.swapped)[mention]
        source = np.arange(len(starts))
        source[entities[swapped]] = entities[donor[mention[swapped]]]
        new_starts, new_lengths = starts[source], lengths[source]
        # "Ada Byron ... Byron" keeps its pattern, from which document memory learns.
        short = entities[
            swapped & (lengths[entities] == 1) & (lengths[entities[leader]] > 1)[mention]
        ]
        new_starts[short] += new_lengths[short] - 1
        new_lengths[short] = 1
        places = _ranges(new_starts, new_lengths)
        new_tag = tag[places]
        new_tag[(np.cumsum(new_lengths) - 1)[short]] = tag[starts[short]]
        return np.repeat(starts, new_lengths), token[places], new_tag


def _changes(values: np.ndarray) -> np.ndarray:
    """Where a value differs from the one before it; true at the start."""
    return np.diff(values, prepend=values[:1] - 1) != 0


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `start, ..., start + length - 1`, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
