"""Raw text to entities as one TensorFlow function, for `predict` and the SavedModel alike."""

from collections.abc import Callable
from typing import NamedTuple

import keras
import tensorflow as tf

from gru_tagger.model import inputs
from gru_tagger.model.lattice import Lattice
from gru_tagger.model.network import embedding_of, honours_windows, scorer_of
from gru_tagger.rules.matching import NO_ENTITY, Matcher, touches
from gru_tagger.text.features import Features, Featurizer
from gru_tagger.text.ranges import indices, spread
from gru_tagger.text.tokenizer import Tokens, read_word, tokenize
from gru_tagger.text.windows import Windows, cut_windows

# The network sees one block at a time, which bounds its memory whatever the text and the labels.
BLOCK_TOKENS = 16_000
_BLOCK_LOGITS = 2_000_000
_PADDING_STEP = 16


class Spans(NamedTuple):
    """Entities in order, as inclusive ranges of tokens."""

    first: tf.Tensor
    last: tf.Tensor
    label: tf.Tensor
    score: tf.Tensor


class Pipeline:
    """Runs a model and its rules over texts."""

    def __init__(self, model: keras.Model, matcher: Matcher | None = None) -> None:
        self.model, self.matcher = model, matcher
        self.embedding, self.scorer = embedding_of(model), scorer_of(model)
        self.tagset = self.scorer.tagset
        self.labels = list(self.tagset.labels if matcher is None else matcher.labels)
        self.long_rows = honours_windows(model)
        vectors = self.embedding.vectors
        self.featurizer = Featurizer(
            self.embedding.rules, self.embedding.learned.words, vectors.words if vectors else None
        )

    def tokenize(self, texts: tf.Tensor) -> Tokens:
        return tokenize(texts, self.embedding.rules)

    def find_spans(self, tokens: Tokens) -> Spans:
        """The entities of any number of texts of any length."""
        windows = cut_windows(tokens, self.embedding.windowing)
        empty = [tf.zeros([0], tf.int32), tf.zeros([0])]
        spans = self.read_spans(*self._by_blocks(tokens, windows, decode, empty))
        spans = _stitch(spans, windows)
        return spans if self.matcher is None else _overruled(spans, tokens, self.matcher)

    def tag_probabilities(self, tokens: Tokens) -> tf.Tensor:
        """`[tokens, tags]`, each token's from the window in whose core it is."""
        windows = cut_windows(tokens, self.embedding.windowing)
        empty = [tf.zeros([0, len(self.tagset)])]
        (marginals,) = self._by_blocks(tokens, windows, lambda x: [x.marginals()], empty)
        window, offset = spread(windows.core_stop - windows.core_start)
        before = tf.cumsum(windows.stop - windows.start, exclusive=True)
        core = before + windows.core_start - windows.start
        return tf.gather(marginals, tf.gather(core, window) + offset)

    def columns(self, tokens: Tokens, features: Features, token: tf.Tensor) -> Features:
        """The model's input for some tokens, but for their windows, from the words' features."""
        word = tf.gather(read_word(tokens), token)
        columns = {name: tf.gather(values, word) for name, values in features.items()}
        columns["shape"] += tf.gather(self.embedding.rules.gap_bits, tf.gather(tokens.gap, token))
        return columns

    def lattice(self, rows: tf.Tensor, lengths: tf.Tensor) -> Lattice:
        """Runs the model on windows of these lengths, whose tokens lie end to end."""
        if self.long_rows:
            logits = self.model(rows[None], training=False)[0]
        else:
            logits = self._a_window_a_row(rows, lengths)
        return Lattice(logits, lengths, self.tagset, self.scorer.token_classes)

    def read_spans(self, tags: tf.Tensor, shares: tf.Tensor) -> Spans:
        """The entities of a legal sequence of tags, scored from `Lattice.span_shares`."""
        tagged = indices(tags > 0)
        tags = tf.gather(tags, tagged)
        firsts, lasts = indices(~self.tagset.goes_back(tags)), indices(~self.tagset.goes_on(tags))
        scores = tf.gather(self.span_scores(tags, tf.gather(shares, tagged)), firsts)
        label = self.tagset.label(tf.gather(tags, firsts))
        return Spans(tf.gather(tagged, firsts), tf.gather(tagged, lasts), label, scores)

    def span_scores(self, tags: tf.Tensor, shares: tf.Tensor) -> tf.Tensor:
        """For each token, the calibrated probability of the entity that it is in."""
        entity = tf.cumsum(tf.cast(~self.tagset.goes_back(tags), tf.int32)) - 1
        sums = tf.math.unsorted_segment_sum(shares, entity, tf.size(tags))
        return self.scorer.calibrate(tf.gather(sums, entity))

    def _by_blocks(
        self,
        tokens: Tokens,
        windows: Windows,
        read: Callable[[Lattice], list[tf.Tensor]],
        empty: list[tf.Tensor],
    ) -> list[tf.Tensor]:
        """What `read` gives for each token of each window, end to end."""
        features = self.featurizer(tokens.words)
        lengths = windows.stop - windows.start
        # A passage goes, whole, to the block in which it starts.
        before = tf.math.segment_min(tf.cumsum(lengths, exclusive=True), windows.passage)
        total, most = tf.reduce_sum(lengths), min(BLOCK_TOKENS, _BLOCK_LOGITS // len(self.tagset))
        block_size = total // (total // max(most, 1) + 1) + 1
        blocks, block = tf.unique(tf.gather(before // block_size, windows.passage))
        count = tf.size(blocks)
        edges = tf.searchsorted(block, tf.range(count + 1))

        def run_block(index: tf.Tensor, results: list[tf.TensorArray]) -> tuple:
            own = tf.range(tf.gather(edges, index), tf.gather(edges, index + 1))
            own_lengths = tf.gather(lengths, own)
            place, offset = spread(own_lengths)
            window = tf.gather(own, place)
            columns = self.columns(tokens, features, tf.gather(windows.start, window) + offset)
            rows = inputs.join(columns, window, tf.gather(windows.passage, window))
            found = read(self.lattice(rows, own_lengths))
            return index + 1, [r.write(index, x) for r, x in zip(results, found, strict=True)]

        def no_results(like: tf.Tensor) -> tf.TensorArray:
            shape = [None, *like.shape[1:]]
            array = tf.TensorArray(like.dtype, count + 1, element_shape=shape, infer_shape=False)
            return array.write(count, like)  # `concat` needs one, even for no text

        _, results = tf.while_loop(
            lambda index, _: index < count,
            run_block,
            (0, [no_results(like) for like in empty]),
            parallel_iterations=2,
        )
        return [array.concat() for array in results]

    def _a_window_a_row(self, rows: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        """The logits of a model with layers of the user's.

        Such a layer may read padding, so how much a window gets depends on its own length alone.
        """
        starts = tf.cumsum(lengths, exclusive=True)
        sizes, size_of_window = tf.unique(-(-lengths // _PADDING_STEP) * _PADDING_STEP)
        padded_rows, count = tf.pad(rows, [[1, 0], [0, 0]]), tf.shape(rows)[0]

        def run_size(index: tf.Tensor, logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            own, steps = indices(tf.equal(size_of_window, index)), tf.range(sizes[index])
            is_token = steps < tf.gather(lengths, own)[:, None]
            token = tf.where(is_token, tf.gather(starts, own)[:, None] + steps, -1)
            found = self.model(tf.gather(padded_rows, token + 1), training=False)
            return index + 1, logits + tf.math.unsorted_segment_sum(found, token, count)

        first = (0, tf.zeros([count, len(self.tagset)]))
        return tf.while_loop(lambda index, _: index < tf.size(sizes), run_size, first)[1]


def decode(lattice: Lattice) -> list[tf.Tensor]:
    """What `Pipeline.read_spans` takes."""
    tags = lattice.best_tags()
    return [tags, lattice.span_shares(tags)]


def _stitch(spans: Spans, windows: Windows) -> Spans:
    """The entities of overlapping windows, each once, on the texts' own tokens."""
    ends = tf.cumsum(windows.stop - windows.start)
    window = tf.searchsorted(ends, spans.first, side="right")
    shift = tf.gather(windows.stop - ends, window)
    first, last = spans.first + shift, spans.last + shift
    core_start = tf.gather(windows.core_start, window)
    owned = (first >= core_start) & (first < tf.gather(windows.core_stop, window))
    # An entity that reaches into the next window wins over what that window finds there.
    reached = tf.math.unsorted_segment_max(tf.where(owned, last, -1), window + 1, tf.size(ends) + 1)
    kept = indices(owned & (first > tf.gather(reached, window)))
    return Spans(*(tf.gather(x, kept) for x in (first, last, spans.label, spans.score)))


def _overruled(spans: Spans, tokens: Tokens, matcher: Matcher) -> Spans:
    """The rules' entities, and those of the network that touch no match."""
    matches, taken = matcher(tokens)
    label = tf.gather(matcher.label_of_rule, matches.rule)
    ruled = Spans(matches.first, matches.last, label, tf.ones_like(label, tf.float32))
    both = Spans(*(tf.concat(pair, 0) for pair in zip(spans, ruled, strict=True)))
    stays = tf.concat([~touches(spans.first, spans.last, taken), tf.not_equal(label, NO_ENTITY)], 0)
    kept = indices(stays)
    kept = tf.gather(kept, tf.argsort(tf.gather(both.first, kept)))
    return Spans(*(tf.gather(column, kept) for column in both))
