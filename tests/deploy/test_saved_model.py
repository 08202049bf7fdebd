import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_text
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

from gru_tagger import Entity
from gru_tagger.export.saved_model import MAX_TEXT_BYTES

SENTENCE = "The Northern Tern left Bergen on Monday."


def entities(reply):
    rows = zip(reply["count"], *(reply[name].tolist() for name in Entity._fields), strict=True)
    return [
        [
            (
                start,
                end,
                tf.compat.as_str(label),
                tf.compat.as_str(text),
                pytest.approx(p, abs=1e-3),
            )
            for start, end, label, text, p in list(zip(*row, strict=True))[: max(count, 0)]
        ]
        for count, *row in rows
    ]


def as_tuples(predicted):
    return [[tuple(entity) for entity in row] for row in predicted]


@pytest.fixture(scope="module")
def meta_graph(served):
    return meta_graph_of(served)


def meta_graph_of(served):
    model = saved_model_pb2.SavedModel.FromString((served / "saved_model.pb").read_bytes())
    return model.meta_graphs[0]


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's libraries")
@pytest.mark.parametrize("has_rules", [False, True])
def test_the_c_api_without_xla_agrees_with_predict(
    served, small_tagger, texts, has_rules, tmp_path
):
    tagger = small_tagger
    if has_rules:
        name = {"label": "BIRD", "pattern": "northern tern", "ignore_case": True}
        tagger = tagger.with_rules([name, {"label": "DAY", "regex": "Mon|Monday"}])
        served = tagger.export(tmp_path)
    meta_graph = meta_graph_of(served)
    signature = meta_graph.signature_def["serving_default"]
    job = {
        "library": str(Path(tf.__file__).parent / "libtensorflow_cc.so.2"),
        "text_ops": [
            str(next(Path(tensorflow_text.__file__).parent.rglob(f"_{name}_ops.so")))
            for name in ("regex_split", "normalize")
        ],
        "export": str(served),
        "input": signature.inputs["text"].name,
        "outputs": {name: tensor.name for name, tensor in signature.outputs.items()},
        "texts": texts,
    }
    # -I and -S leave it the standard library alone.
    command = [sys.executable, "-I", "-S", Path(__file__).with_name("c_api_runner.py")]
    run = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    flat = json.loads(run.stdout)
    reply = {name: np.array(x, object).reshape(len(texts), -1) for name, x in flat.items()}
    expected = tagger.predict(texts)
    assert len(expected[-1]) > 100
    assert entities(reply | {"count": flat["count"]}) == as_tuples(expected)


@pytest.mark.parametrize("batch", [[], [""], ["", " "], [SENTENCE, "", SENTENCE * 3]])
def test_every_output_has_a_padded_row_for_each_text(serve, batch):
    reply = serve(batch)
    count = reply.pop("count")
    assert count.shape == (len(batch),)
    is_padding = np.arange(count.max(initial=0)) >= count[:, None]
    for name, values in reply.items():
        assert values.shape == is_padding.shape
        assert (values[is_padding] == {"label": b"", "text": b"", "score": 0}.get(name, -1)).all()
    assert np.isfinite(reply["score"]).all()


def test_utf16_offsets_cut_the_same_text(serve):
    text = f"😀𝒳 é {SENTENCE} 🎉 {SENTENCE}"
    reply = {name: values[0] for name, values in serve([text]).items()}
    units = text.encode("utf-16-le")
    spans = zip(reply["start_utf16"], reply["end_utf16"], strict=True)
    cut = [units[2 * start : 2 * end].decode("utf-16-le").encode() for start, end in spans]
    assert cut == reply["text"].tolist()
    assert b"Bergen" in cut


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"\0\0 Bergen\0",
        b"\xff\xfe\xed\xa0\x80 \xf0\x9f \xc0\xaf left Bergen on Monday. \xe2\x82",
        b"x" * MAX_TEXT_BYTES,
    ],
    ids=["empty", "NUL", "invalid UTF-8", "huge token"],
)
def test_a_bad_text_is_tagged_and_leaves_the_others_alone(serve, small_tagger, bad):
    reply = serve([SENTENCE, bad, SENTENCE])
    (alone,) = small_tagger.predict([SENTENCE])
    (own,) = small_tagger.predict([bad.decode(errors="replace")])
    assert entities(reply) == as_tuples([alone, own, alone])
    assert reply["count"].min() >= 0


def test_a_text_past_the_stated_limit_is_flagged_in_its_own_row(serve, root):
    assert serve([SENTENCE, "x" * (MAX_TEXT_BYTES + 1), ""])["count"].tolist() == [2, -1, 0]
    assert f"{MAX_TEXT_BYTES:,} bytes" in (root / "docs" / "serving.md").read_text("utf-8")


def test_the_graph_needs_only_what_a_stock_cpu_server_has(meta_graph, served):
    graph = meta_graph.graph_def
    nodes = [*graph.node, *(node for f in graph.library.function for node in f.node_def)]
    ops = {node.op for node in nodes}
    assert {op for op in ops if not hasattr(tf.raw_ops, op)} == {
        "RegexSplitWithOffsets",
        "NormalizeUTF8",
    }
    assert not [op for op in ops if any(kind in op for kind in ("PyFunc", "Xla", "Cudnn"))]
    assert not [node.name for node in nodes if "GPU" in node.device]
    assert b"_XlaMustCompile" not in (served / "saved_model.pb").read_bytes()


def test_weights_are_stored_once_and_without_the_optimizer(small_tagger, tmp_path):
    assert small_tagger.model.optimizer.built
    version = small_tagger.export(tmp_path)
    stored = tf.train.list_variables(str(version / "variables" / "variables"))
    weights = [w.shape for w in small_tagger.model.weights if w.name != "spellings"]
    assert sorted(tuple(shape) for _, shape in stored if shape) == sorted(map(tuple, weights))


def test_warm_up_requests_run_under_any_batch_size(served, serve):
    path = served / "assets.extra" / "tf_serving_warmup_requests"
    records = list(tf.data.TFRecordDataset(str(path)).as_numpy_iterator())
    assert 0 < len(records) <= 1000
    for record in records:
        request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
        assert request.model_spec.signature_name == "serving_default"
        (count,) = serve(tf.make_ndarray(request.inputs["text"]))["count"]
        assert count >= 0
