"""Calling the pipeline from Python: choosing how to run it, and building the results."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, pairwise, repeat
from threading import Lock, Thread, main_thread

import numpy as np
import tensorflow as tf

from gru_tagger.documents import Entity
from gru_tagger.tagger.chunks import CHUNK_CHARACTERS, in_chunks, usable_cores
from gru_tagger.tagger.graphs import on_one_thread, trace
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.tagger.short_texts import SIZES, Run, ShortTexts, is_short
from gru_tagger.text.tokenizer import code_points, encode

_CALLS_BEFORE_COMPILING = 20

Results = list[list[Entity]]


class Predictor:
    """Safe to share between threads. It reads the network's weights as they are at each call.

    One graph serves every call from the first. A quicker one for single short texts takes seconds
    to compile, so that is done in the background once such calls keep coming, or by `warm_up`.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._labels = pipeline, np.array(pipeline.labels, object)
        self._threaded = trace(partial(_find_entities, pipeline))
        self._on_one_thread = trace(partial(on_one_thread, self._threaded))
        self._short: Run | None = None
        self._short_calls, self._compiling = count(1), Lock()

    def warm_up(self) -> None:
        for run in (self._on_one_thread, self._threaded):
            self._tag(run, ["Ada"])
        self._compile_short()

    def stream(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """Each text's entities, reading only a few chunks ahead."""
        return in_chunks(self._tag_chunk, texts)

    def _tag_chunk(self, texts: list[str]) -> Results:
        if len(texts) == 1 and is_short(texts[0]):
            if self._short is not None:
                return self._tag(self._short, texts)
            if next(self._short_calls) == _CALLS_BEFORE_COMPILING:
                Thread(target=self._compile_short, name="gru_tagger compiler").start()
        # Chunks run side by side, but only TensorFlow can share one long text between cores.
        is_long = len(texts[-1]) > 4 * CHUNK_CHARACTERS and usable_cores() > 1
        return self._tag(self._threaded if is_long else self._on_one_thread, texts)

    def _compile_short(self) -> None:
        pipeline = self._pipeline
        is_one_window = SIZES[-1] <= pipeline.embedding.windowing.uncut_tokens
        with self._compiling:
            if self._short is not None or not (pipeline.long_rows and is_one_window):
                return
            short = ShortTexts(pipeline, self._on_one_thread)
            for size in SIZES:
                if not main_thread().is_alive():  # the program is waiting to end
                    return
                self._tag(short, ["a " * size])
            self._short = short

    def _tag(self, run: Run, texts: list[str]) -> Results:
        (row, start, end, label), scores = map(np.asarray, run(encode(texts)))
        starts, ends = start.tolist(), end.tolist()
        names = [texts[i][a:b] for i, a, b in zip(row.tolist(), starts, ends, strict=True)]
        fields = zip(starts, ends, self._labels[label], names, scores.tolist(), strict=True)
        entities = list(map(tuple.__new__, repeat(Entity), fields))  # twice as fast as `Entity()`
        edges = np.searchsorted(row, np.arange(len(texts) + 1)).tolist()
        return [entities[first:stop] for first, stop in pairwise(edges)]


def _find_entities(pipeline: Pipeline, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    tokens = pipeline.tokenize(texts)
    spans = pipeline.find_spans(tokens)
    start, end = tokens.offsets(spans.first, spans.last, code_points)
    return tf.stack([tf.gather(tokens.document, spans.first), start, end, spans.label]), spans.score
