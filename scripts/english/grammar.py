r"""Fills the templates in `templates/`, whose labels follow from their slots.

A file holds rules. Each line under a rule's heading is an alternative, as is each part of a line
between bars:

    == city LOC/GPE       all that the rule gives is one span, under `label`/`detailed`; "-" is none
    == row sticky         a document keeps to the alternative that it drew first
    [a|b|]                a choice within an alternative
    {city}                a rule or a pool of `english.pools`; {City} and {CITY} change the case
    {person.1}            the same value wherever this document asks for person.1
    {person:last}         through a function of `_CHANGES`
    {row*2-9} {city*2-4,} several, a line each or between commas
    {1-99} {01-28}        a number; the second has leading zeros
    \n \t \s \| \[ \]     a line break, a tab, a space, and those three marks
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from english.labelled import Labelled, join

Pools = Mapping[str, Sequence[Labelled | str]]

_MARK = re.compile(r"(\\.|\{[^{}]+\}|[\[\]|])")
_SLOT = re.compile(r"(\w+)(\.\w+)?((?::\w+)*)(?:\*(\d+)-(\d+)(,?))?")
_NUMBER = re.compile(r"(\d+)-(\d+)")
_ESCAPES = {"n": "\n", "t": "\t", "s": " "}
# The nearest `fine` label, for names that are put into a document which has that label set.
_FINE = {"PERSON": "OtherPER", "ORG": "ORG", "GPE": "HumanSettlement", "FAC": "Facility"}
_CHANGES: dict[str, Callable[[Labelled], Labelled]] = {
    "lower": lambda value: value.recased(str.lower),
    "title": Labelled.titled,
    "everyword": lambda value: value.titled(small_words=True),
    "first": lambda value: value.cut(0, len(value.text.split(" ")[0])),
    "last": lambda value: value.cut(value.text.rfind(" ") + 1, len(value.text)),
    "slug": lambda value: Labelled(re.sub("[^a-z0-9]", "", value.text.lower())),
    "initial": lambda value: Labelled(value.text[0].lower()),
}


class _Slot(NamedTuple):
    text: str


class _Choice(NamedTuple):
    alternatives: list[list["str | _Slot | _Choice"]]


class Rule(NamedTuple):
    choice: _Choice
    label: str
    detailed: str
    sticky: bool


@cache
def rules() -> dict[str, Rule]:
    """Every rule of every file, by name."""
    found = {}
    for path in sorted(Path(__file__).with_name("templates").glob("*.txt")):
        text = re.sub(r"(?m)^//.*\n", "", path.read_text(encoding="utf-8"))
        for section in re.split("(?m)^== ", text)[1:]:
            heading, *lines = filter(None, section.split("\n"))
            name, *options = heading.split()
            if name in found:
                raise ValueError(f"{path}: there are two rules named {name}")
            label, detailed = next((o for o in options if "/" in o), "-/-").split("/")
            choice = _parse(iter(_MARK.split("|".join(lines))))
            found[name] = Rule(choice, label.strip("-"), detailed.strip("-"), "sticky" in options)
    return found


def plain_alternatives(name: str) -> set[str]:
    """Those of a rule's alternatives that hold no slot or choice."""
    alternatives = rules()[name].choice.alternatives
    return {parts[0] for parts in alternatives if len(parts) == 1 and isinstance(parts[0], str)}


def _parse(pieces: Iterator[str]) -> _Choice:
    choice = _Choice([[]])
    for piece in pieces:
        parts = choice.alternatives[-1]
        if piece == "]":
            break
        if piece == "|":
            choice.alternatives.append([])
        elif piece == "[":
            parts.append(_parse(pieces))
        elif piece.startswith("{"):
            parts.append(_Slot(piece[1:-1]))
        elif piece.startswith("\\"):
            parts.append(_ESCAPES.get(piece[1], piece[1]))
        elif piece:
            parts.append(piece)
    return choice


class Filler:
    """Fills the slots of one document. No name that it gives matches `barred`."""

    def __init__(self, pools: Pools, barred: re.Pattern[str], random: Random) -> None:
        self.pools, self.barred, self.random = pools, barred, random
        self._values: dict[str, Labelled] = {}
        self._drawn: dict[str, list[str | _Slot | _Choice]] = {}

    def __call__(self, slot: str) -> Labelled:
        """The value of what a template would put between braces."""
        if number := _NUMBER.fullmatch(slot):
            low, high = number.groups()
            return Labelled(str(self.random.randint(int(low), int(high))).zfill(len(low)))
        match = _SLOT.fullmatch(slot)
        if not match:
            raise ValueError(f"{{{slot}}} is no slot")
        name, key, changes, fewest, most, comma = match.groups()
        if fewest:
            count = self.random.randint(int(fewest), int(most))
            return join((self(name + changes) for _ in range(count)), ", " if comma else "\n")
        rule = name.lower()
        value = self._values.get(rule + key) if key else None
        value = value or self._draw(rule)
        if key:
            self._values[rule + key] = value
        for change in changes.split(":")[1:]:
            value = _CHANGES[change](value)
        if name.isupper():
            return value.recased(str.upper)
        return value.capitalised() if name[0].isupper() else value

    def _draw(self, name: str) -> Labelled:
        if name not in rules():
            value = self.random.choice(self.pools[name])
            return Labelled(value) if isinstance(value, str) else value
        rule = rules()[name]
        parts = self.random.choice(rule.choice.alternatives)
        value = self._fill(self._drawn.setdefault(name, parts) if rule.sticky else parts)
        if rule.label and self.barred.search(value.text):
            return self._draw(name)
        labels = rule.label, rule.detailed, _FINE.get(rule.detailed)
        return Labelled(
            value.text,
            *(
                [(0, len(value.text), label)] if label else inner
                for label, inner in zip(labels, value.label_sets, strict=True)
            ),
        )

    def _fill(self, parts: Sequence[str | _Slot | _Choice]) -> Labelled:
        return join(self._part(part) for part in parts)

    def _part(self, part: str | _Slot | _Choice) -> Labelled | str:
        if isinstance(part, _Slot):
            return self(part.text)
        if isinstance(part, _Choice):
            return self._fill(self.random.choice(part.alternatives))
        return part
