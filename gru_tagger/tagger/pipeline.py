"""Raw text to entities as one TensorFlow function, for `predict` and the SavedModel alike."""

from typing import NamedTuple

import keras
import tensorflow as tf

from gru_tagger.model import lattice
from gru_tagger.text.features import Featurizer
from gru_tagger.text.tokenizer import Tokens
from gru_tagger.text.windows import UNCUT_TOKENS, Windows, cut_windows, pack_rows, spread
from gru_tagger.words import LINE_START

BLOCK_TOKENS = 10_000  # the network sees about this many at a time, which bounds its memory
SHORT_SIZES = (16, 40, UNCUT_TOKENS)  # the shapes that XLA compiles for one short text

Features = dict[str, tf.Tensor]


class Spans(NamedTuple):
    """Entities in order, as inclusive ranges of tokens."""

    first: tf.Tensor
    last: tf.Tensor
    label: tf.Tensor
    score: tf.Tensor


class Pipeline:
    """Runs a network over tokens."""

    def __init__(self, network: keras.Model, featurizer: Featurizer) -> None:
        self.network = network
        self.featurizer = featurizer
        self.scorer = network.get_layer("scorer")
        self._compiled_decode = tf.function(self._decode_row, jit_compile=True, autograph=False)

    def find_spans(self, tokens: Tokens) -> Spans:
        """The entities of any number of texts of any length."""
        features = self.features(tokens)
        windows = cut_windows(tokens)
        lengths = windows.stop - windows.start
        # A passage goes, whole, to the block in which it starts.
        before = tf.math.segment_min(tf.cumsum(lengths, exclusive=True), windows.passage)
        total = tf.maximum(tf.reduce_sum(lengths), 1)
        block_size = total // -(-total // BLOCK_TOKENS) + 1
        blocks, block = tf.unique(tf.gather(before // block_size, windows.passage))
        count = tf.size(blocks)
        edges = tf.searchsorted(block, tf.range(count + 1))

        def run_block(index: tf.Tensor, tags: tf.TensorArray, shares: tf.TensorArray) -> tuple:
            own = Windows(*(field[edges[index] : edges[index + 1]] for field in windows))
            block_tags, block_shares = self._tag_windows(tokens, features, own)
            return index + 1, tags.write(index, block_tags), shares.write(index, block_shares)

        def results(dtype: tf.DType) -> tf.TensorArray:
            array = tf.TensorArray(dtype, count + 1, element_shape=[None], infer_shape=False)
            return array.write(count, tf.zeros([0], dtype))  # `concat` needs one, even for no text

        _, tags, shares = tf.while_loop(
            lambda index, *_: index < count,
            run_block,
            (0, results(tf.int32), results(tf.float32)),
            parallel_iterations=2,
        )
        return self._stitch(tags.concat(), shares.concat(), windows)

    def find_spans_in_short_text(self, tokens: Tokens) -> Spans:
        """`find_spans` for one text of one window, through XLA: half the wait for a sentence."""
        count = tf.size(tokens.piece)
        size = tf.gather(SHORT_SIZES, tf.searchsorted(SHORT_SIZES, [count])[0])
        piece = tf.pad(tokens.piece, [[0, size - count]])
        inputs = {name: tf.gather(values, piece) for name, values in self.features(tokens).items()}
        tags, shares = self._compiled_decode(inputs, tf.cast(tf.range(size) < count, tf.int32))
        return self.read_spans(tags, shares)

    def _decode_row(self, features: Features, is_token: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        ids = {
            "word": tf.range(tf.size(is_token)),
            "window": is_token,
            "group": (features["lower"] + 1) * is_token,
            "passage": is_token,
        }
        tags, shares = self.decode(features | {name: x[:, None] for name, x in ids.items()})
        return tags[:, 0], shares[:, 0]

    def features(self, tokens: Tokens) -> Features:
        """The features of each distinct piece."""
        features = self.featurizer(tokens.forms())
        features["shape"] += tf.cast(tokens.starts_line(), tf.int32) * LINE_START
        return features

    def decode(self, inputs: Features) -> tuple[tf.Tensor, tf.Tensor]:
        """One block's best tags and `lattice.span_shares`, `[steps, rows]`. Numbers only."""
        block = {name: inputs[name][None] for name in self.network.input}
        weights = lattice.tag_weights(self.network(block, training=False)[0])
        tags = lattice.best_tags(weights)
        return tags, lattice.span_shares(lattice.marginals(weights)[0], tags)

    def read_spans(self, tags: tf.Tensor, shares: tf.Tensor) -> Spans:
        """The entities of a legal sequence of tags."""
        part = (tags - 1) // len(self.scorer.labels)  # -1 for O
        single = tf.equal(part, lattice.SINGLE)
        first = _indices(single | tf.equal(part, lattice.BEGIN))
        last = _indices(single | tf.equal(part, lattice.END))
        sums = tf.cumsum(tf.pad(tf.cast(shares, tf.float64), [[1, 0]]))
        log_probabilities = tf.cast(tf.gather(sums, last + 1) - tf.gather(sums, first), tf.float32)
        label = (tf.gather(tags, first) - 1) % len(self.scorer.labels)
        return Spans(first, last, label, self.scorer.calibrate(log_probabilities))

    def _tag_windows(
        self, tokens: Tokens, features: Features, windows: Windows
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """`decode` for the windows' tokens, end to end."""
        lengths = windows.stop - windows.start
        window, offset = spread(lengths)
        row, step, shape = pack_rows(lengths)
        cells = tf.stack([tf.gather(step, window) + offset, tf.gather(row, window)], axis=1)
        piece = tf.gather(tokens.piece, tf.gather(windows.start, window) + offset)
        passage = tf.gather(windows.passage - windows.passage[0], window)
        distinct, word = tf.unique(piece)
        inputs = {name: tf.gather(values, distinct) for name, values in features.items()}
        lower = tf.gather(tf.unique(inputs["lower"]).idx, word)
        group = tf.unique(passage * tf.size(distinct) + lower).idx
        ids = {"word": word, "window": window + 1, "group": group + 1, "passage": passage + 1}
        inputs |= {name: tf.scatter_nd(cells, values, shape) for name, values in ids.items()}
        tags, shares = self.decode(inputs)
        return tf.gather_nd(tags, cells), tf.gather_nd(shares, cells)

    def _stitch(self, tags: tf.Tensor, shares: tf.Tensor, windows: Windows) -> Spans:
        """The entities of overlapping windows, each once, on the texts' own tokens."""
        spans = self.read_spans(tags, shares)
        ends = tf.cumsum(windows.stop - windows.start)
        window = tf.searchsorted(ends, spans.first, side="right")
        shift = tf.gather(windows.stop - ends, window)
        first, last = spans.first + shift, spans.last + shift
        core_start = tf.gather(windows.core_start, window)
        owned = (first >= core_start) & (first < tf.gather(windows.core_stop, window))
        # An entity that reaches into the next window wins over what that window finds there.
        reached = tf.math.unsorted_segment_max(
            tf.where(owned, last, -1), window + 1, tf.size(ends) + 1
        )
        kept = _indices(owned & (first > tf.gather(reached, window)))
        return Spans(*(tf.gather(x, kept) for x in (first, last, spans.label, spans.score)))


def _indices(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.where(flags)[:, 0], tf.int32)
