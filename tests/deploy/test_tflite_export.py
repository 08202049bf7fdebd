import json
import random
import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger.settings import Windowing
from gru_tagger.text.tokenizer import tokenize
from gru_tagger.text.windows import cut_windows
from gru_tagger.tokens import TextRules

pytestmark = pytest.mark.slow
schema = pytest.importorskip("ai_edge_litert.schema_py_generated")

AWKWARD = (
    "St . Prof . 。 ? ! ؟ , ; 、 - & \n \r\n \x85 the Oslo İ ΟΔΟΣ 3.5 😀 北 Donaudampfschifffahrt"
)


@pytest.fixture(scope="module")
def phone(export_as_documented):
    return export_as_documented("tflite")


@pytest.fixture(scope="module")
def open_export(root):
    return runpy.run_path(str(root / "scripts" / "tag_on_device.py"))["DeviceTagger"]


@pytest.fixture(scope="module")
def with_vectors(harbour, tmp_path_factory):
    """An untrained tagger of another shape, and its export."""
    folder = tmp_path_factory.mktemp("with_vectors")
    words = ["the", "Oslo", "oslo", "οδος", *(f"word{i}" for i in range(3000))]
    rows = np.random.default_rng(0).normal(size=(len(words), 64)).round(2)
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    (folder / "vectors.txt").write_text("\n".join(lines), encoding="utf-8")
    shape = {"units": 8, "width": 8, "layers": 1, "cell": "lstm", "learned_initial_state": True}
    tagger = gru_tagger.Tagger.build(harbour, vectors=folder / "vectors.txt", seed=0, **shape)
    tagger.save(folder / "model")
    return tagger, folder / "model", tagger.export(folder / "phone", "tflite")


def awkward_text(seed, words):
    rng = random.Random(seed)
    choices = AWKWARD.split(" ") + ["the", "Oslo"] * rng.choice([0, 100, 1000])
    return "".join(rng.choice(choices) + rng.choice(["", " ", " ", " "]) for _ in range(words))


def model_calls(device, text):
    calls, run = [], device.run
    device.run = lambda **inputs: calls.append(inputs) or run(**inputs)
    device.tag(text)
    device.run = run
    return calls


def test_the_device_finds_what_predict_finds(phone, open_export, small_tagger, texts):
    texts = [*texts, "\ud800 The Northern Tern left Bergen."]
    device = open_export(phone)
    found = {(i, *e.values()) for i, text in enumerate(texts) for e in device.tag(text)}
    found = {entity[:-1]: entity[-1] for entity in found}
    expected = {
        (i, *e[:4]): e.score for i, row in enumerate(small_tagger.predict(texts)) for e in row
    }
    assert len(expected) > 300
    assert len(found.keys() ^ expected.keys()) <= 0.01 * len(expected)
    assert np.mean([abs(found[key] - expected[key]) for key in found.keys() & expected]) < 0.01


def test_the_device_cuts_the_same_windows(phone, open_export):
    device = open_export(phone)
    for seed, words in enumerate([1, 70, 95, 100, 110, 120, 170, *[800] * 12]):
        text = awkward_text(seed, words)
        (inputs,) = model_calls(device, text)
        expected = np.stack(
            cut_windows(tokenize(tf.constant([text]), TextRules()), Windowing())[:4], axis=1
        )
        np.testing.assert_array_equal(inputs["windows"], expected)


def test_the_device_makes_the_same_features(with_vectors, open_export):
    tagger, _, export = with_vectors
    text = (
        f"{AWKWARD} The OSLO oslo word7 Ødegårdsvågen\t**Os\u00adlo**\n\n<p>Z&uuml;rich ﬁn Os-\nlo"
    )
    (inputs,) = model_calls(open_export(export), text)
    pipeline = tagger.pipeline
    tokens = pipeline.tokenize(tf.constant([text]))
    columns = pipeline.columns(
        tokens, pipeline.featurizer(tokens.words), tf.range(len(tokens.word))
    )
    assert inputs["vector_row"].any()
    lower = inputs["lower"], columns.pop("lower").numpy()
    np.testing.assert_array_equal(*(ids[:, None] == ids for ids in lower))
    for name, values in columns.items():
        np.testing.assert_array_equal(inputs[name], values, name)


def test_the_patterns_name_classes_in_braces_as_javascript_demands(phone):
    assert not re.search(r"\\[pP][^{]", (phone / "config.json").read_text())


def test_exports_have_built_in_ops_only_and_keep_weights_small(phone, small_folder, with_vectors):
    for model, export in [(small_folder, phone), with_vectors[1:]]:
        flatbuffer = schema.ModelT.InitFromPackedBuf((export / "model.tflite").read_bytes())
        assert not [op.customCode for op in flatbuffer.operatorCodes if op.customCode]
        size = sum(file.stat().st_size for file in export.iterdir() if file.suffix != ".json")
        # The graph takes some room of its own. The vectors as floats would add 670 kB.
        assert size <= (model / "model.keras").stat().st_size + 50_000


def test_the_documented_command_runs_without_tensorflow(phone, documented_commands, root):
    ((_, script, *arguments),) = documented_commands("tflite", "python")
    isolated = (
        "import runpy, sys; sys.modules.update(tensorflow=None, keras=None, gru_tagger=None); "
        "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    command = [sys.executable, "-c", isolated, root / script, *arguments, "It left Bergen today."]
    lines = subprocess.check_output(command, cwd=phone.parent.parent).splitlines()
    assert [entity["text"] for entity in json.loads(lines[1])["entities"]] == ["Bergen"]
