import json
import random

import numpy as np
import pytest

import gru_tagger
from gru_tagger import Entity, InputError, read_corpus, read_records
from gru_tagger.corpus import format_corpus
from gru_tagger.evaluation import score

WORDS = ["Tern", "left", "Bergen", "for", "Oslo", "today"]
PARTLY = (WORDS, ["B-VESSEL", "O", "-", "-", "B-PORT", "-"])
ANSWER = {"text": "Tern left Oslo", "_view_id": "ner", "answer": "accept", "_input_hash": 1}
ANSWER |= {"spans": [{"start": 10, "end": 14, "label": "PORT"}]}


def stretches(document):
    return [document.text[start:end].strip() for start, end in document.unannotated]


def test_a_dash_is_unannotated_unless_it_is_the_only_tag_for_no_entity():
    assert stretches(read_records([PARTLY])[0]) == ["Bergen for", "today"]
    assert stretches(read_records([(WORDS[:2], ["B-VESSEL", "-"])])[0]) == []


def test_the_text_around_yes_or_no_answers_is_unannotated():
    assert stretches(read_records([ANSWER])[0]) == ["Tern left"]


def test_a_stretch_outside_its_text_is_refused():
    with pytest.raises(InputError, match="record 0: 'unannotated' must list"):
        read_records([{"text": "Oslo", "entities": [], "unannotated": [[2, 9]]}])


@pytest.mark.parametrize("to", ["jsonl", "conll", "doccano"])
def test_converting_keeps_what_is_unannotated(to, tmp_path):
    draw = random.Random(0)
    corpus = read_records([(WORDS, draw.choices(["O", "-", "B-PORT"], k=6)) for _ in range(50)])
    (tmp_path / "out").write_text("".join(format_corpus(corpus, to)))
    again = read_corpus(tmp_path / "out")
    assert [(d.entities, d.unannotated) for d in again] == [
        (d.entities, d.unannotated) for d in corpus
    ]


def test_a_prediction_there_is_neither_right_nor_wrong():
    gold = read_records([PARTLY])
    bergen, left = Entity(10, 16, "PORT", "Bergen"), Entity(5, 16, "PORT", "left Bergen")
    assert score(gold, [sorted([*gold[0].entities, bergen])]).f1 == 1
    assert score(gold, [sorted([*gold[0].entities, left])]).precision == pytest.approx(2 / 3)


def test_its_tokens_weigh_nothing_if_other_text_teaches_what_is_no_entity(small_tagger):
    ((_, _, weights),) = small_tagger.dataset(read_records([PARTLY]), augment=False)
    assert np.array_equal(weights, [[1, 1, 0, 0, 1, 0]])
    (batch,) = small_tagger.dataset(read_records([ANSWER]), augment=False)
    assert len(batch) == 2


@pytest.mark.slow
def test_a_model_still_finds_what_most_records_leave_unannotated(harbour):
    def record(index, document):
        kept = [e for e in document.entities if e.label != "PORT" or index % 5 == 0]
        hidden = [e[:2] for e in document.entities if e not in kept]
        return {"text": document.text, "entities": [e[:3] for e in kept], "unannotated": hidden}

    corpus = read_records(json.loads(json.dumps([record(*each) for each in enumerate(harbour)])))
    tagger = gru_tagger.train(corpus, [], epochs=8, units=32, width=48, dropout=0.1, verbose=False)
    assert score(harbour, tagger.predict(d.text for d in harbour)).labels["PORT"].recall > 0.7
