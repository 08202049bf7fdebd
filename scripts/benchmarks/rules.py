"""What 100,000 names and ten expressions cost, beside spaCy's EntityRuler; and the component."""

import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks import systems
from benchmarks.throughput import ROUNDS, words_a_second
from gru_tagger import read_corpus
from gru_tagger.corpus import read_texts

_NAMES = 100_000
_SPACY_SHARE = 3
_EXPRESSIONS = {
    "ORDER": "KB-[0-9]{5}",
    "EMAIL": r"[\w.+-]+@[\w-]+(\.[\w-]+)+",
    "PHONE": r"\+?[0-9]{2,3}[ -][0-9]{3}[ -][0-9]{4}",
    "IBAN": "[A-Z]{2}[0-9]{2}( ?[A-Z0-9]{4}){3,7}",
    "DATE": "[0-9]{4}-[0-9]{2}-[0-9]{2}",
    "TIME": "[0-9]{1,2}:[0-9]{2}",
    "MONEY": r"[$€£] ?[0-9][0-9,.]*( (million|billion))?",
    "PERCENT": r"[0-9.]+ ?(%|percent)",
    "POSTCODE": "[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}",
    "CODE": "[A-Z]{2,4}[0-9]+",
}


def measure(data: Path, model: Path | None, work: Path, _barrier: Any) -> dict[str, float]:
    """Words a second, in turns, and the seconds until the rules have answered a first text."""
    import spacy

    import gru_tagger.spacy

    names, rules = _write_rules(data, work)
    conll = data / "corpora/conll2003"
    texts = [document.text for document in read_corpus(conll / "dev.txt", conll / "test.txt")]
    sample = [document.text for document in read_corpus(conll / "train.txt")[:30]]
    plain = gru_tagger.load(model)
    plain.predict(sample)
    blank = spacy.blank("en")
    blank.add_pipe("gru_tagger", config={"model": str(model or "english")})
    small = systems.spacy_pipeline("en_core_web_sm")

    started = time.perf_counter()
    ruled = plain.with_rules(rules)
    ruled.predict(["Ada"])
    figures = {"seconds to load rules": time.perf_counter() - started}
    started = time.perf_counter()
    small.add_pipe("entity_ruler", before="ner").from_disk(names)
    small("Ada")
    figures["seconds to load EntityRuler"] = time.perf_counter() - started

    runs: dict[str, tuple[Callable, Sequence[str]]] = {
        "predict": (plain.predict, texts),
        "predict with rules": (ruled.predict, texts),
        "component": (systems.through(blank), texts),
        "spaCy": (systems.spacy_ner("en_core_web_sm", sample), texts[::_SPACY_SHARE]),
        "spaCy with EntityRuler": (systems.through(small, sample), texts[::_SPACY_SHARE]),
    }
    for predict, _ in runs.values():
        predict(sample)
    rounds = [{name: words_a_second(*run) for name, run in runs.items()} for _ in range(ROUNDS)]
    figures |= {name: statistics.median(each[name] for each in rounds) for name in runs}
    found = [entity.score == 1 for entities in ruled.predict(texts) for entity in entities]
    return figures | {"share of entities from rules": statistics.mean(found)}


def _write_rules(data: Path, work: Path) -> tuple[Path, Path]:
    """The names alone, and with the expressions. They are what a teacher found in news."""
    names: dict[str, str] = {}
    for path in sorted(data.glob("taught/*.jsonl.xz"), key=lambda path: "news" not in path.name):
        for record in islice(read_texts(path), 20_000):
            names |= {record.text[a:b]: label for a, b, label in record.fields["label"]}
        if len(names) > _NAMES:
            break
    chosen = random.Random(0).sample(sorted(names), _NAMES)
    lines = [json.dumps({"label": names[name], "pattern": name}) + "\n" for name in chosen]
    more = [json.dumps({"label": k, "regex": v}) + "\n" for k, v in _EXPRESSIONS.items()]
    (work / "names.jsonl").write_text("".join(lines))
    (work / "rules.jsonl").write_text("".join(lines + more))
    return work / "names.jsonl", work / "rules.jsonl"
