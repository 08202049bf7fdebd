"""Reading the gold and a system's output so that neither is mistaken for the other."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gru_tagger.corpus import read_corpus, read_predictions
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.reading import read_files
from gru_tagger.documents import Corpus
from gru_tagger.errors import InputError

_LAYOUT_OPTIONS = frozenset({"format", "token_column", "tag_column", "text_field"})
_ENTITIES_TO_TELL_A_SCHEME = 20


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The path, or a copy if it is a pipe: finding out a file's layout can take several reads."""
    is_stdin = str(path) == "-"
    if not (is_stdin or path.is_fifo()):
        yield path
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "stdin" if is_stdin else path.name)
        pipe = nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb")
        with pipe as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


def read_gold(paths: Sequence[Path], reading: dict[str, Any]) -> tuple[Corpus, Corpus | None]:
    """The gold, and the predictions beside it if every file has conlleval's two tag columns."""
    try:
        return read_corpus(paths, **reading), None
    except InputError:
        pairs = [pair for path in paths if (pair := read_predictions(path, **reading))]
        if len(pairs) < len(paths):
            raise
    gold, predicted = zip(*pairs, strict=True)
    return _joined(gold), _joined(predicted)


def _joined(corpora: Sequence[Corpus]) -> Corpus:
    documents = tuple(document for corpus in corpora for document in corpus)
    notes = tuple(note for corpus in corpora for note in corpus.notes)
    return Corpus(documents, corpora[0].token_classes, notes)


def read_output(
    path: Path, gold_paths: Sequence[Path], reading: dict[str, Any], column: str | None
) -> Corpus:
    """A file of predictions, read with the gold's options where they fit it."""
    with rereadable(path) as file:
        output = _read_output(file, reading, column)
        if not reading.get("strict") or "scheme" in reading:
            return output
        # A few spans that start with I- are slips in the gold's scheme, not proof of another.
        if sum(len(document.entities) for document in output) < _ENTITIES_TO_TELL_A_SCHEME:
            scheme = _scheme(gold_paths, reading)
            if scheme in ("IOB2", "BIOES", "BILOU") and _scheme([file], reading).startswith("IO"):
                return _read_output(file, reading | {"scheme": scheme}, column)
        return output


def _read_output(path: Path, reading: dict[str, Any], column: str | None) -> Corpus:
    general = {name: value for name, value in reading.items() if name not in _LAYOUT_OPTIONS}
    if column is None and "tag_column" in reading and _has_two_tag_columns(path, general):
        raise InputError(
            f"{path}: several columns hold tags, and --tag-column may point at a copy of the "
            "gold. Name the predicted one with --predictions-column."
        )
    chosen = {} if column is None else {"tag_column": column}
    notes: tuple[str, ...] = ()
    if reading | chosen != general | chosen:
        with suppress(InputError):
            return read_corpus(path, **reading | chosen)
        notes = (f"{path}: read without the gold's format and columns, which do not fit it.",)
    first, second = read_gold([path], general | chosen)
    if second is None:
        return replace(first, notes=notes + first.notes)
    return replace(second, notes=notes + first.notes + second.notes)


def _has_two_tag_columns(path: Path, reading: dict[str, Any]) -> bool:
    with suppress(InputError):
        return read_predictions(path, **reading) is not None
    return False


def _scheme(paths: Sequence[Path], reading: dict[str, Any]) -> str:
    with suppress(InputError):
        return read_files([*paths], ReadingOptions(**reading), Notes())[0].scheme
    return "unknown"
