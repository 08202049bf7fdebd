"""Reads the model-labelled text, the gold training splits and the names to keep out."""

import html
import json
import lzma
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from english.labelled import LABEL_SETS, Labelled, Span
from gru_tagger import read_corpus

HELD_OUT_EVERY = 250


class Gold(NamedTuple):
    path: str
    marks_all_misc: bool


GOLD = {
    "uner_en_ewt": Gold("uner_en_ewt/train-prerelease.iob2", marks_all_misc=False),
    "wnut17": Gold("wnut17/train.txt", marks_all_misc=False),  # no nationalities or events
    "tweebank_ner": Gold("tweebank_ner/train.bio", marks_all_misc=True),
}
_WNUT_LABELS = {
    "person": "PER",
    "location": "LOC",
    "corporation": "ORG",
    "group": "ORG",
    "product": "MISC",
    "creative-work": "MISC",
}
_SUFFIXED = re.compile(r"-(based|born|led|backed|owned|bound|held|controlled|area)$")
_PARAGRAPH = re.compile(r"\S(?:(?!\s*\n\s*\n).)*", re.DOTALL)


def taught(data: Path) -> Iterator[tuple[str, Labelled, bool]]:
    """Each model-labelled document: its genre, itself, and whether it is held out."""
    for path in sorted(data.glob("taught/*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8", newline="\n") as lines:
            for index, line in enumerate(lines):
                record = json.loads(line)
                document = Labelled(record["text"], *(record[name] for name in LABEL_SETS))
                yield path.name.split(".")[0], document, index % HELD_OUT_EVERY == 100


def mended(document: Labelled) -> Labelled:
    """Mends the teacher's habits: a lone hyphen or all of "Oslo-based" as a name, and names that
    run on into the next paragraph."""
    text = document.text

    def mend(spans: Sequence[Span]) -> Iterator[Span]:
        for start, end, label in spans:
            name = text[start:end]
            if "\n" in name:
                yield from ((*m.span(), label) for m in _PARAGRAPH.finditer(text, start, end))
            elif label in ("LOC", "GPE", "ORG") and (suffix := _SUFFIXED.search(name, 1)):
                yield start, start + suffix.start(), label
            elif name not in "-–—":
                yield start, end, label

    return Labelled(text, *(list(mend(spans)) for spans in document.label_sets))


def gold(path: Path) -> Iterator[Labelled]:
    """A corpus under the four labels. EWT's pre-release has an OTH, which its release dropped."""
    for document in read_corpus(path):
        spans = ((e.start, e.end, _WNUT_LABELS.get(e.label, e.label)) for e in document.entities)
        yield Labelled(document.text, [span for span in spans if span[2] != "OTH"])


def barred_names(path: Path) -> re.Pattern[str]:
    """Finds the names of a file of test texts, and each word of its people's, if it exists."""
    names = set()
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else []:
        for written, label in json.loads(line)["entities"]:
            name = re.sub("\u00ad|-\n", "", unicodedata.normalize("NFKC", html.unescape(written)))
            names.add(name)
            if label == "PER":
                names.update(word for word in re.findall(r"\w{3,}", name) if word[0].isupper())
    forms = {form for name in names for form in (name, name.upper(), name[0].upper() + name[1:])}
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(forms))) or '(?!)'})\b")
