"""The network's shape."""

from dataclasses import dataclass

from gru_tagger.errors import InputError

CELLS = ("gru", "lstm")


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
            As in `RecurrentEncoder`.
    """

    units: int = 112
    layers: int = 2
    width: int = 128
    memory: bool = True
    dropout: float = 0.35
    cell: str = "gru"
    bidirectional: bool = True
    reset_after: bool = True
    learned_initial_state: bool = False
    remember_bias: float = 1.0

    def __post_init__(self) -> None:
        for name in ("units", "layers", "width"):
            value = getattr(self, name)
            if value < 1:
                raise InputError(f"{name} must be at least 1, not {value}")
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be at least 0 and below 1, not {self.dropout}")
        if self.cell not in CELLS:
            raise InputError(f"cell must be one of {', '.join(CELLS)}, not {self.cell!r}")
