"""The TFLite export: a passage's tokens in, entities out, and the data to make those tokens."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

from gru_tagger import tokens, words
from gru_tagger.model.scan import without_tensor_lists
from gru_tagger.tagger.pipeline import Features, Pipeline
from gru_tagger.tagger.versions import TFLITE_FILE, add_version
from gru_tagger.text import windows

_FORMAT_VERSION = 1


def export_tflite(pipeline: Pipeline, folder: Path) -> Path:
    """Writes the next version in `folder`, and returns its path."""
    return add_version(folder, TFLITE_FILE, partial(_write, pipeline))


def _write(pipeline: Pipeline, folder: Path) -> None:
    (folder / TFLITE_FILE).write_bytes(_convert(pipeline))
    tables = {"learned": pipeline.network.get_layer("learned"), "vector": pipeline.network.vectors}
    for name, table in tables.items():
        if table is not None:
            (folder / f"{name}_words.txt").write_bytes(table.spellings.numpy().tobytes())
    (folder / "config.json").write_text(json.dumps(_config(pipeline), indent=2) + "\n")


def _config(pipeline: Pipeline) -> dict[str, Any]:
    return {
        "format_version": _FORMAT_VERSION,
        "labels": list(pipeline.scorer.labels),
        "token_pattern": tokens.TOKEN_PATTERN,
        "shape_patterns": words.SHAPE_PATTERNS,
        "line_start_bit": words.LINE_START,
        "after_a_gap": {words.HYPHEN: words.DASH},
        "edge_bytes": words.EDGE_BYTES,
        "spelling_bytes": words.SPELLING_BYTES,
        "stride": windows.STRIDE,
        "reach": windows.REACH,
        "overlap": windows.OVERLAP,
        "windows_per_passage": windows.WINDOWS_PER_PASSAGE,
        "sentence_break": windows.SENTENCE_BREAK,
        "line_break_pattern": tokens.LINE_BREAK_PATTERN,
        "break_patterns": windows.BREAK_PATTERNS,
    }


def _convert(pipeline: Pipeline) -> bytes:
    shapes: dict[str, list[int | None]] = {"spelling": [None, words.SPELLING_BYTES]}
    shapes |= {name: [None] for name in ("shape", "learned_row", "lower")}
    if pipeline.network.vectors is not None:
        shapes["vector_row"] = [None]
    shapes["windows"] = [None, 4]
    specs = {name: tf.TensorSpec(shape, tf.int32, name) for name, shape in shapes.items()}
    tag = tf.function(lambda **inputs: _tag_passage(pipeline, inputs), autograph=False)
    with without_tensor_lists():
        function = tag.get_concrete_function(**specs)
    module = tf.Module()
    module.weights = function.variables
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], module)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    model = flatbuffer_utils.convert_bytearray_to_object(converter.convert())
    # The signature has its own names, and the tensors' would outweigh a small network.
    for graph in model.subgraphs:
        for tensor in graph.tensors:
            tensor.name = b""
    return flatbuffer_utils.convert_object_to_bytearray(model)


def _tag_passage(pipeline: Pipeline, inputs: Features) -> Features:
    """Gives each window a row, and returns the entities that start in the windows' cores."""
    start, stop, core_start, core_stop = tf.unstack(inputs["windows"], axis=1)
    steps = tf.reduce_max(stop - start)
    token = tf.range(steps)[:, None] + start
    is_token = tf.cast(token < stop, tf.int32)
    word = token * is_token
    group = (tf.gather(inputs["lower"], word) + 1) * is_token
    grids = {"word": word, "window": is_token, "group": group, "passage": is_token}
    tags, shares = (tf.reshape(tf.transpose(x), [-1]) for x in pipeline.decode(inputs | grids))

    spans = pipeline.read_spans(tags, shares)
    # The scores of `read_spans` are summed in float64, which TFLite lacks.
    sums = tf.cumsum(tf.pad(shares, [[1, 0]]))
    score = pipeline.scorer.calibrate(
        tf.gather(sums, spans.last + 1) - tf.gather(sums, spans.first)
    )
    row = spans.first // steps
    first = spans.first - row * steps + tf.gather(start, row)
    owned = (first >= tf.gather(core_start, row)) & (first < tf.gather(core_stop, row))
    last = first + spans.last - spans.first
    columns = {"first": first, "last": last, "label": spans.label, "score": score}
    return {name: tf.gather(values, tf.where(owned)[:, 0]) for name, values in columns.items()}
