"""`audit` on a corpus in which one entity in twenty has been dropped, relabelled or shifted."""

import json
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gru_tagger import Corpus, Document, Entity, read_corpus
from gru_tagger.documents import entities_at, snap_to_tokens
from gru_tagger.schemes import TokenSpan
from label_trials.steps import command, write_gold

SHARE = 0.05
KINDS = ("dropped", "relabelled", "shifted")


class Fault(NamedTuple):
    kind: str
    document: int
    right: Entity


def measure(source: Path, most_documents: int | None, work: Path) -> dict[str, Any]:
    documents, faults = spoil(read_corpus(source)[:most_documents], random.Random(0))
    spoiled = write_gold(documents, work / "spoiled.jsonl", "jsonl")
    started = time.monotonic()
    findings = json.loads(command("audit", spoiled, "--json"))["findings"]
    minutes = (time.monotonic() - started) / 60
    found = among(faults, findings[: len(faults)])
    made, seen = (Counter(fault.kind for fault in each) for each in (faults, found))
    return {
        "found": round(len(found) / len(faults), 3),
        "by_kind": {kind: round(seen[kind] / made[kind], 3) for kind in KINDS},
        "faults": len(faults),
        "minutes": round(minutes, 1),
    }


def among(faults: list[Fault], findings: list[dict[str, Any]]) -> list[Fault]:
    """The faults that a finding overlaps. One finding counts for one fault at most."""
    unfound = list(faults)
    for finding in findings:
        spans = [span for span in (finding["annotated"], finding["suggested"]) if span]
        for fault in unfound:
            if fault.document == finding["line"] - 1 and any(
                span["start"] < fault.right.end and fault.right.start < span["end"]
                for span in spans
            ):
                unfound.remove(fault)
                break
    return [fault for fault in faults if fault not in unfound]


def spoil(corpus: Corpus, chance: random.Random) -> tuple[list[Document], list[Fault]]:
    documents, faults, labels = [], [], corpus.labels
    for number, document in enumerate(corpus):
        spans = {
            entity: span for span, entity in snap_to_tokens(document.entities, document.tokens)
        }
        for entity in document.entities:
            if chance.random() >= SHARE:
                continue
            span, kind = spans.pop(entity), chance.choice(KINDS)
            shifts = _shifts(span, list(spans.values()), document)
            if kind == "shifted" and shifts:
                spans[entity] = chance.choice(shifts)
            elif kind == "relabelled":
                others = [label for label in labels if label != span.label]
                spans[entity] = span._replace(label=chance.choice(others))
            else:
                kind = "dropped"
            faults.append(Fault(kind, number, entity))
        entities = entities_at(document.text, document.tokens, spans.values())
        documents.append(replace(document, entities=entities))
    return documents, faults


def _shifts(span: TokenSpan, others: list[TokenSpan], document: Document) -> list[TokenSpan]:
    """The span with one edge moved by a token, in each way that its sentence has room for."""
    first, stop, label = span
    moved = [(first - 1, stop), (first + 1, stop), (first, stop - 1), (first, stop + 1)]
    return [
        TokenSpan(a, b, label)
        for a, b in moved
        if 0 <= a < b <= len(document.tokens)
        and not any(a < start < b for start in document.sentence_starts)
        and not any(a < other_stop and other_first < b for other_first, other_stop, _ in others)
    ]
