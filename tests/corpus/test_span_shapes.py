import random

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import read_records

TEXT = "Inés Roy saw Lund again"
WORDS = TEXT.split()
SPANS = [(0, 8, "PER", "Inés Roy"), (13, 17, "LOC", "Lund")]
EXPECTED = [("Inés Roy", "PER"), ("Lund", "LOC")]


def found(records, **options):
    return [(e.text, e.label) for d in read_records(records, **options) for e in d.entities]


SHAPES = {
    "text before label": lambda a, b, label, text: [a, b, text, label],
    "label before text": lambda a, b, label, text: [a, b, label, text],
    "text first": lambda a, b, label, text: [text, a, b, label],
    "label first": lambda a, b, label, text: [label, a, b],
    "with an id": lambda a, b, label, text: [a, b, label, "Q42"],
    "range and label": lambda a, b, label, text: [[a, b], label],
    "quoted numbers": lambda a, b, label, text: [str(a), str(b), label],
    "entity is the text": lambda a, b, label, text: {
        "entity": text,
        "category": label,
        "start": a,
        "end": b,
    },
    "entity is the label": lambda a, b, label, text: {
        "entity": label,
        "value": "x",
        "start": a,
        "end": b,
    },
    "label is the text": lambda a, b, label, text: {"label": text, "type": label, "span": [a, b]},
    "comprehend": lambda a, b, label, text: {
        "BeginOffset": a,
        "EndOffset": b,
        "Type": label,
        "Text": text,
    },
    "azure": lambda a, b, label, text: {"offset": a, "length": b - a, "category": label},
    "camel case": lambda a, b, label, text: {"startIndex": a, "endIndex": b, "entityType": label},
    "bigbio": lambda a, b, label, text: {"offsets": [[a, b]], "text": [text], "type": label},
    "span": lambda a, b, label, text: {"span": [a, b], "tag": label},
    "end included": lambda a, b, label, text: {
        "start_idx": a,
        "end_idx": b - 1,
        "type": label,
        "entity": text,
    },
    "dataturks": lambda a, b, label, text: {
        "label": [label],
        "points": [{"start": a, "end": b - 1, "text": text}],
    },
    "grouped pipeline": lambda a, b, label, text: {
        "entity_group": label,
        "word": text.lower(),
        "start": a,
        "end": b,
    },
    "text alone": lambda a, b, label, text: {"name": text, "type": label},
    "null offsets": lambda a, b, label, text: {
        "text": text,
        "label": label,
        "start": None,
        "end": None,
    },
    "pair": lambda a, b, label, text: [text, label],
    "reversed pair": lambda a, b, label, text: [label, text],
}


@pytest.mark.parametrize("field", ["entities", "mentions"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_span_reads_alike(shape, field):
    record = {"text": TEXT, field: [SHAPES[shape](*span) for span in SPANS]}
    assert found([record]) == EXPECTED
    assert found([{"text": "So", "label": [[0, 2, "X"]]}, record])[1:] == EXPECTED


@pytest.mark.parametrize(
    "value",
    [
        {"PER": ["Inés Roy"], "LOC": "Lund", "ORG": [], "MISC": None},
        {"Inés Roy": "PER", "Lund": "LOC"},
        {"PER": [[0, 8]], "LOC": [{"start": 13, "end": 17}]},
        {"PER": {"Inés Roy": [[0, 7]]}, "LOC": {"Lund": [[13, 16]]}},
        {"start": [0, 13], "end": [8, 17], "label": ["PER", "LOC"]},
        {"entities": [span[:3] for span in SPANS]},
        '[{"text": "Inés Roy", "label": "PER"}, {"text": "Lund", "label": "LOC"}]',
        "[{'start': np.int64(0), 'end': 8, 'label': 'PER'}\n"
        " {'start': 13, 'end': 17, 'label': 'LOC'}]",
    ],
)
def test_spans_may_be_grouped_or_spelled_out(value):
    assert found([{"text": TEXT, "entities": value}]) == EXPECTED


@pytest.mark.parametrize("key", ["text", "word", "value", "entity_value", "mention", "entity"])
def test_a_copy_is_checked_under_any_name(key):
    with pytest.raises(InputError, match="covers 'saw', but the file says 'Lund'"):
        read_records([(TEXT, [{"start": 9, "end": 12, "type": "LOC", key: "Lund"}])])


def test_a_text_is_never_taken_for_a_label():
    with pytest.raises(InputError, match="has its text, but no label"):
        read_records([(TEXT, [{"start": 13, "end": 17, "entity": "Lund", "sort": "LOC"}])])


def test_spans_that_are_passed_over_are_reported():
    corpus = read_records([{"text": TEXT, "label": [], "guess": [SPANS[0][:3]]}, {"text": "So"}])
    assert ["'guess'" in corpus.notes[0], "no field of spans" in corpus.notes[1]] == [True, True]


def test_numeric_labels_need_names():
    records = [(TEXT, [(0, 8, 1), {"start": 13, "end": 17, "label": 0}])]
    assert found(records, labels="LOC,PER") == EXPECTED
    with pytest.raises(InputError, match="--labels"):
        read_records(records)


def test_entities_without_offsets_follow_the_stated_rule():
    text = "York met york in New York, not Yorkshire; Ada\nRoy left York."
    mentions = [
        ("York", "PER"),
        ("York", "LOC"),
        ("New York", "LOC"),
        ("ada roy", "PER"),
        ("Bo", "PER"),
    ]
    corpus = read_records([(text, mentions)])
    assert [(e.start, e.text, e.label) for e in corpus[0].entities] == [
        (0, "York", "PER"),
        (17, "New York", "LOC"),
        (42, "Ada\nRoy", "PER"),
        (55, "York", "LOC"),
    ]
    assert "record 0: dropped an entity that was not found in its text." in corpus.notes
    assert found([("Lund or Lund", [("Lund", "LOC")])]) == [("Lund", "LOC")] * 2


def test_pieces_of_words_are_joined_but_labels_that_look_like_tags_are_not():
    pieces = [(0, 2, "B-PER"), (2, 4, "B-ORG"), (5, 8, "I-PER"), (9, 12, "O"), (13, 17, "I-LOC")]
    assert found([(TEXT, pieces)]) == EXPECTED
    assert found([(TEXT, [(0, 4, "B-cell")])]) == [("Inés", "B-cell")]


@pytest.mark.parametrize("with_text", [False, True])
@pytest.mark.parametrize("inclusive", [False, True])
def test_spans_over_tokens_show_their_kind_of_end(inclusive, with_text):
    rng = random.Random(0)
    records, expected = [], []
    for _ in range(40):
        words = rng.choices(["Lund", "beckons", "again", "Malmö"], k=rng.randint(2, 6))
        first = rng.randrange(len(words))
        stop = rng.randint(first + 1, len(words))
        record = {"tokens": words, "spans": [[first, stop - inclusive, "X"]]}
        records.append(record | ({"text": " ".join(words)} if with_text else {}))
        expected.append((" ".join(words[first:stop]), "X"))
    assert found(records) == expected
    assert read_records(records)[0].words == records[0]["tokens"]


def test_spans_over_tokens_that_fit_both_ways_need_the_option():
    records = [(WORDS, [(0, 1, "PER")])]
    with pytest.raises(InputError, match="--offsets tokens-inclusive"):
        read_records(records)
    assert found(records, offsets="tokens-inclusive") == EXPECTED[:1]
    assert found(records, offsets="tokens") == [("Inés", "PER")]
    assert found([{"tokenized_text": WORDS, "ner": [[0, 1, "PER"]]}]) == EXPECTED[:1]


def test_characters_are_not_taken_for_tokens():
    assert found([{"text": TEXT, "tokens": WORDS, "spans": [[0, 4, "PER"]]}]) == [("Inés", "PER")]
    assert found([{"tokens": WORDS, "spans": [span[:3] for span in SPANS]}]) == EXPECTED


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"entities": {"Apple": "company"}}, [("Apple", "company")]),
        ({"entities": [["Apple Inc.", "company"]]}, []),
        ({"entities": [["T1", "ORG", 0, 5, "Apple"]]}, [("Apple", "ORG")]),
        (
            {
                "tokens": ["Apple", "is", "a", "company"],
                "ner_tags": ["B-ORG", *"OOO"],
                "entities": [],
            },
            [("Apple", "ORG")],
        ),
    ],
)
def test_a_label_is_told_from_what_stands_beside_it(fields, expected):
    (document,) = read_records([{"text": "Apple is a company"} | fields])
    assert [(entity.text, entity.label) for entity in document.entities] == expected


def test_keys_that_name_tokens_count_tokens_in_chinese_too():
    span = {"token_start": 2, "token_end": 3, "label": "ORG"}
    record = {
        "text": "我在北京大学读书",
        "tokens": ["我", "在", "北京", "大学", "读书"],
        "spans": [span],
    }
    assert read_records([record])[0].entities[0].text == "北京大学"
