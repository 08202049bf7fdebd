"""PubTator: a title and an abstract, then a line for each span over the two."""

import re
from collections import defaultdict

from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.spans.given import GivenSpan, SpanRecord

_TEXT = re.compile(r"([^|\s]+)\|([a-z]+)\|(.*)")
_SPAN = re.compile(r"([^\t]+)\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+)(?:\t.*)?")
_RELATION = re.compile(r"[^\t]+\t[^\d\t][^\t]*\t[^\t]+\t.*")


def is_pubtator(sample: list[str]) -> bool:
    return any(re.match(r"[^|\s]+\|t\|", line) for line in sample[:1]) and any(
        re.match(r"[^|\s]+\|a\|", line) or _SPAN.fullmatch(line) for line in sample[1:]
    )


def read_pubtator(lines: list[str], path: str, notes: Notes) -> list[SpanRecord]:
    """A record for each article."""
    records: list[SpanRecord] = []
    faults: dict[int, list[tuple[int, str]]] = defaultdict(list)  # by the index of their record
    article = None
    for number, line in enumerate(lines, 1):
        if match := _TEXT.fullmatch(line):
            if match[1] == article and match[2] != "t":
                records[-1] = records[-1]._replace(text=f"{records[-1].text} {match[3]}")
            else:
                article = match[1]
                records.append(SpanRecord(match[3], [], path, number))
        elif (match := _SPAN.fullmatch(line)) and match[1] == article:
            start, end, copy = int(match[2]), int(match[3]), match[4]
            covered = records[-1].text[start:end]
            if copy.replace('"', " ") == covered.replace('"', " "):  # a copy may blank its quotes
                copy = covered
            records[-1].spans.append(GivenSpan(start, end, match[5].strip(), copy, line=number))
        elif _RELATION.fullmatch(line):
            notes.add(f"{path}:{number}", "passed over a relation")
        elif line.strip():
            cause = f"{quote(line)} is no span of the article above it."
            faults[len(records) - 1].append((number, cause))
    for found in faults.values():
        notes.refuse(path, *found)
    return [record for index, record in enumerate(records) if index not in faults]
