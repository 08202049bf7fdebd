"""The Keras layers and the network. Importing this registers them for loading."""

from gru_tagger.model import network

__all__ = ["network"]
