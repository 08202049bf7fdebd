"""What `tag` writes, and where the commands refuse to."""

import csv
import io
import json
import random
from decimal import Decimal
from pathlib import Path

import pytest

from gru_tagger import read_corpus

CLASHING = {
    "text": "a title",
    "body": "Ada left Oslo",
    "entities": {"hashtags": ["travel"]},
    "input_entities": "earlier",
    "label": "spam",
    "file": "scan B-PER 7",
    "offsets": "utf-16",
    "score": 31337,
}


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("form", ["jsonl", "csv", "conll", "doccano", "html", "text"])
def test_no_field_is_lost(stub_tag, write, form):
    write("a.jsonl", as_lines(CLASHING))
    stub_tag("a.jsonl", "--text-field", "body", "--format", form, "--out", "out")
    for value in ("a title", "travel", "earlier", "spam", "scan B-PER 7", "utf-16", "31337"):
        assert value in Path("out").read_text()
    if form in ("jsonl", "conll", "doccano"):
        (document,) = read_corpus("out")
        assert document.text == CLASHING["body"]
        assert [entity.text for entity in document.entities] == ["Ada", "Oslo"]


def test_only_fields_that_clash_are_renamed(stub_tag):
    record = json.loads(stub_tag("--text-field", "body", input=as_lines(CLASHING)).stdout)
    assert record["text"] == record["body"] == CLASHING["body"]
    assert (record["input_text"], record["label"]) == ("a title", "spam")
    assert record["input_entities"] == "earlier"
    assert record["input_input_entities"] == CLASHING["entities"]


@pytest.mark.parametrize("form", ["csv", "conll", "doccano", "html", "text"])
def test_every_format_names_the_file(stub_tag, write, form):
    assert "notes.txt" in stub_tag(write("notes.txt", "Ada"), "--format", form).stdout


@pytest.mark.parametrize("form", ["jsonl", "doccano"])
@pytest.mark.parametrize("text", ["Ada", "Ada \\ud83d"])
def test_odd_numbers_stay_valid_json(stub_tag, form, text):
    numbers = f"[1e400, {'9' * 30}, {'9' * 5000}, NaN, -Infinity]"
    line = stub_tag("--format", form, input=f'{{"text": "{text}", "n": {numbers}}}').stdout
    record = json.loads(line, parse_float=Decimal, parse_int=Decimal, parse_constant=pytest.fail)
    assert record["n"] == [Decimal("1e400"), Decimal("9" * 30), Decimal("9" * 5000), None, None]


def test_any_text_comes_back_on_one_harmless_line(stub_tag):
    rng = random.Random(0)
    pieces = ["Ada ", *'"\\\n\0\x1b\x7f\x85\x9b\xa0\u2028\u2029é😀\ud83d']
    for _ in range(100):
        text, key = ("".join(rng.choices(pieces, k=3)) for _ in range(2))
        (line,) = stub_tag(input=as_lines({"text": text, key: [key]})).stdout.splitlines()
        record = json.loads(line)
        assert (record["text"], record[key]) == (text, [key])
        assert [entity["score"] for entity in record["entities"]] == [0.6123] * text.count("Ada")
        assert not set(line) & set("\0\x1b\x7f\x9b")


def test_doccano_records_have_the_same_keys(stub_tag, run, write):
    write("a.jsonl", as_lines({"text": "Ada"}, {"text": "😀 Bo", "author": "me"}))
    first, second = map(json.loads, stub_tag("a.jsonl", "--format", "doccano").stdout.splitlines())
    assert list(first) == list(second) and second["label"] == [[3, 5, "PER"]]
    converted = run("convert", "-", "--to", "doccano", input=stub_tag("a.jsonl").stdout).stdout
    assert len({tuple(json.loads(line)) for line in converted.splitlines()}) == 1


def test_csv_has_an_entity_a_row_and_a_column_for_every_field(stub_tag, write):
    write(
        "a.jsonl",
        as_lines(
            {"id": 1, "msg": {"body": "Ada left Oslo"}},
            {"id": 2, "msg": {"body": "nobody"}},
            {"id": 3, "msg": {"body": "Bo", "to": ["x"]}, "label": 'a,\r"b"'},
        ),
    )
    found = rows(stub_tag("a.jsonl", "--text-field", "msg.body", "--format", "csv"))
    assert ",".join(found[0]) == "file,line,record,id,msg,input_label,start,end,label,score,text"
    assert [list(row.values()) for row in found] == [
        ["a.jsonl", "1", "1", "1", "", "", "0", "3", "PER", "0.6123", "Ada"],
        ["a.jsonl", "1", "1", "1", "", "", "9", "13", "LOC", "0.9000", "Oslo"],
        ["a.jsonl", "3", "3", "3", '{"to":["x"]}', 'a,\r"b"', "0", "2", "PER", "0.6123", "Bo"],
    ]


def test_formulas_stay_text(stub_tag, write):
    fields = {"=a": "+1+1", "b": " -A1", "c": "\t@x", "d": -5, "e": "-0.5"}
    write("=f.jsonl", as_lines({"text": "=SUM(A1)"} | fields))
    row = rows(stub_tag("=f.jsonl", "--format", "csv"))[0]
    shown = [row[name] for name in ("file", "text", "'=a", "b", "c", "d", "e")]
    assert shown == ["'=f.jsonl", "'=SUM", "'+1+1", "' -A1", "'\t@x", "-5", "-0.5"]


@pytest.mark.parametrize("form", ["csv", "conll", "doccano", "html", "text"])
def test_results_before_a_bad_record_come_out_in_every_format(stub_tag, form):
    result = stub_tag("--format", form, input='{"text": "Ada"}\n{"text"\n{"text": "Bob"}\n')
    assert result.exit_code == 2 and "Ada" in result.stdout and "Bob" not in result.stdout


def test_labels_and_scores_filter(stub_tag):
    def kept(*options):
        record = json.loads(stub_tag("--text", "Ada left Oslo", *options).stdout)
        return [entity["text"] for entity in record["entities"]]

    assert kept("--label", "PER") == ["Ada"]
    assert kept("--label", "PER", "--label", "LOC") == ["Ada", "Oslo"]
    assert kept("--min-score", 0.7) == ["Oslo"]
    result = stub_tag("--text", "Ada", "--label", "PERSON")
    assert result.exit_code == 2 and "no label 'PERSON'. It has: LOC, PER" in result.stderr


@pytest.mark.parametrize("target", ["m/model.keras", "m/meta.json", "link"])
@pytest.mark.parametrize(
    "command", ["tag --out", "convert --out", "label --out", "evaluate --html"]
)
def test_no_command_writes_over_a_model(run, capitals, write, command, target):
    write("m/model.keras", "")
    write("m/meta.json", "{")
    Path("link").symlink_to("m/model.keras")
    result = run(*command.split(), target, write("a.conll", "Ada B-PER\n"))
    assert result.exit_code == 2 and "part of a model" in result.stderr
    assert [path.read_text() for path in sorted(Path("m").iterdir())] == ["{", ""]


@pytest.mark.parametrize(
    "command",
    [
        "label in --out in/new.jsonl",
        "label names --out names",
        "evaluate in --labels names --html names",
    ],
)
def test_no_command_writes_into_what_it_reads(run, write, command):
    write("in/a.conll", "Ada 1\n")
    write("names", "O\nB-PER\n")
    assert "also an input" in run(*command.split()).stderr


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("tag --text a", "--min-score"),
        ("evaluate a.conll", "--min-f1"),
        ("train a.conll --out m", "--learning-rate"),
        ("train a.conll --out m", "--dropout"),
    ],
)
def test_nan_is_refused(run, write, command, option):
    write("a.conll", "Ada B-PER\n")
    result = run(*command.split(), option, "nan")
    assert result.exit_code == 2 and option.strip("-") in result.stderr
