"""What annotation tools really export: repeated texts, stale fields and odd offsets."""

import json
import random

import pytest
import regex

from gru_tagger import InputError
from gru_tagger.corpus import read_corpus, read_records

TEXT = "Inés saw Lund"
INES, LUND, WRONG = [0, 4, "PER"], [9, 13, "LOC"], [0, 4, "ORG"]
EXPECTED = [("Inés", "PER"), ("Lund", "LOC")]


def found(corpus):
    return [[(e.text, e.label) for e in document.entities] for document in corpus]


def doccano(number, *spans, text=TEXT, **imported):
    return {"id": number, "text": text, **imported, "label": list(spans), "Comments": []}


def objects(*spans):
    return [{"start": a, "end": b, "label": label, "text": TEXT[a:b]} for a, b, label in spans]


def region(start, end, label):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}


def task(*values, **data):
    return {
        "data": data or {"text": TEXT},
        "annotations": [{"result": [{"value": v} for v in values]}],
    }


def test_a_doccano_team_gives_each_text_once_in_its_order(save):
    members = {
        "a": [doccano(1), doccano(2, WRONG), doccano(3)],
        "b": [doccano(1), doccano(2, INES), doccano(3)],
        "c": [doccano(1, INES, LUND), doccano(2, INES), doccano(3)],
    }
    paths = [save(records, f"team/{name}.jsonl") for name, records in members.items()]
    for corpus in (read_corpus("team"), read_corpus(paths)):
        assert found(corpus) == [EXPECTED, EXPECTED[:1], []]
        assert corpus[0].path == "team/c.jsonl"
        assert [note for note in corpus.notes if "disagree" in note] == [
            "team/b.jsonl:2: of annotations that disagree, kept the one that most people gave, "
            "or else the one with most spans."
        ]


def test_a_skipped_record_leaves_no_empty_copy_of_its_text():
    records = [doccano(1), doccano(1, [0, 40, "PER"]), doccano(2, INES)]
    assert found(read_records(records, skip_bad=True)) == [EXPECTED[:1]]


def test_a_damaged_cell_of_regions_is_not_read_as_empty():
    row = {"text": TEXT, "annotator": "1", "annotation_id": "1"}
    cell = json.dumps([region(*INES)])
    assert found(read_records([row | {"label": f" {cell} "}])) == [EXPECTED[:1]]
    with pytest.raises(InputError, match="must be a list of spans"):
        read_records([row | {"label": cell[:-9]}])


def test_an_annotators_name_alone_does_not_make_a_record_label_studios():
    record = {"text": TEXT, "spans": [INES], "annotator": "a", "annotation_id": 1}
    assert found(read_records([record])) == [EXPECTED[:1]]


def test_passes_for_different_labels_are_joined():
    assert found(read_records([doccano(1, INES), doccano(1, LUND)])) == [EXPECTED]
    assert found(read_records([doccano(1, INES), doccano(1, WRONG, LUND)]))[0][0][1] == "ORG"


def test_a_text_under_two_ids_and_an_id_with_two_texts_all_stay():
    assert len(read_records([doccano(1), doccano(2, INES), doccano(2, text="Other")])) == 3


@pytest.mark.parametrize(
    "stale",
    [
        {"entities": objects(WRONG)},
        {"entities": []},
        {"spans": objects(WRONG)},
        {"tokens": TEXT.split(), "ner_tags": ["B-ORG", "O", "O"]},
    ],
)
def test_doccano_corrections_beat_an_imported_field(stale):
    corrected, cleared = doccano(1, INES, LUND, **stale), doccano(2, **stale)
    assert found(read_records([corrected, cleared])) == [EXPECTED, []]
    assert found(read_records([dict(sorted(corrected.items()))])) == [EXPECTED]


def test_each_tool_is_read_from_its_own_field():
    offsets = [{"id": 1, "label": "PER", "start_offset": 0, "end_offset": 4}]
    stale = {"text": TEXT, "entities": objects(WRONG)}
    records = [
        {"text": TEXT, "label": [WRONG], "entities": offsets, "relations": [], "Comments": []},
        stale | {"_input_hash": 1, "spans": objects(INES), "answer": "accept"},
        stale | {"mine": [region(*INES)], "annotator": 1, "annotation_id": 1},
        {
            "story": TEXT,
            "mine": json.dumps([region(*INES)]),
            "annotator": "1",
            "annotation_id": "1",
        },
        doccano(1, WRONG) | {"entities": objects(INES)},  # tagged after its export
    ]
    assert found(read_records(records)) == [EXPECTED[:1]] * 5


def test_label_studio_rows_give_the_latest_annotation_even_if_it_is_empty():
    def row(number, time, *spans):
        labels = {"label": [region(*span) for span in spans]} if spans else {}
        return {
            "text": TEXT,
            "id": number,
            **labels,
            "annotator": 1,
            "annotation_id": 1,
            "updated_at": time,
        }

    never = {"text": TEXT, "id": 3, "annotator": None, "annotation_id": None}
    rows = [row(1, "2", INES, LUND), row(1, "1", WRONG), row(2, "1", INES), row(2, "2"), never]
    assert found(read_records(rows)) == [EXPECTED, []]


def test_label_studio_regions_of_every_kind():
    place = {"start": 9, "end": 13, "text": "Lund"}
    extra = {"start": 0, "end": 4, "taxonomy": [["Poet"]]}
    unlabelled = [{"start": 5, "end": 8, "labels": []}, {"start": 5, "end": 7, "choices": ["x"]}]
    values = [extra, region(*INES), place | {"taxonomy": [["Place", "LOC"]]}, *unlabelled]
    corpus = read_records([task(*values, {"choices": ["news"]})])
    assert found(corpus) == [EXPECTED]
    assert corpus.notes == ("record 0: dropped a span that has no label (2 in all).",)


def test_label_studio_spans_go_to_the_text_that_they_name():
    results = [{"to_name": "story", "value": region(*INES)}]
    record = {"data": {"text": "A title", "story": TEXT}, "annotations": [{"result": results}]}
    assert found(read_records([record])) == [EXPECTED[:1]]


@pytest.mark.parametrize("link", ["https://example.org/a.txt", "/data/upload/1/a.txt", "s3://b/a"])
@pytest.mark.parametrize("values", [[], [{"start": 0, "end": 4, "labels": ["PER"]}]])
def test_a_link_is_not_taken_for_its_text(link, values):
    with pytest.raises(InputError, match="record 0: the task's text is the URL"):
        read_records([task(*values, text=link)])


def test_yes_or_no_answers_are_joined_and_their_gaps_reported():
    def answer(verdict, span, text_hash=1):
        record = {"text": TEXT, "_input_hash": text_hash, "_view_id": "ner", "answer": verdict}
        return record | {"spans": objects(span)}

    answers = [answer("accept", LUND), answer("reject", WRONG), answer("accept", INES)]
    corpus = read_records([*answers, answer("accept", INES), answer("reject", LUND, 2)])
    assert found(corpus) == [EXPECTED]
    assert "is unannotated" in corpus.notes[-1]


COUNTS = {
    "code points": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "crlf once": lambda text: len(text.replace("\r\n", "\n")),
    "utf-16, crlf once": lambda text: len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2,
    "graphemes": lambda text: len(regex.findall(r"\X", text)),
    "utf-8": lambda text: len(text.encode()),
}


@pytest.mark.parametrize("with_copies", [False, True])
@pytest.mark.parametrize("counting", COUNTS)
def test_offsets_are_found_whatever_they_count(counting, with_copies):
    rng, count = random.Random(0), COUNTS[counting]
    fillers = ["🦊 ", "👩‍👩‍👧 ", "e\u0301te\u0301 ", "नमस्ते ", "\r\n", "going ", "to ", "🇸🇪 "]
    for _ in range(20):
        records = []
        for _ in range(8):
            before = "".join(rng.choices(fillers, k=rng.randint(0, 6)))
            span = {"start": count(before), "end": count(before + "Malmö"), "label": "LOC"}
            span |= {"text": "Malmö"} if with_copies else {}
            records.append({"text": before + "Malmö beckons again", "spans": [span]})
        assert found(read_records(records)) == [[("Malmö", "LOC")]] * 8


def test_a_record_may_count_unlike_the_rest_if_its_copies_prove_it():
    def record(start):
        return {
            "text": "a\r\nb\r\nLund c",
            "spans": [{"start": start, "end": start + 4, "text": "Lund", "label": "LOC"}],
        }

    assert found(read_records([record(6), record(4), record(6)])) == [EXPECTED[1:]] * 3


def test_line_ends_that_fit_both_ways_are_reported():
    records = [{"text": "去\r\n东京都了", "label": [[3, 5, "LOC"]]}]
    assert "--offsets graphemes" in read_records(records).notes[0]
    assert found(read_records(records, offsets="graphemes")) == [[("京都", "LOC")]]


def test_a_span_past_its_text_is_not_explained_away():
    with pytest.raises(InputError, match="does not fit"):
        read_records([(TEXT, [INES, [10, 14, "LOC"]])])


def test_many_bad_spans_are_reported_at_once_or_left_out(save):
    bad = {"text": TEXT, "label": [[0, 40, "PER"], [9, 50, "LOC"]]}
    lines = [json.dumps(record) for record in [bad] * 4 + [{"text": TEXT, "label": [INES]}]]
    path = save("\n".join([*lines, '{"text": "cut sho', lines[-1]]))
    with pytest.raises(InputError) as caught:
        read_corpus(path)
    *shown, total = str(caught.value).splitlines()
    assert [line[:6] for line in shown] == ["data:1", "data:1", "data:2", "data:2", "data:3"]
    assert total == "In all: 9 faults in 5 records. --skip-bad leaves them out."
    corpus = read_corpus(path, skip_bad=True)
    assert [document.line for document in corpus] == [5, 7]
    assert corpus.notes[-1].startswith("data:1: left out 5 bad records")


@pytest.mark.parametrize("skip_bad", [False, True])
def test_skipping_is_no_remedy_when_every_record_is_bad(skip_bad):
    with pytest.raises(InputError, match="--text-field") as caught:
        read_records([{"title": "x", "label": []}] * 3, skip_bad=skip_bad)
    assert "--skip-bad" not in str(caught.value)
