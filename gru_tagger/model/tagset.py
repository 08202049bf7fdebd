"""The numbering of tags: O, then B, I, E and S for each label in turn."""

from collections.abc import Sequence
from typing import Any

from gru_tagger.schemes import OUTSIDE

BEGIN, INSIDE, END, SINGLE = range(4)  # the parts of an entity; O's part is -1


class TagSet:
    """Its arithmetic takes numbers, NumPy arrays and tensors alike."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.names = [OUTSIDE, *(f"{part}-{label}" for part in "BIES" for label in labels)]

    def __len__(self) -> int:
        return len(self.names)

    def tag(self, part: Any, label: Any) -> Any:
        return 1 + part * len(self.labels) + label

    def part(self, tag: Any) -> Any:
        return (tag - 1) // len(self.labels)

    def label(self, tag: Any) -> Any:
        """The label's index, for any tag but O."""
        return (tag - 1) % len(self.labels)

    def goes_back(self, tag: Any) -> Any:
        """Whether the token's entity began before it."""
        return (tag >= self.tag(INSIDE, 0)) & (tag < self.tag(SINGLE, 0))

    def goes_on(self, tag: Any) -> Any:
        """Whether the token's entity ends after it."""
        return (tag >= self.tag(BEGIN, 0)) & (tag < self.tag(END, 0))
