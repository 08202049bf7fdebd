"""The one exception that stands for a user's mistake rather than a bug."""


class InputError(ValueError):
    """A file, option or model folder cannot be used.

    The message is complete: it names the place (`file:line` where there is one), the cause
    and the remedy. The command line prints it without a traceback and exits with status 2.
    """


def missing_extra(feature: str, extra: str) -> InputError:
    """The error for a feature whose optional libraries are not installed."""
    return InputError(
        f"{feature} needs the '{extra}' extra. In a checkout of gru-tagger, run: "
        f'pip install ".[{extra}]"'
    )
