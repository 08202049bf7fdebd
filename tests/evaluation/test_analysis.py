import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gru_tagger import Document
from gru_tagger.evaluation.analysis import analyse
from gru_tagger.evaluation.tables import threshold_table
from gru_tagger.schemes import tags_to_spans


@pytest.fixture
def compare(marked):
    def run(gold, predicted, **options):
        return analyse([marked(gold)], [marked(predicted).entities], **options)

    return run


@pytest.mark.parametrize(
    ("predicted", "errors"),
    [
        ("in [New York City LOC] now", {}),
        ("in New York City now", {"missed": 1}),
        ("[in LOC] [New York City LOC] now", {"spurious": 1}),
        ("in [New York City ORG] now", {"wrong_label": 1}),
        ("in [New York LOC] City now", {"wrong_boundary": 1}),
        ("in New York [City now ORG]", {"wrong_label_and_boundary": 1}),
        ("in [New York ORG] [City LOC] now", {"wrong_boundary": 1, "spurious": 1}),
        ("[in  LOC]New York City now", {"missed": 1, "spurious": 1}),
    ],
)
def test_kinds_of_error(compare, predicted, errors):
    analysis = compare("in [New York City LOC] now", predicted)
    assert {kind: count for kind, count in analysis.errors.items() if count} == errors


def test_partial_matches_and_confusions(compare):
    analysis = compare("[a X] [b X] [c d X] [e f X] [g X] h", "[a X] [b Y] [c X] d [e Y] f g [h Y]")
    credit = {name: row.correct for name, row in analysis.partial_match.items()}
    assert credit == {"exact": 2, "type": 2, "partial": 3}
    assert analysis.confusion == {("X", "X"): 2, ("X", "Y"): 2, ("X", None): 1, (None, "Y"): 1}


TAG = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), max_size=12), max_size=3))
def test_every_entity_is_accounted_for_once(sentences):
    gold, predicted = (
        [
            Document.from_words(["w"] * len(rows), tags_to_spans([row[side] for row in rows]))
            for rows in sentences
        ]
        for side in (0, 1)
    )
    result = analyse(gold, [document.entities for document in predicted]).as_dict()
    json.dumps(result, allow_nan=False)
    involved = result["correct"] + sum(result["errors"].values())
    assert involved - result["errors"]["spurious"] == result["support"]
    assert involved - result["errors"]["missed"] == result["predicted"]
    assert sum(cell["count"] for cell in result["confusion"]) == involved


def test_recall_on_seen_and_unseen_entities(compare, marked):
    result = compare(
        "[O'Neil PER] met [Bo PER] and [Cy PER]",
        "[O'Neil PER] met [Bo PER] and Cy",
        train=[marked("[O ' Neil PER] met Bo")],
    ).as_dict()
    assert result["seen"] == {"recall": 1, "support": 1, "correct": 1}
    assert result["unseen"] == {"recall": 0.5, "support": 2, "correct": 1}


def test_the_commonest_mistake_comes_first_with_its_own_line(compare):
    result = compare(
        "[Ada PER] left\nto [Oslo LOC] now\n[Oslo LOC]", "Ada left\nto [Oslo ORG] now\n[Oslo ORG]"
    ).as_dict()
    first, second = result["mistakes"]
    assert (first["count"], first["kind"], first["context"]) == (2, "wrong_label", "to Oslo now")
    assert (second["gold"], second["predicted"]) == ({"text": "Ada", "label": "PER"}, None)


def test_context_is_short_however_long_the_line_or_entity(compare):
    filler = "word " * 2000
    result = compare(f"{filler}[{filler}x X] {filler}", f"{filler}{filler}x {filler}").as_dict()
    context = result["mistakes"][0]["context"]
    assert context.startswith("… word ")
    assert len(context) < 400


def test_thresholds_trade_recall_for_precision(compare):
    analysis = compare("[a X] [b X] c", "[a X 0.95] [b X 0.55] [c X 0.25]")
    assert [row[:3] for row in threshold_table(analysis).rows] == [
        ("0.2", "66.67", "100.00"),
        ("0.5", "100.00", "100.00"),
        ("0.9", "100.00", "50.00"),
    ]


@pytest.mark.parametrize("predicted", ["[a X]", "[a X 12.5]", "a"])
def test_calibration_needs_probabilities(compare, predicted):
    assert compare("[a X]", predicted).calibration is None
