"""The numbered folders that exports go to."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from gru_tagger.errors import InputError

SAVED_MODEL_FILE = "saved_model.pb"
TFLITE_FILE = "model.tflite"
_FORMAT_NAMES = {SAVED_MODEL_FILE: "SavedModel", TFLITE_FILE: "TFLite"}


def add_version(folder: Path, model_file: str, write: Callable[[Path], None]) -> Path:
    """Has `write` fill a draft that servers ignore, then renames it to the next version."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; give a folder to export to")
    for file, name in _FORMAT_NAMES.items():
        if (folder / file).exists():
            raise InputError(f"{folder}: is itself a {name} export; give the folder above it")
        # A server that watches the folder would try to load a version of the other format.
        if file != model_file and any((path / file).exists() for path in _versions(folder)):
            raise InputError(f"{folder}: holds {name} exports; give each format its own folder")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=folder) as workspace:
        draft = Path(workspace, "draft")
        draft.mkdir()
        write(draft)
        while True:
            latest = max((int(path.name) for path in _versions(folder)), default=0)
            version = folder / str(latest + 1)
            try:
                return draft.rename(version)
            except OSError:
                if not version.exists():  # otherwise another export has just taken the number
                    raise


def _versions(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.name.isascii() and path.name.isdecimal()]
