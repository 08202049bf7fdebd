"""The network's shape, and the size of the windows that it reads."""

from dataclasses import dataclass
from numbers import Integral

from gru_tagger.errors import InputError

CELLS = ("gru", "lstm")
_PASSAGE_TOKENS = 1024


@dataclass(frozen=True)
class Settings:
    """What `Tagger.build` accepts as keywords, and `meta.json` records.

    Attributes:
        units: The recurrent state's size in each direction.
        layers: How many recurrent layers are stacked.
        width: The size of a token's vector on its way into each recurrent layer.
        memory: Let the second layer see a word's other occurrences in the document.
            It needs two bidirectional layers, and is left out of other networks.
        dropout: The share of features dropped between layers in training.
        cell, bidirectional, reset_after, learned_initial_state, remember_bias:
            As in `RecurrentEncoder`. The default cell runs as one fused operation.
        filters: How many filters read a word's bytes.
        word_units: The size of a hidden layer that each distinct word passes; 0 for none.
        memory_size: How many numbers document memory keeps of a word.
        skip: Let the tag layer see each token's embedding too.
    """

    units: int = 112
    layers: int = 2
    width: int = 128
    memory: bool = True
    dropout: float = 0.35
    cell: str = "gru"
    bidirectional: bool = True
    reset_after: bool = False
    learned_initial_state: bool = False
    remember_bias: float = 1.0
    filters: int = 96
    word_units: int = 0
    memory_size: int = 48
    skip: bool = False

    def __post_init__(self) -> None:
        least = {"units": 1, "layers": 1, "width": 1, "filters": 1, "memory_size": 2}
        for name, lowest in (least | {"word_units": 0}).items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or value < lowest:
                raise InputError(f"{name} must be a whole number from {lowest}, not {value!r}")
        for name, value in vars(self).items():
            if hasattr(value, "item"):  # a NumPy number, which a saved model's JSON cannot hold
                object.__setattr__(self, name, value.item())
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be at least 0 and below 1, not {self.dropout}")
        if self.cell not in CELLS:
            raise InputError(f"cell must be one of {', '.join(CELLS)}, not {self.cell!r}")


@dataclass(frozen=True)
class Windowing:
    """How a model cuts a document into windows, the stretches that its state runs through.

    Attributes:
        stride: There is one cut in each stretch of this many tokens.
        overlap: Tokens that a window reads past a cut. No shorter entity is ever split.
        across_sentences: Overlap at a sentence's end too, since entities run on there.
    """

    stride: int = 64
    overlap: int = 10
    across_sentences: bool = False

    def __post_init__(self) -> None:
        if not 0 <= 2 * self.overlap <= self.stride or not 4 <= self.stride <= _PASSAGE_TOKENS:
            raise InputError(f"no document can be cut by {self}")

    @property
    def reach(self) -> int:
        """How far a cut may move to a safer place. Cuts stay further apart than the overlap."""
        return (self.stride - self.overlap) // 2 - 1

    @property
    def uncut_tokens(self) -> int:
        """A document up to this long is one window."""
        return self.stride * 3 // 2 - 1

    @property
    def windows_per_passage(self) -> int:
        """A passage is the reach of document memory."""
        return _PASSAGE_TOKENS // self.stride
