"""The options of a training run, checked without TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gru_tagger.documents import Document
from gru_tagger.errors import InputError
from gru_tagger.model_folder import StoredModel
from gru_tagger.settings import Settings

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger
    from gru_tagger.vectors import Vectors


@dataclass(frozen=True)
class Options:
    """As `gru_tagger.train` describes them."""

    init: "Tagger | str | Path | None" = None
    add_labels: bool = False
    model_labelled: Sequence[Document] = ()
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    vectors: "Vectors | str | Path | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    teacher: str | Path | None = None
    unlabelled: Sequence[str] = ()
    stored_init: StoredModel | None = None  # `init`, if its files have been read already

    def __post_init__(self) -> None:
        if unknown := set(self.settings) - {each.name for each in fields(Settings)}:
            raise TypeError(f"train has no option {', '.join(sorted(unknown))}")
        Settings(**self.settings)
        epochs, rate, seed = self.epochs, self.learning_rate, self.seed
        if epochs is not None and not (isinstance(epochs, Integral) and epochs > 0):
            raise InputError(f"epochs must be a whole number from 1, not {epochs!r}")
        if rate is not None and not (isinstance(rate, Real) and 0 < rate <= 1):
            raise InputError(f"learning_rate must be above 0 and at most 1, not {rate!r}")
        if not (isinstance(seed, Integral) and 0 <= seed < 2**31):
            raise InputError(f"the seed must be a whole number from 0, not {seed!r}")
        if self.init is not None and not self._says_none and (self.settings or self.vectors):
            raise InputError(
                "--vectors and the network's shape are fixed by --init; give only one."
            )
        if self.teacher is not None and not self.unlabelled:
            raise InputError("--teacher needs plain text to label. Give it with --unlabelled.")
        if self.unlabelled and self.teacher is None:
            raise InputError(
                "--unlabelled needs a --teacher to label it, such as FacebookAI/xlm-roberta-base."
            )
        if self.starts_fresh and self.add_labels:
            raise InputError(
                "--add-labels needs a model to add them to, but this run starts fresh."
            )

    def with_init_read(self) -> "Options":
        """Reads the starting model's files now, so that a bad folder is refused before any wait."""
        if self.starts_fresh or self.stored_init or not isinstance(self.init, str | Path | None):
            return self
        return replace(self, stored_init=StoredModel.read(self.init))

    @property
    def starts_fresh(self) -> bool:
        """Whether it starts from random weights."""
        return self._says_none or bool(self.settings or self.vectors)

    @property
    def _says_none(self) -> bool:
        return isinstance(self.init, str) and self.init.lower() == "none"
