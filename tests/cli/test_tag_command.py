import json

import pytest
from click.testing import CliRunner

import gru_tagger
from gru_tagger.cli import main

SENTENCE = "The Northern Tern left Bergen on Monday."


@pytest.fixture
def tag(small_tagger, monkeypatch):
    monkeypatch.setattr("gru_tagger.cli.tag.load_tagger", lambda *_: small_tagger)
    return lambda *arguments, **options: CliRunner().invoke(
        main, ["tag", *map(str, arguments)], **options
    )


def names(line):
    return [entity["text"] for entity in json.loads(line)["entities"]]


def test_standard_input_is_one_document_or_one_a_line(tag):
    text = f"{SENTENCE}\n\n{SENTENCE}\n"
    assert names(tag(input=text).stdout) == ["Northern Tern", "Bergen"] * 2
    lines = tag("--lines", input=text).stdout.splitlines()
    assert [len(names(line)) for line in lines] == [2, 0, 2]


def test_other_fields_pass_through(tag, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,body\n7,{SENTENCE}\n")
    record = json.loads(tag(tmp_path / "in.csv", "--text-field", "body").stdout)
    assert (record["id"], len(record["entities"])) == ("7", 2)


def test_min_score_drops_entities(tag):
    assert names(tag("--text", SENTENCE, "--min-score", 1).stdout) == []


@pytest.mark.parametrize("form", ["jsonl", "conll", "doccano"])
def test_output_can_be_trained_on(tag, tmp_path, form):
    assert tag("--text", SENTENCE, "--format", form, "--out", tmp_path / "out").exit_code == 0
    (document,) = gru_tagger.read_corpus(tmp_path / "out")
    assert [entity.text for entity in document.entities] == ["Northern Tern", "Bergen"]


def test_text_stays_text(tag):
    text = f"{SENTENCE} <script>\x1b[2J"
    assert "<script>" not in tag("--text", text, "--format", "html").stdout
    shown = tag("--text", text, "--format", "text", color=True).stdout
    assert "[Bergen PORT]" in shown and "\x1b[2J" not in shown


def test_a_bad_record_leaves_the_old_output(tag, tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"text": "Oslo"}\n{"text": \n')
    out.write_text("old")
    result = tag(source, "--out", out)
    assert result.exit_code == 2 and "in.jsonl:2" in result.stderr
    assert out.read_text() == "old"
    assert "also an input" in tag(source, "--out", source).stderr
