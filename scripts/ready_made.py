"""Scores ready-made English models on raw text, as the model card reports.

    python scripts/ready_made.py DATA [--model NAME_OR_DIR] [--peers [NAME ...]] [--dev]

DATA holds `corpora/` and `spacy_trf_sample.jsonl.xz`, and `hard_texts.jsonl` lies beside it.
A document is a call and a sentence a line. Exact spans of PER, LOC and ORG count. A leading "the"
and a trailing possessive are ignored on both sides; spaCy's GPE and FAC count as LOC.
Calibration and the agreement with en_core_web_trf count every label, exactly as it is given.
"""

import argparse
import json
import re
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import gru_tagger
from benchmarks import systems
from english.disguises import DISGUISES
from english.labelled import Labelled
from gru_tagger import Corpus, Document, Entity, read_corpus
from gru_tagger.documents import labels_of, snap_to_tokens
from gru_tagger.evaluation import Scores, calibration_error, matches, score

TEST = ["conll2003/test.txt", "uner_en_pud/test.iob2", "uner_en_ewt/test.iob2", "wikigold/all.txt"]
DEV = ["conll2003/dev.txt", "uner_en_ewt/dev.iob2", "tweebank_ner/dev.bio"]
DISGUISED = ["uner_en_pud/test.iob2", "wikigold/all.txt", *DEV]
PEERS = ["en_core_web_sm", "en_core_web_lg", "en_core_web_trf", systems.BERT]
LABELS = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC", "FAC": "LOC"}
# A disguise's markup may stand between a name and its article or possessive.
_OPENING, _CLOSING = r"(?:\*\*|_|<a [^>]*>|\[)?", r"(?:\*\*|_|</a>|\]\([^)]*\))?"
_CORE = re.compile(rf"(?:the\s+{_OPENING})?(.+?)(?:{_CLOSING}\s*['’]s?)?", re.I | re.DOTALL)


def comparable(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    cores = ((e, _CORE.fullmatch(e.text)) for e in entities if e.label in LABELS)
    return tuple(
        Entity(e.start + core.start(1), e.start + core.end(1), LABELS[e.label], core[1])
        for e, core in cores
        if core
    )


def scores(predict: systems.Predict, documents: Iterable[Document]) -> Scores:
    gold = [Document(document.text, comparable(document.entities)) for document in documents]
    return score(gold, [comparable(entities) for entities in predict([d.text for d in gold])])


def disguised(corpus: Corpus, disguise: Callable[[Labelled], Labelled]) -> Iterable[Document]:
    for document in corpus:
        text, spans, _, _ = disguise(Labelled(document.text, [e[:3] for e in document.entities]))
        yield Document(text, tuple(Entity(a, b, label, text[a:b]) for a, b, label in spans))


def on_gold_tokens(corpus: Corpus) -> Iterable[Document]:
    """The same documents with a space between each two of the corpus's tokens."""
    for document in corpus:
        spans = (span for span, _ in snap_to_tokens(document.entities, document.tokens))
        spaced = Document.from_words(document.words, spans)
        characters = list(spaced.text)
        for first in document.sentence_starts[1:]:
            characters[spaced.tokens[first][0] - 1] = "\n"
        yield Document("".join(characters), spaced.entities)


def print_row(name: str, values: Sequence[float | None], digits: int = 1) -> None:
    """A cell a corpus, then the mean of those that were measured."""
    mean = statistics.mean(value for value in values if value is not None)
    cells = ("-" if value is None else f"{value:.{digits}f}" for value in [*values, mean])
    print(name, *cells, sep=" | ", flush=True)


def print_f1(
    name: str, predict: systems.Predict, corpora: Mapping[str, Corpus], by_label: bool
) -> dict[str, float]:
    results = {path: scores(predict, corpus) for path, corpus in corpora.items()}
    print_row(name, [100 * result.f1 for result in results.values()])
    for label in ("PER", "ORG", "LOC") if by_label else ():
        print_row(f"  {label}", [100 * result.labels[label].f1 for result in results.values()])
    return {path: 100 * result.f1 for path, result in results.items()}


def print_losses(
    predict: systems.Predict, corpora: Mapping[str, Corpus], plain: Mapping[str, float]
) -> None:
    for name, disguise in DISGUISES.items():
        losses = [
            plain[path] - 100 * scores(predict, disguised(corpus, disguise)).f1
            if path in DISGUISED
            else None
            for path, corpus in corpora.items()
        ]
        print_row(f"lost to {name}", losses)
    spaced = [100 * scores(predict, on_gold_tokens(corpus)).f1 for corpus in corpora.values()]
    print_row("on the gold tokens", spaced)


def print_calibration(predict: systems.Predict, corpora: Mapping[str, Corpus]) -> None:
    """On the corpora that mark all four labels."""
    errors = [
        calibration_error(*matches(corpus, predict([document.text for document in corpus])))
        if "MISC" in labels_of(corpus)
        else None
        for corpus in corpora.values()
    ]
    print_row("calibration error", errors, digits=3)


def print_agreement(predict: systems.Predict, data: Path) -> None:
    sample = read_corpus(data / "spacy_trf_sample.jsonl.xz")
    f1 = score(sample, predict([document.text for document in sample])).f1
    print(f"F1 against en_core_web_trf, all 18 labels: {100 * f1:.1f}", flush=True)


def print_hard_texts(predict: systems.Predict, data: Path, detailed: bool, failures: bool) -> None:
    """A text is right if just its names are found. Of the 18 labels, only `LABELS` count."""
    lines = (data.parent / "hard_texts.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    right = 0
    for case, entities in zip(cases, predict([case["text"] for case in cases]), strict=True):
        found = [[e.text, e.label] for e in (comparable(entities) if detailed else entities)]
        right += found == case["entities"]
        if failures and found != case["entities"]:
            print(
                f"{case['kind']}: {case['text']!r}\n  wanted {case['entities']}\n  found  {found}"
            )
    print(f"hard texts wholly right: {right} of {len(cases)}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", help="a bundled model's name or a folder")
    parser.add_argument(
        "--peers", nargs="*", choices=PEERS, help="score spaCy and BERT instead, or those named"
    )
    parser.add_argument("--dev", action="store_true", help="use only dev sets, to choose a model")
    parser.add_argument("--failures", action="store_true", help="print the hard texts that fail")
    arguments = parser.parse_args()
    data, dev = arguments.data.resolve(), arguments.dev
    corpora = {path: read_corpus(data / "corpora" / path) for path in (DEV if dev else TEST)}

    print("model", *corpora, "mean", sep=" | ")
    if arguments.peers is not None:
        for name in arguments.peers or PEERS:
            predict = systems.bert() if name == systems.BERT else systems.spacy_ner(name)
            print_f1(name, predict, corpora, by_label=dev)
            if name in ("en_core_web_sm", "en_core_web_lg") and not dev:
                print_agreement(predict, data)
        return
    tagger = gru_tagger.load(arguments.model)
    detailed = "PERSON" in tagger.labels
    plain = print_f1(arguments.model or "english", tagger.predict, corpora, by_label=dev)
    print_losses(tagger.predict, corpora, plain)
    if not detailed:
        print_calibration(tagger.predict, corpora)
    if detailed and not dev:
        print_agreement(tagger.predict, data)
    if not dev:
        print_hard_texts(tagger.predict, data, detailed, arguments.failures)


if __name__ == "__main__":
    main()
