"""Finding, checking and reading a model folder, none of which needs TensorFlow."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gru_tagger.errors import InputError

FORMAT_VERSION = 2
NETWORK_FILE = "model.keras"
META_FILE = "meta.json"
RULES_FILE = "model.rules.jsonl"
PART_FILE = "model.part"  # in place of the network, where a bundled model borrows weights
DEFAULT_MODEL = "english"
BUNDLED_MODELS = (DEFAULT_MODEL, "english_detailed")

ModelName = str | Path | None


def find_model(name: ModelName) -> Path:
    """The folder of that name, or else the bundled model of that name."""
    if name is not None and (name not in BUNDLED_MODELS or Path(name, META_FILE).exists()):
        return Path(name)
    return bundled_folder(str(name or DEFAULT_MODEL))


def bundled_folder(name: str = DEFAULT_MODEL) -> Path:
    """A model that ships with the package."""
    if find_spec("gru_tagger.saved_models") is None:  # run from a checkout, where it lies beside
        return Path(__file__).parent.parent / "saved_models" / name
    return Path(str(resources.files("gru_tagger.saved_models") / name))


@dataclass(frozen=True)
class StoredModel:
    """The files of a model folder, checked, to load here or to carry to another process."""

    folder: Path = field(compare=False)  # for messages
    meta_text: bytes = field(repr=False)
    network: bytes = field(repr=False)
    rules: bytes = field(default=b"", repr=False)

    @classmethod
    def read(cls, name: ModelName) -> "StoredModel":
        folder = find_model(name)
        stored = cls(folder, _read(folder, META_FILE), b"")
        stored._check_version()
        meta = stored.meta
        network = stored._completed() if "borrows" in meta else _read_archive(folder, NETWORK_FILE)
        rules = _read(folder, RULES_FILE) if meta.get("rules") else b""
        return replace(stored, network=network, rules=rules)

    @property
    def meta(self) -> dict[str, Any]:
        return json.loads(self.meta_text)

    def _check_version(self) -> None:
        path = self.folder / META_FILE
        try:
            version = self.meta["format_version"]
        except (ValueError, KeyError, TypeError) as error:
            line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                f"{path}{line}: damaged: expected a JSON object with a format_version"
            ) from error
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{path}: format version {version!r}, but this release reads "
                f"versions up to {FORMAT_VERSION}. Upgrade gru-tagger."
            )

    def _completed(self) -> bytes:
        from gru_tagger.borrowing import with_shared  # HDF5 is slow to import

        part = _read_archive(self.folder, PART_FILE)
        lender = _read_archive(bundled_folder(), NETWORK_FILE)
        try:
            return with_shared(part, lender, dict(self.meta["borrows"]))
        except (ValueError, TypeError, KeyError, OSError, RuntimeError) as error:
            raise InputError(
                f"{self.folder / PART_FILE}: cannot be completed from the bundled model: {error}. "
                "To keep a copy of a bundled model, load it and save it."
            ) from error


def _read(folder: Path, file: str) -> bytes:
    if not (folder / file).is_file():
        found = "it has no " + file if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder}: not a model folder: {found}")
    return (folder / file).read_bytes()


def _read_archive(folder: Path, file: str) -> bytes:
    content = _read(folder, file)
    # RuntimeError stands for an encrypted member, and the last two for bad offsets.
    damage = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"{member} fails its checksum")
    except damage as error:
        raise InputError(f"{folder / file}: damaged: {error}") from error
    return content
