import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from gru_tagger import Entity

GOLD = "Ada B-PER\nleft O\nOslo B-LOC\n\nSwedes B-MISC\nwon O\n"
BOTH = "Ada B-PER B-PER\nleft O O\nOslo B-LOC O\n\nSwedes B-MISC O\nwon O O\n"


@dataclass
class WordList:
    """Stands in for a `Tagger`."""

    words: dict
    token_classes: bool = False

    @property
    def labels(self):
        return sorted(set(self.words.values()))

    def predict(self, texts):
        found = (re.finditer("|".join(self.words), text) for text in texts)
        return [[Entity(*m.span(), self.words[m[0]], m[0], 0.75) for m in ms] for ms in found]


@pytest.fixture(autouse=True)
def models(monkeypatch):
    folders = {
        None: WordList({"Ada": "PER", "Oslo": "LOC"}),
        "onto": WordList({"Ada": "PERSON", "Oslo": "GPE", "won": "EVENT"}),
        "pos": WordList({"Dogs": "NOUN", "bark": "NOUN"}, token_classes=True),
    }
    monkeypatch.setattr("gru_tagger.cli.evaluate.load_tagger", lambda name, _: folders[name])


def test_a_label_the_model_lacks_is_reported_and_missed(evaluate):
    run = evaluate("gold --json", gold=GOLD)
    result = json.loads(run.stdout)
    assert (result["precision"], result["recall"]) == (1, pytest.approx(2 / 3))
    assert result["unknown_labels"] == {"MISC": 1}
    assert result["calibration"]["error"] == 0.25
    assert result["mistakes"][0]["place"] == "gold:5"
    assert "count as missed: MISC (1)" in run.stderr


def test_labels_are_mapped_and_ignored_on_both_sides(evaluate):
    rules = "--map-label PERSON=PER --map-label GPE=LOC --ignore-label EVENT --ignore-label MISC"
    run = evaluate(f"gold --model onto --json {rules}", gold=GOLD)
    assert (json.loads(run.stdout)["f1"], run.stderr) == (1, "")


def test_label_problems_are_pointed_out(evaluate):
    notes = evaluate("gold --model onto --ignore-label Misc", gold=GOLD).stderr
    assert "Neither side has the label 'Misc'" in notes
    assert "count as wrong: EVENT, GPE, PERSON" in notes


@pytest.mark.parametrize(
    "arguments",
    [
        "both",
        "both both",
        "gold --predictions both",
        "both --tag-column 2 --predictions both --predictions-column 3",
        "both --tag-column 2 --input-format conll --predictions spans",
    ],
)
def test_gold_and_predicted_columns(evaluate_json, arguments):
    ada = {"start": 0, "end": 3, "label": "PER"}
    spans = json.dumps({"text": "Ada left Oslo Swedes won", "entities": [ada]})
    assert evaluate_json(arguments, gold=GOLD, both=BOTH, spans=spans)["f1"] == 0.5


@pytest.mark.parametrize("arguments", ["-", "gold --predictions -"])
def test_columns_can_come_through_a_pipe(evaluate_json, arguments):
    assert evaluate_json(arguments, stdin=BOTH, gold=GOLD)["f1"] == 0.5


def test_training_data_splits_recall(evaluate_json):
    result = evaluate_json("both --train train", both=BOTH, train="Ada B-PER\nRome B-LOC\n")
    assert (result["seen"]["recall"], result["unseen"]["recall"]) == (1, 0)
    assert result["unknown_labels"] == {"MISC": 1}


def test_a_paired_test_between_a_model_and_a_file(evaluate, evaluate_json):
    files = {"gold": "\n".join([GOLD] * 30), "both": "\n".join([BOTH] * 30)}
    comparison = evaluate_json("gold --baseline-predictions both", **files)["comparison"]
    assert comparison["difference"] == pytest.approx(0.8 - 0.5)
    assert 0 < comparison["interval"]["low"] < 0.3 < comparison["interval"]["high"]
    assert comparison["p_value"] < 0.001
    assert (
        "Worse than the baseline"
        in evaluate("gold --model onto --baseline-predictions both").stdout
    )


def test_token_classes_report_accuracy(evaluate):
    gold = "Dogs NOUN\nbark VERB\n"
    assert "Accuracy 50.00" in evaluate("gold --model pos --token-classes", gold=gold).stdout


@pytest.mark.parametrize(("least", "status"), [(0.5, 0), (0.51, 1)])
def test_the_gate_still_writes_the_reports(evaluate, least, status):
    result = evaluate(f"both --min-f1 {least} --html out/page.html", both=BOTH)
    assert result.exit_code == status
    assert re.search(r"micro average +100.00 +33.33 +50.00", result.stdout)
    assert "Swedes" in Path("out/page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gold --model onto --predictions gold", "not both"),
        ("gold --min-f1 85", "from 0 to 1"),
        ("gold --predictions absent", "absent"),
        ("gold --html gold", "also an input"),
        ("gold --model pos", "--token-classes"),
        ("gold --token-classes", "not token classes"),
        ("both --model onto", "--tag-column"),
        ("gold both", "--tag-column"),
        ("gold --tag-column 2 --predictions both", "--predictions-column"),
    ],
)
def test_bad_input_gets_a_message(evaluate, arguments, message):
    result = evaluate(arguments, gold=GOLD, both=BOTH)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_skipping_bad_gold_also_skips_its_predictions(evaluate):
    theirs = json.dumps([{"text": text, "label": [[0, 3, "PER"]]} for text in ("Ada", "Bob")])
    files = {"theirs": theirs, "gold": theirs.replace("3", "30", 1)}
    assert evaluate("gold --predictions theirs", **files).exit_code == 2
    result = evaluate("gold --predictions theirs --skip-bad --min-f1 1", **files)
    assert result.exit_code == 0
    assert "left out 1 bad record" in result.stderr
