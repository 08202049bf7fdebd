"""A model as bytes, to carry inside a pickle or to another machine."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import gru_tagger
from gru_tagger.folder import META_FILE, NETWORK_FILE, read_meta

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger


@dataclass(frozen=True)
class PackedModel:
    """The two files of a model folder."""

    meta: bytes = field(repr=False)
    network: bytes = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> "PackedModel":
        """Checks and reads a folder, without TensorFlow."""
        read_meta(folder)
        return cls((folder / META_FILE).read_bytes(), (folder / NETWORK_FILE).read_bytes())

    @classmethod
    def of(cls, tagger: "Tagger") -> "PackedModel":
        with TemporaryDirectory() as folder:
            tagger.save(folder)
            return cls.read(Path(folder))

    def load(self) -> "Tagger":
        with TemporaryDirectory() as folder:
            Path(folder, META_FILE).write_bytes(self.meta)
            Path(folder, NETWORK_FILE).write_bytes(self.network)
            return gru_tagger.load(folder)
