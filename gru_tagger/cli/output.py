"""Where a command writes its results."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gru_tagger.corpus.companions import companions_of
from gru_tagger.corpus.options import PathName
from gru_tagger.corpus.sources import is_standard_output
from gru_tagger.errors import InputError
from gru_tagger.model_folder import META_FILE, NETWORK_FILE, PART_FILE, RULES_FILE
from gru_tagger.staging import staged
from gru_tagger.terminal import printable

_SETTINGS: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
_NETWORK_SUFFIXES = (".keras", ".h5", ".pb", ".tflite")


@contextmanager
def open_output(path: PathName | None, inputs: Iterable[PathName | None] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream to standard output, or to a file that appears only if all goes well.

    Args:
        path: The file; None or "-" for standard output.
        inputs: Files and folders that the command reads. No file among them is ever replaced.
    """
    given = [name for name in inputs if name]
    if path is None or str(path) in ("-", "/dev/stdout"):
        with _standard_output(given) as stream:
            yield stream
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target}: is a folder. Give the name of a file to write.")
    if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
        with target.open("w", **_SETTINGS) as stream:
            yield stream
        return
    if target.exists():
        check_is_free(target, given)
    with staged(target) as new, new.open("w", **_SETTINGS) as stream:
        if target.exists():
            new.chmod(target.stat().st_mode)
        yield stream


def print_findings(findings: dict[str, Any], lines: Iterable[str], as_json: bool) -> None:
    """As one JSON object, or as the lines that describe it, in which users' text stays text."""
    with open_output(None) as stream:
        if as_json:
            print(json.dumps(findings, indent=2), file=stream)
        else:
            for line in lines:
                print(printable(line).replace("\n", "\\n"), file=stream)


def write_results(pieces: Iterable[str], stream: TextIO) -> None:
    """A terminal gets escapes for whatever it would obey, and a file the text as it is."""
    stream.writelines(map(printable, pieces) if stream.isatty() else pieces)


def check_is_free(target: Path, inputs: Iterable[PathName]) -> None:
    """Refuses to write over part of a model, or to a file that the command reads."""
    real = target.resolve()
    is_own = real.name in (META_FILE, RULES_FILE, PART_FILE) and any(
        real.with_name(name).exists() for name in (NETWORK_FILE, PART_FILE)
    )
    if real.exists() and (is_own or real.suffix in _NETWORK_SUFFIXES):
        raise InputError(f"{target}: is part of a model, which would be lost. Write elsewhere.")
    if any(_is_read_with(target, Path(given)) for given in inputs):
        raise InputError(f"{target}: is also an input, which would be lost. Write to another file.")


@contextmanager
def _standard_output(inputs: Iterable[PathName]) -> Iterator[TextIO]:
    for given in inputs:
        if is_standard_output(_path_of(given)):
            raise InputError(f"{given}: is also the output. Write to another file.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**_SETTINGS)
    try:
        yield sys.stdout
    finally:
        try:
            sys.stdout.flush()
        except OSError:  # Python would try again at exit, and report it a second time
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _path_of(given: PathName) -> Path:
    return Path("/dev/stdin" if str(given) == "-" else given)


def _is_read_with(target: Path, given: Path) -> bool:
    given = _path_of(given)
    if given.is_dir():
        return target.resolve().is_relative_to(given.resolve())
    if not target.exists():
        return False
    return any(path.exists() and target.samefile(path) for path in [given, *companions_of(given)])
