"""Telling the user what a reader changed or inferred."""

from collections import Counter


class Notes:
    """Counts each kind of event and remembers where it first happened."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._places: dict[str, str] = {}

    def add(self, place: str, event: str, count: int = 1) -> None:
        self._counts[event] += count
        self._places.setdefault(event, place)

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            f"{self._places[event]}: {event}" + (f" ({count:,} in all)." if count > 1 else ".")
            for event, count in self._counts.items()
        )


def quote(value: object) -> str:
    """A value from a user's file, short enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:57] + "..."
