"""Where a model folder is and what it says of itself. Checking one needs no TensorFlow."""

import json
import zipfile
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gru_tagger.errors import InputError

FORMAT_VERSION = 1
NETWORK_FILE = "model.keras"
META_FILE = "meta.json"


def bundled_folder() -> Path:
    """The English model that ships with the package."""
    if find_spec("gru_tagger.saved_models") is None:  # run from a checkout, where it lies beside
        return Path(__file__).parent.parent / "saved_models" / "english"
    return Path(str(resources.files("gru_tagger.saved_models") / "english"))


def read_meta(folder: Path) -> dict[str, Any]:
    """The contents of `meta.json`, once the folder is known to be a whole model of this format."""
    for name in (META_FILE, NETWORK_FILE):
        if not (folder / name).is_file():
            found = "it has no " + name if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder}: not a model folder: {found}")
    try:
        meta = json.loads((folder / META_FILE).read_bytes())
        version = meta["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{folder / META_FILE}{line}: damaged: expected a JSON object with a format_version"
        ) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{folder / META_FILE}: format version {version!r}, but this release reads "
            f"version {FORMAT_VERSION}. Upgrade gru-tagger."
        )
    try:
        with zipfile.ZipFile(folder / NETWORK_FILE) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"{member} fails its checksum")
    except (zipfile.BadZipFile, EOFError, NotImplementedError) as error:
        raise InputError(f"{folder / NETWORK_FILE}: damaged: {error}") from error
    return meta
