"""Running a function over a stream of texts, in chunks, on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from gru_tagger.documents import MAX_CHARACTERS
from gru_tagger.errors import InputError

CHUNK_CHARACTERS = 72_000  # about one block
_MAX_WORKERS = 16  # each holds a block in memory, and Python cannot feed many more

Result = TypeVar("Result")


def in_chunks(run: Callable[[list[str]], list[Result]], texts: Iterable[str]) -> Iterator[Result]:
    """What `run` gives for each chunk, in order, reading only a few chunks ahead."""
    chunks = chunks_of(texts)
    head = list(islice(chunks, 2))
    workers = min(usable_cores(), _MAX_WORKERS) if len(head) > 1 else 1
    if workers == 1:
        for chunk in chain(head, chunks):
            yield from run(chunk)
        return
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[list[Result]]] = deque()
        for chunk in chain(head, chunks):
            pending.append(pool.submit(run, chunk))
            if len(pending) > workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def chunks_of(texts: Iterable[str]) -> Iterator[list[str]]:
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
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
