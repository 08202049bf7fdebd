import csv
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import pytest

import gru_tagger
from gru_tagger import Corpus, Document, Entity
from gru_tagger.corpus import relabel
from gru_tagger.documents import labels_of
from gru_tagger.evaluation import calibration_error, score
from gru_tagger.training.callbacks import fit_calibration
from gru_tagger.training.holdout import hold_out


def test_the_stock_callbacks_work_with_val_f1(harbour, tmp_path):
    tagger = gru_tagger.Tagger.build(harbour, seed=0, units=16, width=16, layers=1)
    tagger.model.compile(keras.optimizers.Adam(0.02))
    best = {"monitor": "val_f1", "mode": "max"}
    history = tagger.model.fit(
        tagger.dataset(harbour),
        epochs=4,
        shuffle=False,
        verbose=0,
        callbacks=[
            gru_tagger.EntityF1(tagger, harbour),
            keras.callbacks.EarlyStopping(**best, patience=2, restore_best_weights=True),
            keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", **best, save_best_only=True),
            keras.callbacks.CSVLogger(tmp_path / "log.csv"),
            keras.callbacks.TensorBoard(tmp_path / "logs"),
        ],
    ).history["val_f1"]
    assert max(history) > 0.5
    for result in (tagger, gru_tagger.Tagger(keras.models.load_model(tmp_path / "best.keras"))):
        assert score(harbour, result.predict(d.text for d in harbour)).f1 == max(history)
    with (tmp_path / "log.csv").open() as file:
        assert [float(row["val_f1"]) for row in csv.DictReader(file)] == history
    assert b"epoch_f1" in next((tmp_path / "logs" / "validation").iterdir()).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train_ner.py", "own_layers.py"])
def test_an_example_script_runs(name, harbour_file, tmp_path):
    script = Path(__file__).parents[2] / "scripts" / name
    arguments = [harbour_file, harbour_file, tmp_path / "run", "--epochs", "2"]
    subprocess.run([sys.executable, script, *arguments], check=True)
    assert gru_tagger.load(tmp_path / "run" / "model").labels == ["CARGO", "PORT", "VESSEL"]
    assert (tmp_path / "run" / "served" / "1" / "saved_model.pb").exists()


def test_hold_out_keeps_duplicates_together_and_every_label_in_training(harbour):
    shouted = [replace(document, text=document.text.upper()) for document in harbour]
    rare = [Document(f"Ada {n}", (Entity(0, 3, f"RARE{n}", "Ada"),)) for n in range(30)]
    corpus = Corpus((*harbour, *shouted, *rare))
    for seed in range(5):
        training, dev = hold_out(corpus, seed)
        assert len(training) + len(dev) == len(corpus) and 12 < len(dev) < 32
        assert labels_of(training) == labels_of(corpus)
        assert not {d.text.upper() for d in training} & {d.text.upper() for d in dev}
    assert [len(part) for part in hold_out(harbour[:1], 0)] == [1, 0]


def test_calibration_mends_overconfidence():
    random = np.random.default_rng(0)
    log_odds = random.normal(3, 2, 5000)
    correct = random.random(5000) < 1 / (1 + np.exp(1 - log_odds / 2))
    slope, offset = fit_calibration(1 / (1 + np.exp(-log_odds)), correct)
    assert calibration_error(1 / (1 + np.exp(-slope * log_odds - offset)), correct) < 0.02


def test_a_model_to_start_from_gives_its_weights_and_only_the_new_labels(small_tagger, harbour):
    texts = [document.text for document in harbour]
    same = gru_tagger.Tagger.build(harbour[:20], init=small_tagger)
    assert [[e[:4] for e in found] for found in same.predict(texts)] == [
        [e[:4] for e in found] for found in small_tagger.predict(texts)
    ]
    renamed = relabel(harbour, {"PORT": "TOWN"}, ["CARGO"])
    assert gru_tagger.Tagger.build(renamed, init=small_tagger).labels == ["TOWN", "VESSEL"]


def test_adding_a_label_keeps_the_old_ones_and_scores_only_the_new(small_tagger, harbour, capsys):
    def with_days_only(document):
        days = [w for w in document.words if w.endswith("day") and w.istitle()]
        found = [(document.text.index(day), day) for day in days]
        return Document(document.text, tuple(Entity(i, i + len(d), "DAY", d) for i, d in found))

    days = Corpus(tuple(map(with_days_only, harbour)))
    dev = Corpus((*days, Document("Ada", (Entity(0, 3, "PER", "Ada"),))))
    options = {"add_labels": True, "epochs": 5, "learning_rate": 0.01}
    tagger = gru_tagger.train(days, dev, init=small_tagger, **options)
    predicted = tagger.predict(document.text for document in harbour)
    assert tagger.labels == ["CARGO", "DAY", "PORT", "VESSEL"]
    assert score(days, predicted).labels["DAY"].f1 > 0.7
    assert score(harbour, predicted).recall > 0.85
    assert "labels PER; they count as missed" in capsys.readouterr().err
    assert sorted(tagger.scores["dev"]["labels"]) == ["DAY", "PER"]
    assert sorted(tagger.scores["agreement"]["labels"]) == small_tagger.labels
    assert tagger.scores["dev"]["labels"]["PER"]["recall"] == 0


def test_a_label_of_the_starting_model_that_the_data_lacks_is_named(small_tagger, harbour, capsys):
    gru_tagger.train(relabel(harbour[:20], {}, ["CARGO"]), [], init=small_tagger, epochs=1)
    assert re.search("lacks the labels CARGO of --init.*--add-labels", capsys.readouterr().err)


def test_entity_f1_scores_the_model_that_is_fitted_and_calibrates_it(small_tagger, harbour):
    other = gru_tagger.Tagger.build(harbour, seed=0, units=4, width=4, layers=1)
    other.model.compile(keras.optimizers.SGD(0.0))
    callback = gru_tagger.EntityF1(small_tagger, harbour)
    fitted = other.model.fit(other.dataset(harbour).take(1), callbacks=[callback], shuffle=False)
    predicted = other.predict(document.text for document in harbour)
    assert fitted.history["val_f1"] == [score(harbour, predicted).f1] and fitted.history[
        "val_f1"
    ] < [0.2]
    assert other.pipeline.scorer.calibration.numpy().tolist() != [1, 0]


def clauses(lengths, seed):
    """Texts that each hold one span of about so many tokens, in sentences of its own words."""
    random = np.random.default_rng(seed)

    def prose(words, count):
        return " ".join(
            w + ". The" * (i % 12 == 11) for i, w in enumerate(random.choice(words, count))
        )

    for length in lengths:
        before, after = (prose(["ship", "sails", "port"], random.integers(5, 150)) for _ in "ab")
        clause = f"Whereas {prose(['party', 'shall', 'pay'], length * 6 // 7)} hereby"
        span = Entity(len(before) + 1, len(before) + 1 + len(clause), "CLAUSE", clause)
        yield Document(f"{before} {clause} {after}", (span,))


def test_long_entities_are_learned_and_longer_ones_reported(capsys):
    corpus = [*clauses([80, 200, 260] * 6, 0), *clauses([450], 1)]
    shape = {"units": 12, "width": 12, "layers": 1, "filters": 8, "dropout": 0}
    tagger = gru_tagger.train(corpus, [], epochs=4, learning_rate=0.03, **shape)
    assert "1 in all, may be found only in part" in capsys.readouterr().err
    test = list(clauses([80, 200, 250] * 4, 2))
    test.append(Document(" ".join(document.text for document in test)))
    *apart, joined = tagger.predict(document.text for document in test)
    assert score(test[:-1], apart).f1 > 0.9
    assert sum(entity.text in {d.entities[0].text for d in test[:-1]} for entity in joined) > 9
