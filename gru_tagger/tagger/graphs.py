"""Tracing a function of texts into a graph, and running one on a single thread."""

from collections.abc import Callable
from typing import Any, TypeAlias

import tensorflow as tf

from gru_tagger.model.ops import tracing_for

Graph: TypeAlias = tf.types.experimental.ConcreteFunction
TEXTS = tf.TensorSpec([None], tf.string, name="text")


def trace(run: Callable[[tf.Tensor], Any]) -> Graph:
    with tracing_for("tagging"):
        return tf.function(lambda text: run(text), autograph=False).get_concrete_function(TEXTS)


def on_one_thread(graph: Graph, texts: tf.Tensor) -> Any:
    """Calls a graph without splitting its operations between threads, which costs more than it
    gains. This op can ask for that without changing the whole process's settings."""
    results = tf.raw_ops.MapDefun(
        arguments=[texts[None]],
        captured_inputs=graph.captured_inputs,
        output_types=[output.dtype for output in graph.outputs],
        output_shapes=[output.shape for output in graph.outputs],
        f=graph,
        max_intra_op_parallelism=1,
    )
    return tf.nest.pack_sequence_as(graph.structured_outputs, [tf.squeeze(x, 0) for x in results])
