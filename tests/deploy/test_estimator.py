import pickle

import numpy as np
import pytest
from seqeval.metrics import f1_score
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from gru_tagger import Entity, InputError
from gru_tagger.settings import Settings
from gru_tagger.sklearn import TaggerEstimator

WORDS = ["The", "Northern", "Tern", "left", "Bergen", "on", "Monday", "."]
TAGS = ["O", "B-VESSEL", "I-VESSEL", "O", "B-PORT", "O", "O", "O"]


@pytest.fixture
def recipes(monkeypatch, small_tagger):
    """Makes `fit` return the small tagger at once, and collects its recipes."""
    seen = []

    def run(corpus, dev, options, *others):
        seen.append(options)
        return small_tagger

    monkeypatch.setattr("gru_tagger.training.run.run", run)
    return seen


class Parrot:
    """Stands for a tagger that has learned its corpus by heart."""

    def __init__(self, corpus, *others):
        self.entities = {document.text: document.entities for document in corpus}

    def stream(self, texts):
        return ([Entity(*entity) for entity in self.entities[text]] for text in texts)


@pytest.mark.slow
def test_the_documented_training(documented, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    training, _ = documented("sklearn", "python")
    exec(training, {})
    predicted, f1 = capsys.readouterr().out.splitlines()
    assert f"# {predicted}" in training
    assert float(f1) == 1
    assert (tmp_path / "my_model" / "model.keras").is_file()


def test_the_documented_search_and_cross_validation(documented, recipes):
    names = {"estimator": TaggerEstimator(), "X": [WORDS, WORDS[:5]] * 2, "y": [TAGS, TAGS[:5]] * 2}
    exec(documented("sklearn", "python")[1], names)
    assert [recipe.learning_rate for recipe in recipes[:4]] == [0.003, 0.003, 0.01, 0.01]
    assert names["search"].predict([WORDS]) == [TAGS]
    assert cross_val_score(TaggerEstimator(), [WORDS] * 3, [TAGS] * 3, cv=3).tolist() == [1, 1, 1]


def test_a_pickle_predicts_the_same_and_a_clone_is_unfitted(recipes):
    estimator = TaggerEstimator(units=7).fit([WORDS], [TAGS])
    copy = pickle.loads(pickle.dumps(estimator))
    assert copy.predict([WORDS, []]) == estimator.predict([WORDS, []]) == [TAGS, []]
    assert clone(copy).get_params() == estimator.get_params()
    with pytest.raises(NotFittedError):
        pickle.loads(pickle.dumps(clone(copy))).predict([WORDS])


def test_the_score_is_seqevals(recipes):
    gold = [TAGS, ["O", "B-VESSEL", "O", "O", "B-PORT", "O", "B-DAY", "O"]]
    estimator = TaggerEstimator().fit([WORDS], [TAGS])
    assert estimator.score([WORDS] * 2, gold) == pytest.approx(f1_score(gold, [TAGS] * 2))


def test_a_network_setting_implies_a_fresh_start(recipes):
    for options in ({}, {"init": "mine"}, {"init": "none"}, {"units": np.int64(8)}):
        TaggerEstimator(**options).fit([WORDS], [TAGS])
    assert [recipe.starts_fresh for recipe in recipes] == [False, False, True, True]
    assert recipes[1].init == "mine"
    assert type(Settings(**recipes[-1].settings).units) is int


def test_no_random_state_draws_a_seed(recipes):
    for state in (None, None, np.random.RandomState(1), np.random.RandomState(1)):
        TaggerEstimator(random_state=state).fit([WORDS], [TAGS])
    seeds = [recipe.seed for recipe in recipes]
    assert seeds[0] != seeds[1] and seeds[2] == seeds[3]


@pytest.mark.parametrize(
    "tags",
    [
        "B-A I-A I-A B-A O B-B",
        "I-A I-A I-A B-A O I-B",
        "I-A I-A I-A I-B O I-B",
        "I-A I-A E-A E-A O E-B",
        "B-A I-A E-A S-A O S-B",
        "B-A I-A L-A U-A O U-B",
        "B-A M-A E-A S-A O S-B",
        "PER PER O LOC O O",
        "DET NOUN NOUN VERB ADP NOUN",
    ],
)
def test_predictions_come_in_the_scheme_of_the_training_tags(tags, monkeypatch):
    monkeypatch.setattr("gru_tagger.training.run.run", Parrot)
    X, y = [["a", "U.S.-based", "New York", "d", "e", "f"]], [tags.split()]
    estimator = TaggerEstimator(init="none").fit(X, y)
    assert estimator.predict(X) == y
    assert estimator.score(X, y) == 1


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, ["a sentence"], [["O", "O"]], r"X\[0\] must be a list of strings"),
        ({}, [[{"word": "a"}]], [["O"]], r"X\[0\] must be a list of strings"),
        ({}, [["a"]], [[3]], r"y\[0\] must be a list of strings"),
        ({}, [["a"], ["b"]], [["O"]], "2 lists of tokens but 1 lists of tags"),
        ({}, [["a", "b"]], [["B-A"]], "list 0 has 2 tokens but 1 tags"),
        ({}, [["a", "b"]], [["B-A", "0"]], "'0' is not a tag"),
        ({"epochs": 0}, [WORDS], [TAGS], "epochs must be"),
        ({"learning_rate": -1}, [WORDS], [TAGS], "learning_rate must be"),
        ({"units": 0}, [WORDS], [TAGS], "units must be"),
    ],
)
def test_bad_input_is_refused(options, X, y, message):
    with pytest.raises(InputError, match=message):
        TaggerEstimator(init="none", **options).fit(X, y)
