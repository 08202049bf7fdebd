"""The batches of each epoch: varied rows, given their features and windows, and padded."""

from functools import lru_cache
from itertools import count, pairwise

import numpy as np
import tensorflow as tf

from gru_tagger.batches.arrays import changes
from gru_tagger.batches.examples import Examples
from gru_tagger.batches.rows import RowCutter, like_lengths_together
from gru_tagger.batches.variation import CASES, Rows, Variation, in_case, vary
from gru_tagger.errors import InputError
from gru_tagger.model import inputs
from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.text.features import Featurizer

_FEWEST_TOKENS, _MOST_TOKENS = 256, 2048  # of a batch, by default
_BATCHES_A_PASS = 50  # the default size gives about this many
_FEWEST_BATCHES = 24  # an epoch passes over a tiny corpus several times
_BATCHES_A_GROUP = 16  # rows are sorted, varied and featurized so many batches at a time

Batch = tuple[np.ndarray, ...]


class Batches:
    """Each epoch's batches depend on the seed and the epoch's number alone.

    Args:
        long_rows: A row is a passage of many windows, and not one window.
        variation: None keeps the documents in order and unchanged.
        batch_size: The rows of a batch. By default it has a steady number of tokens instead.
    """

    def __init__(
        self,
        examples: Examples,
        embedding: TokenEmbedding,
        featurizer: Featurizer,
        long_rows: bool,
        variation: Variation | None,
        seed: int = 0,
        batch_size: int | None = None,
        most_tokens: int = _MOST_TOKENS,
    ) -> None:
        if batch_size is not None and batch_size < 1:
            raise InputError(f"batch_size must be at least 1, not {batch_size}")
        self._examples, self._embedding, self._featurizer = examples, embedding, featurizer
        self._variation, self._seed, self._batch_size = variation, seed, batch_size

        tokens, windowing = len(examples.word), embedding.windowing
        wanted = tokens // _BATCHES_A_PASS // _FEWEST_TOKENS * _FEWEST_TOKENS
        self._tokens = max(min(wanted, most_tokens), _FEWEST_TOKENS, 2 * windowing.stride)
        limit = windowing.stride * windowing.windows_per_passage
        if variation and not batch_size:
            limit = min(limit, self._tokens // 2)
        self._cutter = RowCutter(examples, limit if long_rows else windowing.uncut_tokens)
        self._long_rows, self._passes = long_rows, 1
        if variation and not batch_size:
            self._passes = -(-_FEWEST_BATCHES * self._tokens // tokens)
            self.batches_per_epoch = -(-self._passes * tokens // self._tokens)
        else:
            self._batch_size = batch_size or 32
            self.batches_per_epoch = -(-len(self._cutter.as_given()[0]) // self._batch_size)

        self._forgetting = self._odds_of_forgetting(variation) if variation else None
        self._plan = lru_cache(maxsize=1)(self._make_plan)
        self._group = lru_cache(maxsize=1)(self._make_group)

    def dataset(self) -> tf.data.Dataset:
        """Each iteration over it is the next epoch."""
        numbers = count()
        next_epoch = tf.data.Dataset.range(1).map(
            lambda _: tf.numpy_function(lambda: next(numbers), [], tf.int64)
        )
        steps = self.batches_per_epoch
        batches = next_epoch.flat_map(lambda n: tf.data.Dataset.range(n * steps, (n + 1) * steps))
        return self._dataset_of(batches.apply(tf.data.experimental.assert_cardinality(steps)))

    def stretch(self, first: int, stop: int) -> tf.data.Dataset:
        """A range of batches, counted through all epochs, so its order does not depend on Keras."""
        return self._dataset_of(tf.data.Dataset.range(first, stop))

    def batch(self, number: int) -> Batch:
        """Tokens of `[batch, time, columns]`, their tags and any weights, padded with zeros."""
        epoch, index = divmod(int(number), self.batches_per_epoch)
        group, place = divmod(index, _BATCHES_A_GROUP)
        return self._group(epoch, group)[place]

    def targets(self, rows: Rows) -> np.ndarray:
        """What the loss is given for each token."""
        return rows.tag

    def _dataset_of(self, numbers: tf.data.Dataset) -> tf.data.Dataset:
        # Not `from_generator`: it has malloc hand memory back eagerly from then on, and the
        # page faults cost a third of the training time.
        sample = self.batch(0)
        shapes = [(None, None, *array.shape[2:]) for array in sample]

        def fetch(number: tf.Tensor) -> tuple[tf.Tensor, ...]:
            arrays = tf.numpy_function(self.batch, [number], [array.dtype for array in sample])
            return tuple(map(tf.ensure_shape, arrays, shapes))

        return numbers.map(fetch).prefetch(2)

    def _make_plan(self, epoch: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows' first tokens and lengths in the epoch's order, and each batch's first row."""
        random, variation = np.random.default_rng([self._seed, epoch]), self._variation
        if self._batch_size or not variation:
            starts, lengths = self._cutter.as_given()
            order = random.permutation(len(starts)) if variation else np.arange(len(starts))
            return starts[order], lengths[order], np.arange(0, len(starts), self._batch_size)
        passes = []
        for _ in range(self._passes):
            starts, lengths = self._cutter.regrouped(variation.split, variation.joined, random)
            order = like_lengths_together(lengths, _BATCHES_A_GROUP * self._tokens, random)
            passes.append((starts[order], lengths[order]))
        starts, lengths = map(np.concatenate, zip(*passes, strict=True))
        marks = np.linspace(0, lengths.sum(), self.batches_per_epoch, endpoint=False)
        return starts, lengths, np.searchsorted(np.cumsum(lengths), marks, side="right")

    def _make_group(self, epoch: int, group: int) -> list[Batch]:
        starts, lengths, first_rows = self._plan(epoch)
        edges = np.append(first_rows, len(starts))[group * _BATCHES_A_GROUP :]
        # A row that is longer than a batch stands in each batch that it reaches into.
        spans = [(a, max(b, a + 1)) for a, b in pairwise(edges[: _BATCHES_A_GROUP + 1])]
        first, stop = spans[0][0], spans[-1][1]
        rows = Rows.of(self._examples, starts[first:stop], lengths[first:stop])
        random = np.random.default_rng([self._seed, epoch, group + 1])
        if self._variation:
            rows = vary(rows, self._examples, self._variation, random)
        row_starts = np.searchsorted(rows.row, np.arange(stop - first + 1))
        step = np.arange(len(rows.row)) - row_starts[rows.row]
        features = self._features(rows, random)
        tokens = inputs.join(features, self._windows(rows, step, random).astype(np.int32)).numpy()
        columns = [tokens, self.targets(rows).astype(np.int32)]
        if self._examples.is_known is not None:
            columns.append(self._examples.is_known[rows.source].astype(np.float32))

        def padded(values: np.ndarray, first_row: int, stop_row: int) -> np.ndarray:
            own = slice(row_starts[first_row - first], row_starts[stop_row - first])
            shape = (stop_row - first_row, step[own].max() + 1, *values.shape[1:])
            grid = np.zeros(shape, values.dtype)
            grid[rows.row[own] - (first_row - first), step[own]] = values[own]
            return grid

        order = random.permutation(len(spans)) if self._variation else range(len(spans))
        return [tuple(padded(column, *spans[i]) for column in columns) for i in order]

    def _features(self, rows: Rows, random: np.random.Generator) -> dict[str, np.ndarray]:
        forms, form = np.unique(rows.word.astype(np.int64) * len(CASES) + rows.case, False, True)
        words, cases = np.divmod(forms, len(CASES))
        distinct = self._featurizer.of_plain_forms(in_case(self._examples.words[words], cases))
        features = {name: values.numpy()[form] for name, values in distinct.items()}
        features["shape"] += np.array(self._embedding.rules.gap_bits, np.int32)[rows.gap]
        if self._variation and self._forgetting is not None:
            # A word is hidden throughout a row, or document memory would give it away.
            _, mention = np.unique(rows.row * len(forms) + features["lower"], False, True)
            chance = random.random(len(mention))[mention]
            features["learned_row"] *= chance >= self._forgetting[rows.word]
            features["vector_row"] *= chance >= self._variation.unseen
        return features

    def _windows(self, rows: Rows, step: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each token's window in its row. Cuts fall anywhere but inside an entity."""
        windowing, lengths = self._embedding.windowing, np.bincount(rows.row)
        is_long = lengths > (windowing.stride if self._variation else windowing.uncut_tokens)
        shift = random.integers(windowing.stride if self._variation else 1, size=len(lengths))
        is_cut = (is_long & self._long_rows)[rows.row]
        window = (step + shift[rows.row]) // windowing.stride * is_cut
        opens_unit = ~self._examples.tagset.goes_back(rows.tag) | changes(rows.row)
        return window[opens_unit][np.cumsum(opens_unit) - 1]

    def _odds_of_forgetting(self, variation: Variation) -> np.ndarray:
        forgotten, examples = variation.forgotten, self._examples
        if forgotten is None:
            vectors = self._embedding.vectors
            forgotten = 0.7 if vectors and examples.share_of(vectors.words) > 0.9 else 0.3
        return forgotten + (1 - forgotten) / (1 + examples.counts)
