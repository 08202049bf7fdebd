"""Builds the bundled English model, as its card in docs/model.md describes.

    python scripts/build_model.py DATA VECTORS --work work --out saved_models/english

DATA holds `corpora/` and `unlabelled/`; VECTORS is spaCy's en_core_web_lg folder. Labelling and
training both go on from where they stopped, from the files in --work.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import keras

from gru_tagger import Corpus, Document, Entity, read_corpus
from gru_tagger.corpus import read_texts, relabel
from gru_tagger.settings import Settings
from gru_tagger.tagger.batches import Variation
from gru_tagger.tokens import token_offsets
from gru_tagger.training.labelling import label_texts
from gru_tagger.training.mixing import with_entities
from gru_tagger.training.progress import ShowProgress
from gru_tagger.training.recipe import Recipe, train
from gru_tagger.training.teacher import Teacher
from gru_tagger.vectors import Vectors, read_vectors
from synthetic_text import tables, with_headline

TEACHER = "dslim/bert-base-NER"
ARTICLES = 18_700
LEAD_WORDS = 120  # the openings of many articles name more things than a few whole ones
VECTOR_ROWS = 210_000  # with the network, just under 40 MB
TABLES = 2500
WNUT_LABELS = {
    "person": "PER",
    "location": "LOC",
    "corporation": "ORG",
    "group": "ORG",
    "product": "MISC",
    "creative-work": "MISC",
}
_ABBREVIATED = re.compile(r"\b(Inc|Corp|Co|Ltd|Jr|Sr|Bros)$")
_SUFFIXED = re.compile(r"-(based|born|led|backed|owned|bound|held|controlled|area)\b")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()
    corpora, work, random = arguments.data / "corpora", arguments.work, Random(0)

    def texts(name: str) -> list[str]:
        return [
            record.text for record in read_texts(arguments.data / f"unlabelled/{name}.jsonl.xz")
        ]

    news, wikipedia = texts("wikinews") + texts("onestop_news"), texts("wikipedia")
    taught = labelled(news + [lead(text) for text in wikipedia[:ARTICLES]], work / "prose.jsonl")
    prose = [*mended(taught[: len(news)]), *map(with_sound_title, mended(taught[len(news) :]))]
    held_out = prose[::100]
    prose = [document for index, document in enumerate(prose) if index % 100]
    model_labelled = [with_headline(d, random) if random.random() < 0.25 else d for d in prose]
    model_labelled += tables(prose, TABLES, random)

    gold = [
        *with_misc(corpora / "uner_en_ewt/train-prerelease.iob2", work / "web.jsonl"),
        *with_misc(corpora / "wnut17/train.txt", work / "wnut.jsonl"),
        *read_corpus(corpora / "tweebank_ner/train.bio"),
    ]
    dev = [*held_out, *read_corpus(corpora / "tweebank_ner/dev.bio")]
    recipe = Recipe(
        vectors=likeliest(read_vectors(arguments.vectors), news + wikipedia),
        settings={"dropout": 0.1},
        model_labelled=model_labelled,
        epochs=arguments.epochs,
        learning_rate=4e-3,
        variation=Variation(recased=0.2, swapped=0.08, forgotten=0.4, unseen=0.03),
    )
    tagger = train(
        Corpus(tuple(gold)), Corpus(tuple(dev)), recipe, work / "state.npz", [ShowProgress()], print
    )
    # Fine-tuning inherits the dropout, and users' corpora are far smaller than this one.
    for layer in tagger.model.layers:
        if isinstance(layer, keras.layers.Dropout):
            layer.rate = Settings.dropout
    tagger.save(arguments.out)


def lead(text: str) -> str:
    """An article's first lines, up to the one that reaches `LEAD_WORDS`."""
    lines: list[str] = []
    words = 0
    for line in text.split("\n"):
        if words >= LEAD_WORDS:
            break
        lines.append(line)
        words += len(line.split())
    return "\n".join(lines)


@cache
def teacher() -> Teacher:
    return Teacher(TEACHER)


def labelled(texts: list[str], path: Path) -> Corpus:
    for done in label_texts(texts, lambda chunk: teacher().label(chunk), TEACHER, path):
        print(f"{path.name}: {done:,} of {len(texts):,} texts", flush=True)
    return read_corpus(path)


def with_misc(source: Path, path: Path) -> Iterator[Document]:
    """A corpus that lacks MISC, or most of it, with the teacher's added where it has no label."""
    corpus = read_corpus(source)
    found = {entity.label for document in corpus for entity in document.entities}
    corpus = relabel(corpus, {k: v for k, v in WNUT_LABELS.items() if k in found}, found & {"OTH"})
    by_teacher = {d.text: d for d in labelled([document.text for document in corpus], path)}
    for document in corpus:
        entities = by_teacher[document.text].entities
        yield with_entities(document, (entity for entity in entities if entity.label == "MISC"))


def mended(documents: Sequence[Document]) -> Iterator[Document]:
    """Mends the teacher's habits: "Inc" without its stop, Oslo-based as MISC, names cut at "-"."""
    labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for entity in document.entities:
            labels[entity.text][entity.label] += 1

    def mend(entity: Entity, text: str) -> Entity:
        after = text[entity.end : entity.end + 12]
        if _ABBREVIATED.search(entity.text) and re.match(r"\.(,|'| [a-z(])", after):
            return entity._replace(end=entity.end + 1, text=entity.text + ".")
        name = _SUFFIXED.split(entity.text)[0]
        if entity.label == "MISC" and _SUFFIXED.match(text, entity.start + len(name)):
            usual = labels[name].most_common(1) or [("LOC", 0)]
            return Entity(entity.start, entity.start + len(name), usual[0][0], name)
        return entity

    for document in documents:
        text, entities = document.text, list[Entity]()
        for entity in document.entities:
            last = entities[-1] if entities else entity
            if last.label == entity.label != "MISC" and text[last.end : entity.start] == "-":
                start = entities.pop().start
                entity = Entity(start, entity.end, entity.label, text[start : entity.end])
            entities.append(entity)
        yield replace(document, entities=tuple(mend(entity, text) for entity in entities))


def with_sound_title(article: Document) -> Document:
    """The teacher often errs on a bare title: label it as in the body, or cut it off."""
    title, _, _ = article.text.partition("\n")
    body = [entity for entity in article.entities if entity.start > len(title)]
    if same := next((entity for entity in body if entity.text == title), None):
        return Document(article.text, (same._replace(start=0, end=len(title)), *body))
    moved = (e._replace(start=e.start - len(title), end=e.end - len(title)) for e in body)
    return Document(article.text[len(title) :], tuple(moved))


def likeliest(vectors: Vectors, texts: list[str]) -> Vectors:
    """The table has no frequencies: keep the words of our text, then short ones made of letters."""
    seen = {text[a:b].lower().encode() for text in texts for a, b in token_offsets(text)}
    words = vectors.words
    order = sorted(
        range(len(words)),
        key=lambda row: (
            words[row] not in seen,
            not words[row].decode().isalpha(),
            len(words[row]),
        ),
    )[:VECTOR_ROWS]
    return Vectors([words[row] for row in order], vectors.codes[order])


if __name__ == "__main__":
    main()
