import json
import random

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import read_corpus

TEXT = "Inés saw Lund"
WORDS = TEXT.split()
TRIPLES = [[0, 4, "PER"], [9, 13, "LOC"]]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]
RESULT = [{"type": "labels", "value": value} for value in VALUES] + [{"type": "relation"}]
ORTHS = [{"orth": w, "ner": t} for w, t in zip(WORDS, ["U-PER", "O", "U-LOC"], strict=True)]
EXPECTED = [("Inés", "PER"), ("Lund", "LOC")]

RECORDS = {
    "doccano": {"text": TEXT, "label": TRIPLES},
    "old doccano": {"data": TEXT, "labels": TRIPLES},
    "doccano relations": {
        "text": TEXT,
        "entities": [{"start_offset": a, "end_offset": b, "label": c} for a, b, c in TRIPLES],
    },
    "capitals": {"Text": TEXT, "Entities": TRIPLES},
    "prodigy": {"text": TEXT, "spans": OBJECTS, "tokens": [{"start": 0}], "answer": "accept"},
    "label studio": {
        "data": {"story": TEXT},
        "annotations": [{"result": RESULT}, {"result": [], "was_cancelled": True}],
    },
    "label studio minimal": {"text": TEXT, "my_control": VALUES},
    "spacy pair": [TEXT, {"entities": TRIPLES}],
    "spacy 2": {"paragraphs": [{"sentences": [{"tokens": ORTHS}]}]},
    "wrapped": {"classes": ["PER"], "annotations": [[TEXT, {"entities": TRIPLES}], None]},
    "tokens": {"tokens": WORDS, "ner_tags": ["B-PER", "O", "B-LOC"]},
}


@pytest.mark.parametrize("name", RECORDS)
def test_every_tool_reads_alike_as_lines_or_an_array(entities, name):
    twice = [RECORDS[name]] * 2
    for content in (twice, json.dumps(twice), json.dumps(twice, indent=2)):
        assert entities(content) == EXPECTED * 2


def test_predictions_win_over_annotations_that_passed_through(entities):
    old = {"label": TRIPLES, "data": {}, **RECORDS["tokens"]}
    assert entities([{**old, "text": TEXT, "entities": []}]) == []


@pytest.mark.parametrize(
    "names",
    ["O\nB-PER\nB-LOC\n", '{"B-LOC": 2, "O": 0, "B-PER": 1}', '{"0":"O","1":"B-PER","2":"B-LOC"}'],
)
def test_numeric_tags_take_their_names_from_a_list_or_file(save, entities, names):
    content = [{"tokens": WORDS, "tags": [1, 0, 2]}]
    for labels in (save(names, "names"), "O, B-PER, B-LOC", ["O", "B-PER", "B-LOC"]):
        assert entities(content, labels=labels) == EXPECTED
    with pytest.raises(InputError, match="data:1: tag 2 has no name"):
        entities(content, labels="O,B-PER")


def test_every_change_to_a_span_is_reported(save):
    spans = [[0, 5, "PER"], [0, 4, "PER"], [1, 3, "X"], [8, 9, "X"], [9, 12, "LOC"]]
    corpus = read_corpus(save([{"text": "no", "answer": "reject"}, {"text": TEXT, "label": spans}]))
    assert [entity.text for entity in corpus[0].entities] == ["Inés", "Lun"]
    for word in ("rejected", "trimmed", "duplicate", "nested", "empty", "mid-word"):
        assert any(word in note for note in corpus.notes), word


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32-le"])
def test_offsets_are_read_in_their_own_unit_or_refused(entities, encoding):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        before = "".join(rng.choices(["🦊", "𝔘 ", "é\u0301 ", "\r\n", "go "], k=rng.randint(1, 6)))
        start = len(before.encode(encoding)) // len("a".encode(encoding))
        record = {"text": before + "Lund beckons again", "label": [[start, start + 4, "LOC"]]}
        try:
            assert entities([record]) == [("Lund", "LOC")]
        except InputError:
            refused += 1
    assert refused < 5


def test_offsets_that_fit_both_units_need_the_option(entities):
    content = [{"text": "🦊去东京都了", "label": [[3, 5, "LOC"]]}]
    with pytest.raises(InputError, match=r"data:1: .*--offsets"):
        entities(content)
    assert entities(content, offsets="utf-16") == [("东京", "LOC")]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"text": "x", "label": [[0, 2, "A"]]}', "does not fit"),
        ('{"text": "xy", "spans": [{"start":0,"end":1,"label":"A","text":"y"}]}', "the file says"),
        ('{"text": "x", "label": ["positive"]}', "is not a span"),
        ('{"text": "x", "label": [[0.5, 1, "A"]]}', "is not a span"),
        ('{"title": "x", "label": []}', "--text-field"),
        ('{"tokens": ["x"], "tags": []}', "1 tokens but 0 tags"),
        ('{"text": "x", "label": [', "not valid JSON"),
        ('{"text": "x", "meta": ' + "[" * 200 + "]" * 200 + "}", "nested past"),
        ("[" * 100_000, "nested past"),
        ("7", "expected a JSON object"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_records_are_named(entities, second, message):
    with pytest.raises(InputError, match=f"data:2: .*{message}"):
        entities(f'{{"text": "fine", "label": []}}\n{second}\n')


def test_texts_without_annotations_are_not_taken_for_texts_without_entities(entities):
    with pytest.raises(InputError, match="no record has annotations"):
        entities([{"text": TEXT}])


def test_records_of_an_array_know_their_lines(save):
    corpus = read_corpus(save('[\n{"text": "a",\n"label": []},\n{"text": "b"}\n]'))
    assert [document.line for document in corpus] == [2, 4]


def test_damaged_records_are_read_or_refused_but_never_crash(save):
    rng, outcomes = random.Random(0), set()

    def damage(value):
        if rng.random() < 0.1:
            return rng.choice([None, 3, -1, True, "", "x", [], {}, [[]], [{}]])
        if isinstance(value, dict):
            return {key: damage(item) for key, item in value.items()}
        return [damage(item) for item in value] if isinstance(value, list) else value

    for record in list(RECORDS.values()) * 60:
        try:
            corpus = read_corpus(save([damage(record)]))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(d.text[e.start : e.end] == e.text for d in corpus for e in d.entities)
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("path", ["brat", "brat/a.ann", "brat/a.txt"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat(save, path, newline):
    save(f"Inés{newline}Roy saw Lund", "brat/a.txt")
    save("T1\tPER 0 4;5 8\tInés Roy\nR1\tSaw Arg1:T1 Arg2:T2\nT2\tLOC 13 17\tLund\n", "brat/a.ann")
    save("[entities]\nPER\n", "brat/annotation.conf")
    (document,) = read_corpus(path)
    assert [entity.text for entity in document.entities] == ["Inés\nRoy", "Lund"]


def test_brat_faults_are_named(save):
    path = save("T1\tPER 0 3\tAda\nT2\tLOC 4 99\tLund\n", "a.ann")
    with pytest.raises(InputError, match=r"a\.txt: missing"):
        read_corpus(path)
    save("Ada Lund", "a.txt")
    with pytest.raises(InputError, match=r"a\.ann:2"):
        read_corpus(path)
