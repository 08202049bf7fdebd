"""The `gru-tagger` command. Each subcommand is a module here that defines `command`."""

from importlib import import_module

import click

from gru_tagger.errors import InputError
from gru_tagger.terminal import printable

_COMMANDS = ("tag", "train", "evaluate", "export", "inspect", "convert", "label")


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for, and reports bad input without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (InputError, OSError) as error:
            raise _BadInput(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gru-tagger")
def main() -> None:
    """Find named entities in text, fast, on a CPU."""
