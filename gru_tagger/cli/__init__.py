"""The `gru-tagger` command. Each subcommand is a module here that defines `command`."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from gru_tagger.errors import InputError
from gru_tagger.terminal import printable

_COMMANDS = (
    "tag",
    "train",
    "evaluate",
    "export",
    "inspect",
    "convert",
    "label",
    "suggest",
    "audit",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _BadInput(click.ClickException):
    exit_code = 2


class _Terminated(BaseException):
    """A signal asked the process to end."""


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for, and reports bad input without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            with _cleaning_up_on(signal.SIGTERM, signal.SIGHUP):
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except Exception as error:
            if cause := _lack_of_room(error):
                raise _BadInput(f"Cannot write the results: {cause}.") from error
            if isinstance(error, InputError | OSError):
                raise _BadInput(printable(str(error))) from error
            raise


@contextmanager
def _cleaning_up_on(*signals: signal.Signals) -> Iterator[None]:
    """Lets these signals unwind the stack, which removes drafts, before they end the process."""

    def unwind(number: int, _frame: object) -> None:
        if not isinstance(sys.exception(), _Terminated):  # a second one must not cut that short
            raise _Terminated(number)

    is_main = threading.current_thread() is threading.main_thread()
    unclaimed = [n for n in signals if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in unclaimed:
        signal.signal(number, unwind)
    received = None
    try:
        yield
    except _Terminated as terminated:
        (received,) = terminated.args
    finally:
        for number in unclaimed:
            signal.signal(number, signal.SIG_DFL)
    if received:
        signal.raise_signal(received)
        sys.exit(128 + received)  # a container's first process outlives the signal


def _lack_of_room(error: BaseException | None) -> str | None:
    """The system's words for a full disk, which TensorFlow and HDF5 wrap in errors of their own."""
    while error is not None and not isinstance(error, InputError):
        for cause in map(os.strerror, _NO_ROOM):
            if cause in str(error):
                return cause
        error = error.__context__
    return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gru-tagger")
def main() -> None:
    """Find named entities in text, fast, on a CPU."""
