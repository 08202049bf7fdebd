import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gru_tagger import Corpus, Document, Entity
from gru_tagger.cli import main
from gru_tagger.corpus import format_document, read_corpus, relabel, unlabelled_runs
from gru_tagger.corpus.checks import similar_labels

PIECES = [
    "Lund",
    "U.S.",
    "'s",
    "-",
    " ",
    " ",
    "\r\n",
    "\t",
    "🦊",
    "东",
    "#",
    '"',
    "\u200b",
    "\0",
    "O",
]


def run(*arguments):
    return CliRunner().invoke(main, arguments)


def random_document(rng):
    text = "Go " + "".join(rng.choices(PIECES, k=12))
    edges = sorted(rng.sample(range(len(text) + 1), 6))
    found = [Entity(a, b, "A b", text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return Document(text, tuple(e for e in found if e.text == e.text.strip()))


@pytest.mark.parametrize("to", ["jsonl", "doccano", "conll"])
def test_a_round_trip_keeps_every_entity(save, to):
    rng = random.Random(0)
    documents = [random_document(rng) for _ in range(300)]
    corpus = read_corpus(save("".join(format_document(d, to) for d in documents)))
    for before, after in zip(documents, corpus, strict=True):
        if to == "conll":  # a sentence is one line, so line breaks in an entity become spaces
            assert [(e.text.split(), e.label) for e in after.entities] == [
                (e.text.split(), e.label) for e in before.entities
            ]
        else:
            assert (after.text, after.entities) == (before.text, before.entities)


def test_json_lines_carry_fields_and_scores():
    document = Document("Lund\ud800", (Entity(0, 4, "LOC", "Lund", 0.5),))
    line = format_document(document, "jsonl", fields={"id": 7}, scores=True)
    entity = {"start": 0, "end": 4, "label": "LOC", "text": "Lund", "score": 0.5}
    assert json.loads(line.encode()) == {"id": 7, "text": "Lund\ud800", "entities": [entity]}


def test_convert_writes_iob2_and_relabels(save):
    path = save("Ada I-PERSON\nBo B-PERSON\nMay I-DATE\n")
    result = run("convert", path, "--to=conll", "--map-label=PERSON=PER", "--ignore-label=DATE")
    assert result.stdout == "Ada\tB-PER\nBo\tB-PER\nMay\tO\n\n"


def test_convert_keeps_token_classes_bare(save):
    content = "we\tPRON\nran\tVERB\n\n"
    assert run("convert", save(content), "--to=conll", "--token-classes").stdout == content


@pytest.mark.parametrize("command", ["convert", "inspect"])
def test_commands_can_skip_bad_records(save, command):
    path = save([{"text": "Ada", "label": [[0, end, "PER"]]} for end in (3, 30)])
    assert run(command, path).exit_code == 2
    result = run(command, path, "--skip-bad")
    assert (result.exit_code, "data:2: left out 1 bad record" in result.output) == (0, True)


def test_labels_can_swap():
    corpus = Corpus((Document("xy", (Entity(0, 1, "A", "x"), Entity(1, 2, "B", "y"))),))
    assert [e.label for e in relabel(corpus, {"A": "B", "B": "A"})[0].entities] == ["B", "A"]


def test_out_never_destroys_a_file(save):
    good, bad, old = save("Ada B-PER\n", "in/good"), save("Ada\n", "bad"), save("old", "old")
    Path("link").symlink_to(good)
    for source, out in [(good, good), (good, "link"), ("in", good), (bad, old)]:
        assert run("convert", source, "--out", out).exit_code == 2
    assert (Path(good).read_text(), Path(old).read_text()) == ("Ada B-PER\n", "old")
    assert run("convert", good, "--out", os.devnull).exit_code == 0
    assert run("convert", good, "--out", old).exit_code == 0
    assert read_corpus(old)[0].entities == read_corpus(good)[0].entities


def test_inspect_finds_each_kind_of_trouble(save):
    train = save("Ada B-PER\nran O\n\nAda B-Per\nran O\n\nto O\nLund I-LOC\n", "train")
    found = json.loads(run("inspect", train, save("Ada B-PER\nran O\n", "dev"), "--json").stdout)
    assert (found["tokens"], found["labels"]) == (8, {"PER": 2, "Per": 1, "LOC": 1})
    assert found["files"][0]["scheme"] == "IOB2"
    assert found["similar_labels"] == [["PER", "Per"]]
    assert found["rare_labels"]["LOC"] == 1
    assert [(item["file"], item["line"]) for item in found["illegal_sequences"]] == [("train", 8)]
    assert found["conflicting_texts"] == [{"text": "Ada ran", "places": ["train:1", "train:4"]}]
    assert found["overlaps"][0]["shared"] == 1
    assert "train:8" in run("inspect", train).stdout


def test_inspect_shows_control_characters_as_text(save):
    output = run("inspect", save([{"text": "x", "label": [[0, 1, "\x1b]0;[red]"]]}])).stdout
    assert "\\x1b]0;[red]" in output


def test_similar_labels():
    labels = ["PER", "PERSON", "Organisation", "organization", "ORD", "GENE1", "GENE2", "GPE"]
    assert similar_labels(labels) == [("Organisation", "organization"), ("PER", "PERSON")]


def test_only_an_unlikely_run_without_labels_is_reported():
    def corpus(pattern):
        entities = {"x": (Entity(0, 1, "A", "a"),), ".": ()}
        return [Document("a", entities[c], path="f", line=n) for n, c in enumerate(pattern, 1)]

    (warning,) = unlabelled_runs(corpus("xxxx." * 10 + "x" + "." * 30))
    assert warning.startswith("f:52: 30 records")
    assert unlabelled_runs(corpus(("x" + "." * 9) * 50 + "x" + "." * 30)) == []


def test_reading_needs_no_heavy_library():
    code = "import sys, gru_tagger.cli.inspect; assert not {'numpy', 'keras'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
