"""The folder that a run writes to. Checking it needs no TensorFlow."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gru_tagger.errors import InputError
from gru_tagger.model_folder import META_FILE, NETWORK_FILE
from gru_tagger.workspace import Workspace


@contextmanager
def claimed(out: Path, resume: bool, overwrite: bool) -> Iterator[Workspace]:
    """Keeps other runs out of the folder while this one works in it."""
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    handle = os.open(out, os.O_RDONLY)
    try:
        _lock(handle, out)
        try:
            _check_contents(out, resume, overwrite)
            yield Workspace(out)
        finally:
            with suppress(OSError):  # a run that wrote nothing leaves nothing
                for folder in made:
                    folder.rmdir()
    finally:
        os.close(handle)


def _lock(handle: int, out: Path) -> None:
    """The system drops the lock when the process ends, however it does."""
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise InputError(
            f"{out}: another run is training into this folder. Choose another --out."
        ) from error
    except OSError:
        pass  # some network file systems cannot lock a folder


def _check_contents(out: Path, resume: bool, overwrite: bool) -> None:
    stopped = Workspace(out).holds_a_run
    if overwrite or (resume and stopped):
        return
    if stopped:
        raise InputError(
            f"{out}: holds a run that was stopped. Go on with --resume, "
            "or start anew with --overwrite."
        )
    if (out / NETWORK_FILE).exists() or (out / META_FILE).exists():
        raise InputError(
            f"{out}: holds a finished model. Choose another --out, or add --overwrite."
        )
