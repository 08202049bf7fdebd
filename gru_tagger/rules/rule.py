"""One rule, from the fields of a record and back."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gru_tagger.documents import place_of
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE

MAX_RULE_CHARACTERS = 2000
DOUBLE_BACKSLASHES = r"In JSON, write each backslash twice, as in \\b or \\d."
# The likeliest name first. A key serves one field only.
_FIELD_NAMES = {
    "label": ("label", "entitylabel", "entitytype", "tag", "type", "category", "class", "entity"),
    "pattern": ("pattern", "name", "phrase", "term", "text", "entity"),
    "regex": ("regex", "regexp", "isregex", "expression"),
    "ignore_case": ("ignorecase", "caseinsensitive"),
}
_UNREAD_NAMES = ("case", "casesensitive", "matchcase", "nocase")
_FLAGS = dict.fromkeys(["true", "yes", "y", "1", "x"], True)
_FLAGS |= dict.fromkeys(["false", "no", "n", "0"], False)


class Rule(NamedTuple):
    """A phrase or a regular expression, and the label of its matches: "O" for no entity."""

    label: str
    text: str
    is_regex: bool = False
    ignore_case: bool = False
    path: str = ""
    line: int = 0

    @property
    def place(self) -> str:
        return place_of(self.path, self.line)


@lru_cache(maxsize=256)
def keys_of_fields(keys: tuple[Any, ...]) -> dict[str, Any]:
    """Which of a record's keys, or a table's headings, holds each field of a rule."""
    free = {re.sub(r"[\s_-]", "", str(key).lower()): key for key in reversed(keys)}
    found = {}
    for field, names in (_FIELD_NAMES | {"unread": _UNREAD_NAMES}).items():
        if name := next((name for name in names if name in free), None):
            found[field] = free.pop(name)
    return found


def rule_of(record: Any, path: str, line: int) -> Rule:
    try:
        return Rule(*_parts(_fields(record)), path, line)
    except ValueError as error:
        raise InputError(f"{place_of(path, line)}: {error}") from error


def merged_labels(
    labels: Sequence[str], rules: Iterable[Rule]
) -> tuple[tuple[str, ...], dict[str, str]]:
    """A network's labels and then the rules' own, and the one that each rule's label means.

    A label that differs from an earlier one only in letter case is that one.
    """
    spelling = {label.casefold(): label for label in (OUTSIDE, *labels)}
    given = dict.fromkeys(rule.label for rule in rules)
    meant = {x: x if x in labels else spelling.setdefault(x.casefold(), x) for x in given}
    return (*labels, *sorted({*meant.values()} - {OUTSIDE, *labels})), meant


def as_json_lines(rules: Iterable[Rule]) -> bytes:
    def record(rule: Rule) -> dict[str, Any]:
        fields = {"label": rule.label, "regex" if rule.is_regex else "pattern": rule.text}
        return fields | ({"ignore_case": True} if rule.ignore_case else {})

    return "".join(json.dumps(record(rule), ensure_ascii=False) + "\n" for rule in rules).encode()


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, Mapping):
        raise ValueError('a rule looks like {"label": "PRODUCT", "pattern": "Dune Runner 4"}.')
    keys = keys_of_fields(tuple(record))
    if "unread" in keys:
        raise ValueError(f"{keys['unread']!r} is not read. To match in any case, set ignore_case.")
    fields = {field: record[key] for field, key in keys.items() if record[key] not in (None, "")}
    if "regex" in fields and "pattern" in fields:
        is_regex = _flag(fields["regex"])
        if is_regex is not None:  # it only says how to read the pattern
            del fields["regex"]
            fields["regex" if is_regex else "pattern"] = fields.pop("pattern")
        elif str(keys["pattern"]).lower() != "pattern":  # that is the rule's own name
            del fields["pattern"]
    return fields


def _flag(value: Any) -> bool | None:
    return _FLAGS.get(str(value).strip().lower())


def _parts(fields: dict[str, Any]) -> tuple[str, str, bool, bool]:
    label, is_regex = fields.get("label"), "regex" in fields
    if not isinstance(label, str) or not label.strip() or not label.isprintable():
        raise ValueError("the rule needs a label, such as PRODUCT, or O for no entity.")
    if label.startswith(("B-", "I-")) and label.isupper():
        raise ValueError(f"a rule marks a whole entity, so give its label as {label[2:]}.")
    if is_regex == ("pattern" in fields):
        raise ValueError("the rule needs either a pattern, which is a name, or a regex.")
    text = fields["regex" if is_regex else "pattern"]
    if (ignore_case := _flag(fields.get("ignore_case", False))) is None:
        raise ValueError(f"ignore_case must be true or false, not {fields['ignore_case']!r:.60}.")
    if isinstance(text, list) and not is_regex:
        text, is_lower = _phrase_of(text)
        ignore_case |= is_lower
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"expected a text to match, not {text!r:.60}.")
    if len(text) > MAX_RULE_CHARACTERS:
        raise ValueError(
            f"the rule is longer than the limit of {MAX_RULE_CHARACTERS:,} characters."
        )
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise ValueError("the rule holds half of a surrogate pair, which is no character.")
    if is_regex and "\b" in text:
        raise ValueError(f"the regex holds a backspace. {DOUBLE_BACKSLASHES}")
    return label.strip(), text, is_regex, ignore_case


def _phrase_of(tokens: list[Any]) -> tuple[str, bool]:
    """A token pattern of spaCy's as a phrase, and whether it matches in any case."""
    words, is_lower = [], set()
    for token in tokens:
        (key, word), *others = token.items() if isinstance(token, dict) and token else [("", None)]
        if others or str(key).upper() not in ("ORTH", "TEXT", "LOWER") or not isinstance(word, str):
            raise ValueError(
                f"the token pattern {token!r:.80} cannot be honoured: only a plain ORTH, TEXT or "
                "LOWER can. Write the rule as a regex."
            )
        words.append(word)
        if word.lower() != word.upper():
            is_lower.add(key.upper() == "LOWER")
    if len(is_lower) > 1:
        raise ValueError(
            "a token pattern that mixes LOWER with ORTH or TEXT cannot be honoured. "
            "Use one of them throughout, or write the rule as a regex."
        )
    return " ".join(words).replace(" n't", "n't"), any(is_lower)
