"""Records in batches, so that the work around each text is done once for many."""

import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, starmap
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from msgspec.structs import astuple

from gru_tagger.corpus import TextRecord
from gru_tagger.errors import InputError

_BATCH_CHARACTERS = 32_000
_RECORD_CHARACTERS = 20  # what a record counts for besides its text, so that empty ones add up
_READ_AHEAD_BATCHES = 16
_REFILL_SECONDS = 0.02
_GIVE_ROOM, _END = object(), object()

# An empty batch says that the input has paused, and that all answers so far are due.
Batch = list[TextRecord]
# None is a pause.
Arrivals = Iterable[TextRecord | InputError | None]


def batches(arrivals: Arrivals, goes_on_after: Callable[[InputError], bool]) -> Iterator[Batch]:
    """The good records, up to an error that ends the run."""
    batch: Batch = []
    size = 0
    for arrival in arrivals:
        if type(arrival) is TextRecord:
            batch.append(arrival)
            size += len(arrival.text) + _RECORD_CHARACTERS
            if size < _BATCH_CHARACTERS:
                continue
        elif isinstance(arrival, InputError):
            if goes_on_after(arrival):
                continue
            break
        if batch:
            yield batch
            batch, size = [], 0
        if arrival is None:
            yield []
    if batch:
        yield batch


def peek(pending: Iterator[Batch]) -> tuple[Batch, Iterator[Batch]]:
    """The first batch of records, and all of them again."""
    first = next(filter(None, pending), [])
    return first, chain([first], pending)


def may_pause(files: Iterable[str]) -> bool:
    """Whether any input is a pipe or a terminal, whose writer may wait for an answer."""
    return any(f == "-" or Path(f).is_fifo() or Path(f).is_char_device() for f in files)


class ReadAhead:
    """Reads on a thread, and yields None whenever it has yielded all that has arrived.

    A writer that keeps ahead of the tagger never causes a pause.
    """

    def __init__(self, records: Iterable[TextRecord | InputError]) -> None:
        self._queue: SimpleQueue[Any] = SimpleQueue()
        self._room = threading.Semaphore(_READ_AHEAD_BATCHES)
        self._failure: Exception | None = None
        threading.Thread(target=self._read, args=[records], daemon=True).start()

    def __iter__(self) -> Iterator[TextRecord | InputError | None]:
        queue, patient_until = self._queue, 0.0
        item = queue.get()
        while item is not _END:
            if item is _GIVE_ROOM:
                self._room.release()
                # In bulk, an empty queue may only mean that the reading thread has yet to run.
                patient_until = time.monotonic() + _REFILL_SECONDS
            else:
                yield item
            try:
                wait = max(0, patient_until - time.monotonic()) if queue.empty() else None
                item = queue.get(timeout=wait)
            except Empty:
                yield None
                item = queue.get()
        if self._failure:
            raise self._failure

    def _read(self, records: Iterable[TextRecord | InputError]) -> None:
        size = 0
        try:
            for record in records:
                self._queue.put(record)
                size += _RECORD_CHARACTERS + (len(record.text) if type(record) is TextRecord else 0)
                while size >= _BATCH_CHARACTERS:  # a lock for every record would be slow
                    self._queue.put(_GIVE_ROOM)
                    self._room.acquire()
                    size -= _BATCH_CHARACTERS
        except Exception as error:
            self._failure = error
        self._queue.put(_END)


def with_field_names(
    batches: Iterable[Batch], fields_of: Callable[[TextRecord], Iterable[str]], store: IO[bytes]
) -> tuple[list[str], Iterator[Batch]]:
    """The name of every field of any record, and the batches again out of a temporary file."""
    names: dict[str, None] = {}
    count = 0
    for batch in filter(None, batches):
        names |= {name: None for record in batch for name in fields_of(record)}
        pickle.dump(list(map(astuple, batch)), store)
        count += 1
    store.seek(0)
    return list(names), (list(starmap(TextRecord, pickle.load(store))) for _ in range(count))
