"""Telling the user what a reader changed, inferred or could not use."""

from collections import Counter

from gru_tagger.documents import place_of
from gru_tagger.errors import InputError

_FAULTS_SHOWN = 5


class BadRecord(InputError):
    """One record cannot be used, though others may. The message is the cause, without a place."""


class Notes:
    """Counts each kind of event and remembers where it first happened. Gathers bad records."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._places: dict[str, str] = {}
        self._faults: list[tuple[str, int, str]] = []
        self._bad_records = 0

    def add(self, place: str, event: str, count: int = 1) -> None:
        self._counts[event] += count
        self._places.setdefault(event, place)

    def refuse(self, path: str, *faults: tuple[int, str]) -> None:
        """Counts one bad record, given the line and cause of each of its faults."""
        self._faults += [(path, line, cause) for line, cause in faults]
        self._bad_records += 1

    def settle(self, skip_bad: bool, others_are_good: bool) -> None:
        """Raises one error for all the bad records, or notes that they were left out."""
        faults, count = sorted(self._faults, key=lambda fault: fault[:2]), self._bad_records
        self._faults, self._bad_records = [], 0
        if not faults:
            return
        if skip_bad and others_are_good:
            path, line, cause = faults[0]
            records = "1 bad record:" if count == 1 else f"{count:,} bad records. The first:"
            self.add(place_of(path, line), f"left out {records} {cause.removesuffix('.')}")
            return
        alike = not others_are_good and len({cause for _, _, cause in faults}) == 1
        shown = faults[: 1 if alike else _FAULTS_SHOWN]
        lines = [f"{place_of(path, line)}: {cause}" for path, line, cause in shown]
        if len(faults) > 1:
            records = "1 record" if count == 1 else f"{count:,} records"
            lines.append(f"In all: {len(faults):,} faults in {records}.")
        if others_are_good:
            lines[-1] += f" --skip-bad leaves {'the record' if count == 1 else 'them'} out."
        raise InputError("\n".join(lines))

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            f"{self._places[event]}: {event}" + (f" ({count:,} in all)." if count > 1 else ".")
            for event, count in self._counts.items()
        )


def quote(value: object) -> str:
    """A value from a user's file, short enough for a message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:57] + "..."
