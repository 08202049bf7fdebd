import json
import re
from collections import defaultdict
from random import Random

import pytest

from english.grammar import Filler, rules
from english.headlines import headline_of
from english.labelled import Labelled, join
from english.mixture import TEMPLATES, made_up
from english.rewrites import REWRITES
from english.sources import barred_names, gold
from gru_tagger.tokens import token_offsets

NOTHING = re.compile("(?!)")
# Each name starts with a mark of its kind, so that a span shows whether it is true.
NAMES = {
    "people": ["Qpan Qpa", "Qpéß Qpo"],
    "towns listed_towns regions landforms facilities": ["Qlon", "Qlu Qlø"],
    "forenames surnames listed_forenames listed_surnames wordlike_surnames": ["Qpim"],
    "firms bodies clubs listed_firms listed_brands listed_words": ["Qorg", "Qor Qorp"],
    "products works events contests nationalities": ["Qmis"],
    "noun phrase verb verbs": ["word", "two words"],
    "remark statement": ["It is so."],
}
POOLS = {pool: names for pools, names in NAMES.items() for pool in pools.split()}
LABELS = {
    "label": {"PER", "ORG", "LOC", "MISC"},
    "detailed": {"PERSON", "NORP", "FAC", "ORG", "GPE", "LOC", "PRODUCT", "EVENT", "WORK_OF_ART"}
    | {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"},
}


def name(text, label, detailed, fine):
    return Labelled(text, *([(0, len(text), x)] for x in (label, detailed, fine)))


PERSON = name("Xena Xanté", "PER", "PERSON", "Athlete")
CLUB = name("Xylo Rovers", "ORG", "ORG", "SportsGRP")
PLACE = name("Xai-Xai", "LOC", "GPE", "HumanSettlement")
FIRST = join(["The striker ", PERSON, " will leave the city of ", PLACE, ", a paper said."])
PROSE = join([FIRST, " She was 😀 at ", CLUB, ".\n\nFans of ", CLUB, " thank ", PERSON, " too."])


def texts(document, label_set):
    return [(document.text[a:b], label) for a, b, label in getattr(document, label_set)]


def assert_legal(document):
    tokens = token_offsets(document.text)
    for spans in document.label_sets:
        edges = [edge for start, end, _ in spans for edge in (start, end)]
        assert edges == sorted(edges), document
        for start, end, _ in spans:
            text = document.text[start:end]
            assert text == text.strip() != "" and not re.search("[\n\t]", text), document
    assert {start for start, _, _ in document.label} <= {start for start, _ in tokens}, document


@pytest.mark.parametrize("kind", TEMPLATES)
def test_templates_have_legal_spans_over_every_name(kind):
    for seed in range(120):
        document = made_up(kind, Filler(POOLS, NOTHING, Random(seed)))
        assert_legal(document)
        for label_set, known in LABELS.items():
            assert {label for _, label in texts(document, label_set)} <= known
        outside = document.edited([(start, end, "") for start, end, _ in document.label])
        assert not re.search(r"Q[plom][a-zé]|[{}]", outside.text), document


def test_every_rule_can_be_filled():
    for rule in rules():
        for seed in range(25):
            assert_legal(Filler(POOLS, NOTHING, Random(seed))(rule))


def test_a_seed_gives_the_same_document():
    first, second = (made_up("results", Filler(POOLS, NOTHING, Random(3))) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("rewrite", REWRITES)
def test_rewrites_carry_every_label_set(rewrite):
    changed = False
    for seed in range(40):
        document = rewrite(PROSE, Filler(POOLS, NOTHING, Random(seed)))
        changed |= document.text != PROSE.text
        assert_legal(document)
        for label_set in ("label", "detailed", "fine"):
            found = defaultdict(list)
            for text, label in texts(document, label_set):
                found[label].append(text.lower())
            [(_, person)], [(_, club)], [(_, place)] = (
                texts(part, label_set) for part in (PERSON, CLUB, PLACE)
            )
            assert sum(text in ("xena xanté", "x. xanté") for text in found[person]) >= 2
            assert sum(text in ("xylo rovers", "qlon", "qlu qlø") for text in found[club]) >= 2
            assert "xai-xai" in found[place]
    assert changed


def test_a_headline_has_the_grammar_of_one():
    headline = headline_of(next(PROSE.sentences()), Random(1))
    assert headline.titled().text == "Striker Xanté to Leave City of Xai-Xai"
    assert texts(headline, "detailed") == [("Xanté", "PERSON"), ("Xai-Xai", "GPE")]


def test_the_names_of_test_texts_stay_out_of_templates(tmp_path):
    path = tmp_path / "texts.jsonl"
    path.write_text(json.dumps({"entities": [["Jo Qp&eacute;ß", "PER"], ["Ql\u00adon", "LOC"]]}))
    barred = barred_names(path)
    tables = " ".join(made_up("table", Filler(POOLS, barred, Random(n))).text for n in range(80))
    assert "Qpan" in tables and "Qlu" in tables
    assert "Qpéß" not in tables and "Qlon" not in tables
    assert not barred_names(tmp_path / "missing.jsonl").search(tables)


def test_gold_labels_become_the_four(tmp_path):
    path = tmp_path / "train.txt"
    path.write_text("Ada\tB-person\nis\tO\nThai\tB-OTH\nat\tO\nAcme\tB-corporation\n")
    [document] = gold(path)
    assert texts(document, "label") == [("Ada", "PER"), ("Acme", "ORG")]
