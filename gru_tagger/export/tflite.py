"""The TFLite export: a passage's tokens in, entities out, and the data to make those tokens."""

import json
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.lite.tools import flatbuffer_utils

from gru_tagger import markup, tokens
from gru_tagger.errors import InputError
from gru_tagger.export.versions import TFLITE_FILE
from gru_tagger.model import inputs
from gru_tagger.model.ops import tracing_for
from gru_tagger.tagger.pipeline import Pipeline, decode
from gru_tagger.text import windows
from gru_tagger.text.features import Features
from gru_tagger.text.ranges import indices, spread

_FORMAT_VERSION = 2


def write_tflite(pipeline: Pipeline, folder: Path) -> None:
    if pipeline.matcher is not None:
        raise InputError(
            "this model has rules, which need text and regular expressions in the graph, and "
            "TFLite's built-in operations have neither. Export it as a SavedModel, or without them."
        )
    if not pipeline.long_rows:
        raise InputError(
            "this model has layers of your own, which TFLite's built-in operations cannot run on "
            "batches of any size. Export it as a SavedModel."
        )
    (folder / TFLITE_FILE).write_bytes(_convert(pipeline))
    tables = {"learned": pipeline.embedding.learned, "vector": pipeline.embedding.vectors}
    for name, table in tables.items():
        if table is not None:
            (folder / f"{name}_words.txt").write_bytes(table.spellings.numpy().tobytes())
    (folder / "config.json").write_text(json.dumps(_config(pipeline), indent=2) + "\n")


def _config(pipeline: Pipeline) -> dict[str, Any]:
    rules, windowing = pipeline.embedding.rules, pipeline.embedding.windowing
    normalising = {
        "link_rewrite": markup.LINK_REWRITE,
        "hidden_pattern": markup.HIDDEN_PATTERN,
        "hidden_rewrites": markup.HIDDEN_REWRITES,
        "text_rewrites": markup.TEXT_REWRITES,
        "reference_pattern": markup.REFERENCE_PATTERN,
        "references": markup.references(),
        "removed_pattern": markup.REMOVED_PATTERN,
    }
    return {
        "format_version": _FORMAT_VERSION,
        "labels": list(pipeline.tagset.labels),
        "token_pattern": rules.token_pattern,
        "normalising": normalising if rules.normalise else None,
        "shape_patterns": tokens.SHAPE_PATTERNS,
        "gap_patterns": list(tokens.GAP_PATTERNS.values()),
        "gap_bits": rules.gap_bits,
        "line_start_bit": tokens.LINE_START,
        "after_a_gap": {tokens.HYPHEN: tokens.DASH},
        "edge_bytes": tokens.EDGE_BYTES,
        "spelling_bytes": tokens.SPELLING_BYTES,
        "stride": windowing.stride,
        "reach": windowing.reach,
        "overlap": windowing.overlap,
        "across_sentences": windowing.across_sentences,
        "windows_per_passage": windowing.windows_per_passage,
        "sentence_break": windows.SENTENCE_BREAK,
        "line_break_pattern": tokens.LINE_BREAK_PATTERN,
        "break_patterns": windows.BREAK_PATTERNS,
    }


def _convert(pipeline: Pipeline) -> bytes:
    shapes: dict[str, list[int | None]] = {"spelling": [None, tokens.SPELLING_BYTES]}
    shapes |= {name: [None] for name in ("shape", "learned_row", "lower")}
    if pipeline.embedding.vectors is not None:
        shapes["vector_row"] = [None]
    shapes["windows"] = [None, 4]
    specs = {name: tf.TensorSpec(shape, tf.int32, name) for name, shape in shapes.items()}
    tag = tf.function(lambda **given: _tag_passage(pipeline, given), autograph=False)
    with tracing_for("tflite"):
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


def _tag_passage(pipeline: Pipeline, given: Features) -> Features:
    """The entities that start in the windows' cores."""
    start, stop, core_start, core_stop = tf.unstack(given.pop("windows"), axis=1)
    window, offset = spread(stop - start)
    token = tf.gather(start, window) + offset
    columns = {name: tf.gather(values, token) for name, values in given.items()}
    rows = inputs.join(columns, window)

    spans = pipeline.read_spans(*decode(pipeline.lattice(rows, stop - start)))
    first, last = tf.gather(token, spans.first), tf.gather(token, spans.last)
    own = tf.gather(window, spans.first)
    owned = indices((first >= tf.gather(core_start, own)) & (first < tf.gather(core_stop, own)))
    found = {"first": first, "last": last, "label": spans.label, "score": spans.score}
    return {name: tf.gather(values, owned) for name, values in found.items()}
