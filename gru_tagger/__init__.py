"""A named-entity tagger for CPUs: a bidirectional GRU in Keras."""

from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.errors import InputError

__all__ = ["Corpus", "Document", "Entity", "InputError"]
