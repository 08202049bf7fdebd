"""What users stored with each release must open whole, and answer as it did."""

import json
import warnings
from functools import cache
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger.model import tables

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
NAMES = ("vectors_and_memory", "forward_lstm", "checkpoint.keras")
STORED = [folder / name for folder in FORMATS for name in NAMES]
every_model = pytest.mark.parametrize("path", STORED, ids=lambda p: f"{p.parent.name}-{p.name}")


def opened(path):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # Keras only warns of state that it skips
        if path.suffix == ".keras":
            return gru_tagger.Tagger(keras.models.load_model(path))
        return gru_tagger.load(path)


unchanged = cache(opened)


def answers(path):
    stored = json.loads((path.parent / "answers.json").read_text())
    return stored["texts"], stored["entities"][path.name]


def agrees(tagger, path):
    texts, expected = answers(path)
    assert any(expected)
    found = [[[*e[:3], pytest.approx(e.score, abs=2e-4)] for e in x] for x in tagger.predict(texts)]
    return found == expected


def test_every_format_has_its_models():
    assert [folder.name for folder in FORMATS] == [
        f"format_{n + 1}" for n in range(gru_tagger.model_folder.FORMAT_VERSION)
    ]


@every_model
def test_it_answers_as_it_did_also_once_saved_again(path, tmp_path):
    assert agrees(unchanged(path), path)
    unchanged(path).save(tmp_path)
    assert agrees(gru_tagger.load(tmp_path), path)


@every_model
def test_it_can_be_fine_tuned(path, harbour):
    tagger = gru_tagger.Tagger.build(harbour, init=unchanged(path), seed=0)
    validation = tagger.dataset(harbour, augment=False)
    before = tagger.model.evaluate(validation, verbose=0)
    assert before == pytest.approx(
        unchanged(path).model.evaluate(unchanged(path).dataset(harbour, augment=False), verbose=0),
        rel=1e-3,
    )
    tagger.model.fit(tagger.dataset(harbour), shuffle=False, verbose=0)
    assert tagger.model.evaluate(validation, verbose=0) < before


@every_model
def test_its_export_answers_as_it_did(path, tmp_path):
    texts, expected = answers(path)
    export = tf.saved_model.load(str(unchanged(path).export(tmp_path)))
    reply = export.signatures["serving_default"](text=tf.constant(texts))
    is_entity = reply["start"] >= 0
    starts, ends, _, scores = zip(*(entity for row in expected for entity in row), strict=True)
    assert (tuple(reply["start"][is_entity].numpy()), tuple(reply["end"][is_entity].numpy())) == (
        starts,
        ends,
    )
    np.testing.assert_allclose(reply["score"][is_entity], scores, atol=2e-4)


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_checkpoint_goes_on_with_its_optimizer(folder, harbour, tmp_path):
    tagger = opened(folder / "checkpoint.keras")
    optimizer = tagger.model.optimizer
    steps = int(optimizer.iterations)
    assert steps > 200 and all(np.any(variable) for variable in optimizer.variables)
    tagger.model.fit(tagger.dataset(harbour).take(2), shuffle=False, verbose=0)
    tagger.model.save(tmp_path / "again.keras")
    assert int(opened(tmp_path / "again.keras").model.optimizer.iterations) == steps + 2


def forget_the_document(model):
    kernel = model.get_layer("memory").recall_kernel
    kernel.assign(np.zeros(kernel.shape))


def drop_the_calibration(model):
    model.get_layer("scorer").calibration.assign([1.0, 0.0])


def change_the_vectors_step(model):
    model.get_layer("embedding").vectors.step *= 1.05


@pytest.mark.parametrize(
    "harm", [forget_the_document, drop_the_calibration, change_the_vectors_step]
)
def test_the_answers_show_a_change_to_any_part(harm):
    tagger = opened(STORED[0])
    harm(tagger.model)
    assert not agrees(tagger, STORED[0])


def test_a_stored_model_keeps_its_own_step_whatever_new_ones_take(monkeypatch):
    monkeypatch.setattr(tables, "LEVEL_STEP", 1.0)
    path = FORMATS[-1] / "vectors_and_memory"
    assert agrees(opened(path), path)
