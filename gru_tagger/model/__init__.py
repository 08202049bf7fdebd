"""The Keras layers and the network. Importing this registers them for loading."""

from gru_tagger.model import format_1, network

__all__ = ["format_1", "network"]
