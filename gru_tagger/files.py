"""Writing files and folders so that they appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yields a path to write a file or folder at, which replaces `target` on success only."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as workspace:
        new, old = Path(workspace, f"new{target.suffix}"), Path(workspace, "old")
        yield new
        try:
            if new.is_dir() and target.is_dir():
                target.rename(old)  # a rename cannot replace a folder that holds files
            new.replace(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
