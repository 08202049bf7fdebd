"""The SavedModel for TF Serving: raw text in, entities out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from gru_tagger.tagger.graphs import on_one_thread, trace
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.text.tokenizer import code_points

# A batch waits for its longest text, and every row is padded to that text's number of entities.
MAX_TEXT_BYTES = 2 * 2**20
_WARM_UP_TEXT = "Ada Lovelace of the Royal Society wrote to Charles Babbage in London. "


def write_saved_model(pipeline: Pipeline, folder: Path) -> None:
    # A server runs requests side by side, a thread each.
    serve = trace(partial(on_one_thread, trace(partial(_serve, pipeline))))
    write_signature(pipeline, serve, folder)
    _write_warm_up(folder / "assets.extra" / "tf_serving_warmup_requests")


def write_signature(pipeline: Pipeline, serve: Callable, folder: Path) -> None:
    """Saves a traced function over the pipeline as `serving_default`."""
    module = tf.Module()
    # The variables alone: the Keras model would bring its optimizer's state along.
    module.weights = [w.value for w in pipeline.model.weights if w.name != "spellings"]
    module.featurizer, module.matcher, module.serve = pipeline.featurizer, pipeline.matcher, serve
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    try:
        tf.saved_model.save(module, str(folder), {"serving_default": serve}, options)
    except tf.errors.OpError as error:  # how TensorFlow reports a full disk
        raise OSError(f"cannot write the export: {error.message.splitlines()[0]}") from error


def _serve(pipeline: Pipeline, texts: tf.Tensor) -> dict[str, tf.Tensor]:
    refused = tf.strings.length(texts) > MAX_TEXT_BYTES
    texts = tf.strings.unicode_transcode(tf.where(refused, "", texts), "UTF-8", "UTF-8")
    tokens = pipeline.tokenize(texts)
    spans = pipeline.find_spans(tokens)
    row = tf.gather(tokens.document, spans.first)

    columns = {"label": tf.gather(pipeline.labels, spans.label), "score": spans.score}
    columns["start"], columns["end"] = tokens.offsets(spans.first, spans.last, code_points)
    columns["start_utf16"], columns["end_utf16"] = tokens.offsets(spans.first, spans.last, _utf16)
    # Cut from one joined string: gathering a text for each of its entities would copy it each time.
    start, end = tokens.offsets(spans.first, spans.last, tf.strings.length)
    origin = tf.gather(tf.cumsum(tf.strings.length(texts), exclusive=True), row)
    columns["text"] = tf.strings.substr(tf.strings.reduce_join(texts), origin + start, end - start)

    count = tf.math.unsorted_segment_sum(tf.ones_like(row), row, tf.size(texts))
    places = tf.range(tf.maximum(tf.reduce_max(count), 0))
    # Each cell's entity, counted from 1, with 0 for padding.
    cells = tf.where(
        places < count[:, None], tf.cumsum(count, exclusive=True)[:, None] + places + 1, 0
    )
    padding = {tf.int32: -1, tf.string: "", tf.float32: 0.0}
    outputs = {
        name: tf.gather(tf.concat([[padding[values.dtype]], values], axis=0), cells)
        for name, values in columns.items()
    }
    return outputs | {"count": tf.where(refused, -1, count)}


def _utf16(strings: tf.Tensor) -> tf.Tensor:
    return code_points(tf.strings.regex_replace(strings, r"[\x{10000}-\x{10FFFF}]", "__"))


def _write_warm_up(path: Path) -> None:
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        # One text a request: a batch above the server's max_batch_size would fail the load.
        for texts in ([_WARM_UP_TEXT], [_WARM_UP_TEXT * 600]):
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = "serving_default"
            request.inputs["text"].CopyFrom(tf.make_tensor_proto(texts, tf.string))
            writer.write(log.SerializeToString())
