"""Scores ready-made English models on raw text from four corpora, as the model card reports.

    python scripts/ready_made.py CORPORA [--model DIR] [--peers] [--dev]

A document is a call and a sentence a line. Exact spans of PER, LOC and ORG count. A leading "the"
and a trailing possessive are ignored on both sides; spaCy's GPE and FAC count as LOC.
"""

import argparse
import re
import statistics
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks import systems
from gru_tagger import Corpus, Document, Entity, read_corpus
from gru_tagger.documents import snap_to_tokens
from gru_tagger.evaluation import score

TEST = ["conll2003/test.txt", "uner_en_pud/test.iob2", "uner_en_ewt/test.iob2", "wikigold/all.txt"]
DEV = ["conll2003/dev.txt", "uner_en_ewt/dev.iob2", "tweebank_ner/dev.bio"]
LABELS = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "LOC": "LOC", "GPE": "LOC", "FAC": "LOC"}
_CORE = re.compile(r"(?:the\s+)?(.+?)(?:\s*['’]s?)?", re.IGNORECASE | re.DOTALL)


def comparable(entities: Iterable[Entity]) -> tuple[Entity, ...]:
    cores = ((e, _CORE.fullmatch(e.text)) for e in entities if e.label in LABELS)
    return tuple(
        Entity(e.start + core.start(1), e.start + core.end(1), LABELS[e.label], core[1])
        for e, core in cores
        if core
    )


def f1(
    predict: systems.Predict, corpus: Iterable[Document], case: Callable[[str], str] = str
) -> float:
    gold = [Document(document.text, comparable(document.entities)) for document in corpus]
    # A character whose other case is longer stays as it is, so that offsets hold.
    texts = ["".join(case(c) if len(case(c)) == 1 else c for c in d.text) for d in gold]
    return 100 * score(gold, [comparable(entities) for entities in predict(texts)]).f1


def on_gold_tokens(corpus: Corpus) -> Iterable[Document]:
    """The same documents with a space between each two of the corpus's tokens."""
    for document in corpus:
        spans = (span for span, _ in snap_to_tokens(document.entities, document.tokens))
        spaced = Document.from_words(document.words, spans)
        characters = list(spaced.text)
        for first in document.sentence_starts[1:]:
            characters[spaced.tokens[first][0] - 1] = "\n"
        yield Document("".join(characters), spaced.entities)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--peers", action="store_true", help="score spaCy and BERT instead")
    parser.add_argument("--dev", action="store_true", help="use dev sets, to choose a model")
    arguments = parser.parse_args()
    corpora = {
        name: read_corpus(arguments.corpora / name) for name in (DEV if arguments.dev else TEST)
    }

    def row(name: str, predict: systems.Predict, case: Callable[[str], str] = str) -> None:
        scores = [f1(predict, corpus, case) for corpus in corpora.values()]
        print(
            name, *(f"{x:.1f}" for x in [*scores, statistics.mean(scores)]), sep=" | ", flush=True
        )

    print("model", *corpora, "mean", sep=" | ")
    if arguments.peers:
        for name in ("en_core_web_sm", "en_core_web_lg"):
            row(name, systems.spacy_ner(name))
        row(systems.BERT, systems.bert())
        return
    predict = systems.tagger(arguments.model)
    row("as written", predict)
    row("lower-cased", predict, str.lower)
    row("upper-cased", predict, str.upper)
    for name, corpus in corpora.items():
        if name.startswith("uner"):
            print(f"{name} on its gold tokens: {f1(predict, on_gold_tokens(corpus)):.1f}")


if __name__ == "__main__":
    main()
