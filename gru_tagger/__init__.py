"""A named-entity tagger for CPUs: a bidirectional GRU in Keras.

Importing the package is quick: TensorFlow loads with the first name that needs it.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.errors import InputError

if TYPE_CHECKING:
    from gru_tagger.corpus import read_corpus, read_records
    from gru_tagger.model.encoder import RecurrentEncoder
    from gru_tagger.tagger.core import Tagger, load
    from gru_tagger.training.callbacks import EntityF1

__all__ = [
    "Corpus",
    "Document",
    "Entity",
    "EntityF1",
    "InputError",
    "RecurrentEncoder",
    "Tagger",
    "load",
    "read_corpus",
    "read_records",
]

_MODULE_OF = {
    "EntityF1": "training.callbacks",
    "RecurrentEncoder": "model.encoder",
    "Tagger": "tagger.core",
    "load": "tagger.core",
    "read_corpus": "corpus",
    "read_records": "corpus",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def _register_layers(_keras: object) -> None:
    """Lets `keras.models.load_model` open a model, whichever of the two was imported first."""
    if f"{__name__}.model" not in sys.modules:
        import_module(f"{__name__}.model")


wrapt.register_post_import_hook(_register_layers, "keras")
