import json
import subprocess
import sys
from dataclasses import replace

import pytest

from gru_tagger import Corpus, Document, Entity
from gru_tagger.evaluation import calibration_error, matches, score
from gru_tagger.evaluation.calibration import reliability_curve
from gru_tagger.schemes import tags_to_spans


def tagged(words, tags):
    return Document.from_words(words.split(), tags_to_spans(tags.split()))


def test_part_of_a_gold_token_counts_as_the_whole_token(marked):
    gold = tagged("a Paris-based firm", "O B-LOC O")
    assert score([gold], [marked("a [Paris LOC]-based firm").entities]).f1 == 1


def test_gold_spans_need_the_exact_characters(marked):
    gold = marked("a [Paris-based LOC] firm")
    assert score([gold], [marked("a [Paris LOC]-based firm").entities]).f1 == 0


def test_an_entity_is_split_at_a_gold_sentence_edge(marked):
    gold = replace(tagged("to Oslo Bergen too", "O B-LOC B-LOC O"), sentence_starts=(0, 2))
    scores = score([gold], [marked("to [Oslo Bergen LOC] too").entities])
    assert (scores.correct, scores.predicted) == (2, 2)


def test_a_token_takes_the_class_of_the_first_entity_touching_it(marked):
    gold = Corpus((tagged("well-known old dogs", "B-ADJ B-ADJ B-NOUN"),), token_classes=True)
    predicted = marked("[well ADJ][- PUNCT][known VERB] [old dogs NOUN]")
    assert score(gold, [predicted.entities]).as_dict()["accuracy"] == pytest.approx(2 / 3)


def test_no_entities_score_zero_in_plain_json():
    result = json.loads(json.dumps(score([Document("Hi")], [[]]).as_dict(), allow_nan=False))
    assert (result["precision"], result["recall"], result["f1"]) == (0, 0, 0)
    assert result["labels"] == {}


def test_predictions_for_too_few_documents_are_refused():
    with pytest.raises(ValueError, match="shorter"):
        score([Document("a"), Document("b")], [[]])


def test_matches_judge_snapped_entities():
    gold = tagged("Oslo's fjord", "B-LOC O")
    predicted = [Entity(0, 4, "LOC", "Oslo", 0.9), Entity(7, 12, "LOC", "fjord", 0.3)]
    scores, correct = matches([gold], [predicted])
    assert (scores.tolist(), correct.tolist()) == ([0.9, 0.3], [True, False])


def test_calibration_error_weights_bins_by_their_size():
    scores, correct = [0.9, 0.95, 1.0, 0.25], [True, True, False, True]
    assert [row.entities for row in reliability_curve(scores, correct)] == [1, 3]
    assert calibration_error(scores, correct) == pytest.approx((3 * (0.95 - 2 / 3) + 0.75) / 4)
    assert calibration_error([], []) == 0


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("gru_tagger.evaluation", {"tensorflow", "sklearn", "jinja2", "rich"}),
        ("gru_tagger.cli.evaluate", {"tensorflow", "sklearn", "jinja2", "numpy"}),
    ],
)
def test_imports_stay_light(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not heavy.intersection(loaded)
