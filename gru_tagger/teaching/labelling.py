"""Labelling many texts with a teacher, into a file that a killed run can add to."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from gru_tagger.corpus import format_document
from gru_tagger.corpus.writing import renamed
from gru_tagger.documents import Document, Entity
from gru_tagger.errors import InputError

_CHUNK_TEXTS, _CHUNK_CHARACTERS = 256, 30_000


def label_texts(
    texts: Iterable[str],
    label: Callable[[Sequence[str]], list[Document]],
    teacher: str,
    out: Path,
    fields: Iterable[Mapping[str, Any]] = (),
) -> Iterator[int]:
    """Appends a span record to `out` for each text that it lacks; yields how many it holds.

    Args:
        fields: Each text's other fields, which pass through.
    """
    texts = iter(texts)
    done = _skip_labelled(texts, teacher, out)
    passed = islice(chain(fields, repeat({})), done, None)
    yield done
    for chunk in text_chunks(texts):
        records = []
        for document in label(chunk):
            own = {"teacher": teacher} | renamed(next(passed), ["teacher"])
            records.append(format_document(document, "jsonl", fields=own))
        with out.open("ab") as file:
            file.write("".join(records).encode())
        done += len(chunk)
        yield done


def text_chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Enough texts to sort into batches with little padding, and few enough to save often."""
    chunk, size = [], 0
    for text in texts:
        chunk.append(text)
        size += len(text)
        if size >= _CHUNK_CHARACTERS or len(chunk) == _CHUNK_TEXTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def read_labelled(path: Path) -> Iterator[Document]:
    """The documents that `label_texts` wrote, exactly, where `read_corpus` would tidy them."""
    with path.open("rb") as file:
        for record in map(json.loads, file):
            yield Document(record["text"], tuple(Entity(**e) for e in record["entities"]))


def _skip_labelled(texts: Iterator[str], teacher: str, out: Path) -> int:
    """Takes from `texts` those that `out` holds, and drops a record that was half written."""
    out.parent.mkdir(parents=True, exist_ok=True)
    done = 0
    with out.open("a+b") as file:
        file.seek(0)
        for line in file:
            if not line.endswith(b"\n") and line.startswith(b'{"teacher"'[: len(line)]):
                file.truncate(file.tell() - len(line))
                break
            try:
                record = json.loads(line, parse_int=str)
                is_next = record["teacher"] == teacher and record["text"] == next(texts, None)
            except (ValueError, KeyError, TypeError):
                is_next = False
            done += 1
            if not is_next:
                raise InputError(
                    f"{out}:{done}: not this teacher's record of text {done}, "
                    "so the file cannot be continued. Write to another file."
                )
    return done
