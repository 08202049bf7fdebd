import json

import pytest

import gru_tagger
from gru_tagger import Corpus, Document, Entity, InputError
from gru_tagger.evaluation import score
from gru_tagger.teaching.labelling import label_texts
from gru_tagger.training.mixing import mix

TEXTS = [f"Ada {number} é" for number in range(150)]


def label(texts):
    return [Document(text, (Entity(0, 3, "PER", "Ada"),)) for text in texts]


def test_labelling_goes_on_from_a_half_written_file(tmp_path):
    out, asked = tmp_path / "labelled.jsonl", []
    assert list(label_texts(TEXTS, label, "teacher", out))[-1] == len(TEXTS)
    whole = out.read_bytes()
    out.write_bytes(whole[: whole.index(b"Ada 100")])
    list(label_texts(TEXTS, lambda texts: asked.extend(texts) or label(texts), "teacher", out))
    assert asked == TEXTS[100:] and out.read_bytes() == whole


@pytest.mark.parametrize("content", ["notes", json.dumps({"teacher": "t", "text": "?"}) + "\n"])
def test_labelling_leaves_any_other_file_alone(tmp_path, content):
    out = tmp_path / "mine.jsonl"
    out.write_text(content)
    with pytest.raises(InputError, match=r"mine\.jsonl:1"):
        list(label_texts(TEXTS, label, "t", out))
    assert out.read_text() == content


def test_gold_is_repeated_beside_a_teachers_bulk(harbour):
    mixed = mix(harbour[:5], harbour.documents * 3)
    assert len(mixed) == 5 * 5 + 300


def test_the_student_learns_what_only_the_teacher_shows(harbour):
    settings = {"units": 24, "width": 32, "layers": 1}
    options = {"model_labelled": harbour[3:], "epochs": 10, "learning_rate": 0.02}
    student = gru_tagger.train(harbour[:3], Corpus(()), **options, **settings)
    assert score(harbour[3:], student.predict(d.text for d in harbour[3:])).f1 > 0.8


@pytest.mark.slow
def test_a_real_teacher_labels_through_the_command(tmp_path):
    pytest.importorskip("transformers")
    from click.testing import CliRunner

    from gru_tagger.cli import main

    text, out = tmp_path / "text.txt", tmp_path / "labelled.jsonl"
    text.write_text("Angela Merkel flew to Paris.\n\n" + "and so on " * 200 + "in Norway\n")
    result = CliRunner().invoke(main, ["label", str(text), "--lines", "--out", str(out)])
    assert result.exit_code == 0, result.output
    found = [
        entity[2:4] for document in gru_tagger.read_corpus(out) for entity in document.entities
    ]
    assert found == [("PER", "Angela Merkel"), ("LOC", "Paris"), ("LOC", "Norway")]


def test_the_student_is_not_shown_a_teachers_labels_on_dev(harbour, small_tagger, monkeypatch):
    shown = []

    def follow_recipe(corpus, dev, options, *others):
        shown.extend(options.model_labelled)
        return small_tagger

    monkeypatch.setattr("gru_tagger.training.run.follow_recipe", follow_recipe)
    gru_tagger.train(harbour[:5], harbour[5:6], model_labelled=harbour[5:7], init="none")
    assert [bool(document.entities) for document in shown] == [False, True]
