"""Where a command writes its results."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gru_tagger.corpus.options import PathName
from gru_tagger.errors import InputError
from gru_tagger.staging import staged


@contextmanager
def open_output(path: PathName | None, inputs: Iterable[PathName] = ()) -> Iterator[TextIO]:
    """A UTF-8 stream to standard output, or to a file that appears only if all goes well.

    Args:
        path: The file; None or "-" for standard output.
        inputs: Files and folders that the command reads. No file among them is ever replaced.
    """
    settings: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    if path is None or str(path) in ("-", "/dev/stdout"):
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(**settings)
        yield sys.stdout
        sys.stdout.flush()
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target}: is a folder. Give the name of a file to write.")
    if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
        with target.open("w", **settings) as stream:
            yield stream
        return
    if target.exists() and any(_is_read_with(target, Path(given)) for given in inputs):
        raise InputError(f"{target}: is also an input, which would be lost. Write to another file.")
    with staged(target) as new, new.open("w", **settings) as stream:
        if target.exists():
            new.chmod(target.stat().st_mode)
        yield stream


def _is_read_with(target: Path, given: Path) -> bool:
    if str(given) == "-":
        given = Path("/dev/stdin")
    if given.is_dir():
        return target.resolve().is_relative_to(given.resolve())
    is_brat = given.suffix in (".ann", ".txt") and given.with_suffix(".ann").exists()
    read = [given.with_suffix(".ann"), given.with_suffix(".txt")] if is_brat else [given]
    return any(path.exists() and target.samefile(path) for path in read)
