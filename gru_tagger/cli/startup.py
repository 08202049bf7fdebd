"""Loading TensorFlow, for the commands that need it."""

import gc
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gru_tagger.model_folder import ModelName, StoredModel
from gru_tagger.rules.reading import read_rules
from gru_tagger.runtime import start_tensorflow

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger


def import_tensorflow() -> None:
    """A command owns its process, so it may choose the backend and spare the collector work."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    start_tensorflow()
    gc.freeze()


def load_tagger(name: ModelName, rule_files: Sequence[str] = ()) -> "Tagger":
    """`gru_tagger.load`, refusing a bad folder or rules file before the long import."""
    stored, rules = StoredModel.read(name), read_rules(rule_files)
    import_tensorflow()
    from gru_tagger.tagger.core import load_stored

    return load_stored(stored, rules)
