"""A named-entity tagger for CPUs: a bidirectional GRU in Keras.

Importing the package is quick: TensorFlow loads with the first name that needs it.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

from gru_tagger import runtime
from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.errors import InputError

if TYPE_CHECKING:
    from gru_tagger.corpus import read_corpus, read_records
    from gru_tagger.model.embedding import TokenEmbedding
    from gru_tagger.model.encoder import RecurrentEncoder
    from gru_tagger.model.inputs import token_input
    from gru_tagger.model.network import TaggerModel
    from gru_tagger.model.scorer import TagScorer
    from gru_tagger.tagger.core import Tagger, build_embedding, load
    from gru_tagger.training.callbacks import EntityF1
    from gru_tagger.training.optimizer import default_optimizer
    from gru_tagger.training.recipe import default_schedule
    from gru_tagger.training.run import train

__version__ = "0.2.0"
__all__ = [
    "Corpus",
    "Document",
    "Entity",
    "EntityF1",
    "InputError",
    "RecurrentEncoder",
    "TagScorer",
    "Tagger",
    "TaggerModel",
    "TokenEmbedding",
    "build_embedding",
    "default_optimizer",
    "default_schedule",
    "load",
    "read_corpus",
    "read_records",
    "token_input",
    "train",
]

_MODULE_OF = {
    "EntityF1": "training.callbacks",
    "RecurrentEncoder": "model.encoder",
    "TagScorer": "model.scorer",
    "Tagger": "tagger.core",
    "TaggerModel": "model.network",
    "TokenEmbedding": "model.embedding",
    "build_embedding": "tagger.core",
    "default_optimizer": "training.optimizer",
    "default_schedule": "training.recipe",
    "load": "tagger.core",
    "read_corpus": "corpus",
    "read_records": "corpus",
    "token_input": "model.inputs",
    "train": "training.run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _MODULE_OF[name] != "corpus":
        runtime.start_tensorflow()
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _register_layers(keras: Any) -> None:
    """Lets `keras.models.load_model` open a model, whichever of the two was imported first."""
    if f"{__name__}.model" not in sys.modules and keras.backend.backend() == "tensorflow":
        import_module(f"{__name__}.model")


wrapt.register_post_import_hook(_register_layers, "keras")
