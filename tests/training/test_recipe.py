import csv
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
from gru_tagger.training.recipe import Recipe, train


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
def test_the_example_script_runs(harbour_file, tmp_path):
    script = Path(__file__).parents[2] / "scripts" / "train_ner.py"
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


def test_adding_a_label_keeps_the_old_ones(small_tagger, harbour):
    def with_days_only(document):
        days = [w for w in document.words if w.endswith("day") and w.istitle()]
        found = [(document.text.index(day), day) for day in days]
        return Document(document.text, tuple(Entity(i, i + len(d), "DAY", d) for i, d in found))

    days, notes = Corpus(tuple(map(with_days_only, harbour))), []
    dev = Corpus((*days, Document("Ada", (Entity(0, 3, "PER", "Ada"),))))
    recipe = Recipe(small_tagger, add_labels=True, epochs=5, learning_rate=0.01)
    tagger = train(days, dev, recipe, note=notes.append)
    predicted = tagger.predict(document.text for document in harbour)
    assert tagger.labels == ["CARGO", "DAY", "PORT", "VESSEL"]
    assert score(days, predicted).labels["DAY"].f1 > 0.7
    assert score(harbour, predicted).recall > 0.85
    assert any("PER" in note and "missed" in note for note in notes)
    assert tagger.scores["dev"]["labels"]["PER"]["recall"] == 0
