"""Calling the pipeline from Python: choosing how to run it, and building the results."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice

import tensorflow as tf

from gru_tagger.documents import Entity
from gru_tagger.errors import InputError
from gru_tagger.tagger.pipeline import SHORT_SIZES, Pipeline, Spans
from gru_tagger.text.tokenizer import Tokens, code_points, encode, tokenize
from gru_tagger.tokens import token_offsets

MAX_CHARACTERS = 50_000_000
_CHUNK_CHARACTERS = 36_000  # about one block
_MAX_WORKERS = 16  # each holds a block in memory, and Python cannot feed many more
_SHORT_CHARACTERS = 1000
_EAGER_CALLS = 3  # tracing and compiling pay only when more calls are likely to follow

Results = list[list[Entity]]
Run = Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]]


class Predictor:
    """Safe to share between threads. It reads the network's weights as they are at each call."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._lock = threading.Lock()
        self._small_calls = 0
        self._compiled = False
        self._threaded = _graph(self._run)
        self._general = _graph(lambda texts: _on_one_thread(self._threaded, texts))
        self._short = _graph(self._run_short)

    def stream(self, texts: Iterable[str]) -> Iterator[list[Entity]]:
        """Each text's entities, reading only a few chunks ahead."""
        chunks = _chunks(texts)
        head = list(islice(chunks, 2))
        if len(head) < 2:
            yield from self._tag_only_chunk(head[0]) if head else ()
            return
        workers = min(_usable_cores(), _MAX_WORKERS)
        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[Results]] = deque()
            for chunk in chain(head, chunks):
                pending.append(pool.submit(self._tag, self._graph_for(chunk), chunk))
                if len(pending) > workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()

    def _tag_only_chunk(self, texts: list[str]) -> Results:
        if sum(map(len, texts)) > _SHORT_CHARACTERS:
            return self._tag(self._graph_for(texts), texts)
        is_short = len(texts) == 1 and 0 < len(token_offsets(texts[0])) <= SHORT_SIZES[-1]
        self._small_calls += 1
        if self._small_calls <= _EAGER_CALLS and not self._general.experimental_get_tracing_count():
            return self._tag(self._run, texts)
        return self._tag(self._compiled_short() if is_short else self._general, texts)

    def _graph_for(self, chunk: list[str]) -> Run:
        """Chunks run side by side, but only TensorFlow can share one long text between cores."""
        return self._threaded if len(chunk[-1]) > 4 * _CHUNK_CHARACTERS else self._general

    def _compiled_short(self) -> Run:
        """Prepares every path at once, so that no later call stalls."""
        with self._lock:
            if not self._compiled:
                self._general(tf.constant(["a"]))
                self._threaded(tf.constant(["a"]))
                for size in SHORT_SIZES:
                    self._short(tf.constant(["a " * size]))
                self._compiled = True
        return self._short

    def _tag(self, run: Run, texts: list[str]) -> Results:
        columns, scores = run(tf.constant(encode(texts), tf.string))
        labels = list(self._pipeline.scorer.labels)
        results: Results = [[] for _ in texts]
        for row, start, end, label, score in zip(
            *columns.numpy().tolist(), scores.numpy().tolist(), strict=True
        ):
            results[row].append(Entity(start, end, labels[label], texts[row][start:end], score))
        return results

    def _run(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tokens = tokenize(texts)
        return _columns(tokens, self._pipeline.find_spans(tokens))

    def _run_short(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tokens = tokenize(texts)
        return _columns(tokens, self._pipeline.find_spans_in_short_text(tokens))


def _graph(run: Run) -> tf.types.experimental.PolymorphicFunction:
    return tf.function(run, input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)


def _on_one_thread(
    graph: tf.types.experimental.PolymorphicFunction, texts: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Calls a graph without splitting its operations between threads, which costs more than it
    gains. This op can ask for that without changing the whole process's settings."""
    function = graph.get_concrete_function()
    columns, scores = tf.raw_ops.MapDefun(
        arguments=[texts[None]],
        captured_inputs=function.captured_inputs,
        output_types=[tf.int32, tf.float32],
        output_shapes=[[4, None], [None]],
        f=function,
        max_intra_op_parallelism=1,
    )
    return columns[0], scores[0]


def _columns(tokens: Tokens, spans: Spans) -> tuple[tf.Tensor, tf.Tensor]:
    start, end = tokens.offsets(spans.first, spans.last, code_points)
    return tf.stack([tf.gather(tokens.document, spans.first), start, end, spans.label]), spans.score


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    size = 0
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {index} is of type {type(text).__name__}, not str")
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"text {index} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
                "Split it into documents; the tag command does so with --lines."
            )
        chunk.append(text)
        size += len(text) + 1
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
