import json
import pickle

import pytest
import tensorflow as tf
from click.testing import CliRunner

import gru_tagger
from gru_tagger import InputError, Tagger
from gru_tagger.cli import main

RULES = [
    {"label": "ORDER", "regex": "KB-[0-9]{5}"},
    {"label": "BIRD", "pattern": "tern", "ignore_case": True},
    {"label": "O", "pattern": "Bergen"},
]
TEXTS = ["The Northern Tern left Bergen with KB-12345.", "", "The Silver Gannet reached Hamburg."]


def named(results):
    return [[(entity.text, entity.label) for entity in found] for found in results]


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def rules_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.jsonl"
    path.write_text("\n".join(map(json.dumps, RULES)))
    return path


@pytest.fixture(scope="module")
def ruled(small_folder, rules_file):
    return gru_tagger.load(small_folder, rules=rules_file)


def test_rules_win_over_the_network_and_leave_the_rest(ruled, small_tagger):
    plain, found = small_tagger.predict(TEXTS), ruled.predict(TEXTS)
    assert {("Northern Tern", "VESSEL"), ("Bergen", "PORT")} <= set(named(plain)[0])
    assert named(found)[0] == [("Tern", "BIRD"), ("KB-12345", "ORDER")]
    assert [entity.score for entity in found[0]] == [1, 1]
    assert found[1:] == plain[1:] and plain[2]
    assert ruled.labels == [*small_tagger.labels, "BIRD", "ORDER"]
    assert ruled.tag_tokens([["of", "KB-12345"]]) == [["O", "B-ORDER"]]


def test_single_short_texts_agree_once_compiled(ruled):
    together = named(ruled.predict(TEXTS))
    ruled.warm_up()
    assert named(ruled.predict([text])[0] for text in TEXTS) == together


def test_rules_are_saved_and_newer_ones_come_first(ruled, small_tagger, tmp_path):
    ruled.save(tmp_path)
    loaded = gru_tagger.load(tmp_path, rules=[{"label": "CITY", "pattern": "Bergen"}, RULES[0]])
    assert len(loaded.rules) == 4
    assert [label for _, label in named(loaded.predict(TEXTS))[0]] == ["BIRD", "CITY", "ORDER"]
    assert pickle.loads(pickle.dumps(ruled)).predict(TEXTS) == ruled.predict(TEXTS)

    (tmp_path / "model.rules.jsonl").rename(tmp_path / "moved")
    with pytest.raises(InputError, match=r"it has no model\.rules\.jsonl"):
        gru_tagger.load(tmp_path)
    (tmp_path / "moved").rename(tmp_path / "model.rules.jsonl")
    small_tagger.save(tmp_path)
    assert gru_tagger.load(tmp_path).rules == ()


def test_the_saved_model_agrees_and_tflite_refuses(ruled, small_folder, rules_file, tmp_path):
    export = ["export", "--model", small_folder, "--rules", rules_file, "--out", tmp_path]
    refusal = run(*export, "--format", "tflite")
    assert refusal.exit_code == 2 and "this model has rules" in refusal.stderr

    served = tf.saved_model.load(run(*export).stdout.strip())
    reply = served.signatures["serving_default"](text=tf.constant(TEXTS))
    rows = zip(*(reply[name].numpy().tolist() for name in ("start", "end", "label")), strict=True)
    assert [
        [(a, b, label.decode()) for a, b, label in zip(*row, strict=True) if label] for row in rows
    ] == [[entity[:3] for entity in found] for found in ruled.predict(TEXTS)]


def test_tag_and_evaluate_take_rules(small_folder, rules_file, tmp_path):
    options = ["--model", small_folder, "--rules", rules_file]
    tagged = run("tag", "--text", TEXTS[0], "--label", "ORDER", *options)
    assert [e["text"] for e in json.loads(tagged.stdout)["entities"]] == ["KB-12345"]

    gold = tmp_path / "gold.jsonl"
    gold.write_text(json.dumps({"text": TEXTS[0], "label": [[13, 17, "BIRD"], [35, 43, "ORDER"]]}))
    assert json.loads(run("evaluate", gold, "--json", *options).stdout)["f1"] == 1


@pytest.mark.slow
def test_training_keeps_the_rules_but_learns_and_scores_without_them(ruled, harbour):
    kept = gru_tagger.train(harbour, harbour[:20], init=ruled, epochs=1, add_labels=True)
    assert kept.rules == ruled.rules == Tagger.build(harbour, init=ruled).rules
    assert kept.tags == ruled.tags and "BIRD" not in kept.scores["dev"]["labels"]
    assert "agreement" not in kept.scores
