"""The network, from numbers to tag logits."""

from typing import Any

import keras
import tensorflow as tf

from gru_tagger.model.embedding import TokenEmbedding, WordTable
from gru_tagger.model.encoder import RecurrentEncoder
from gru_tagger.model.memory import DocumentMemory
from gru_tagger.model.ops import to_lanes
from gru_tagger.model.scorer import SequenceLoss, TagScorer
from gru_tagger.settings import Settings
from gru_tagger.words import SPELLING_BYTES

WORD_INPUTS = ("shape", "learned_row", "vector_row")  # [blocks, words], beside "spelling"
GRID_INPUTS = ("word", "window", "group", "passage")  # [blocks, steps, rows]


@keras.saving.register_keras_serializable("gru_tagger")
class TaggerNetwork(keras.Model):
    """A Functional model whose `compile` defaults to the sequence loss and to XLA."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def compile(self, optimizer: Any = "adam", loss: Any = None, *args: Any, **kwargs: Any) -> None:
        # Replicas meet inside the training step, which XLA cannot compile across.
        kwargs.setdefault("jit_compile", self.distribute_strategy.num_replicas_in_sync == 1)
        super().compile(optimizer, loss or SequenceLoss(), *args, **kwargs)


@keras.saving.register_keras_serializable("gru_tagger")
class Lanes(keras.layers.Layer):
    """A grid of `[blocks, steps, rows]` as `[steps, lanes]`."""

    def call(self, grid: tf.Tensor) -> tf.Tensor:
        return to_lanes(grid)

    def compute_output_spec(self, grid: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor((None, None), grid.dtype)


def build_network(
    settings: Settings, scorer: TagScorer, learned: WordTable, vectors: WordTable | None
) -> TaggerNetwork:
    """Embeddings, recurrent layers with document memory after the first, and a dense tagger."""
    shapes: dict[str, list[int | None]] = {"spelling": [None, SPELLING_BYTES]}
    shapes |= {name: [None] for name in WORD_INPUTS} | {name: [None, None] for name in GRID_INPUTS}
    inputs = {name: keras.Input(shape, dtype="int32", name=name) for name, shape in shapes.items()}

    def dropout(features: keras.KerasTensor) -> keras.KerasTensor:
        # One mask for all steps of a row.
        return keras.layers.Dropout(settings.dropout, noise_shape=(1, None, None))(features)

    looked_up = learned(inputs["learned_row"])
    if vectors is None:
        del inputs["vector_row"]
    else:
        looked_up = keras.layers.Concatenate()([looked_up, vectors(inputs["vector_row"])])
    features = TokenEmbedding(settings.width, name="embedding")(
        looked_up, *(inputs[name] for name in ("spelling", "shape", "word"))
    )
    segments = Lanes()(inputs["window"])
    has_memory = settings.memory and settings.bidirectional and settings.layers > 1
    if not has_memory:
        del inputs["group"], inputs["passage"]
    for depth in range(settings.layers):
        features = dropout(features)
        if depth == 1 and has_memory:
            memory = DocumentMemory(settings.width, name="memory")
            features = memory(features, inputs["group"], inputs["passage"])
        features = RecurrentEncoder(
            settings.units,
            cell=settings.cell,
            bidirectional=settings.bidirectional,
            reset_after=settings.reset_after,
            learned_initial_state=settings.learned_initial_state,
            remember_bias=settings.remember_bias,
            time_major=True,
            name=f"encoder_{depth}",
        )(features, segments=segments)
    return TaggerNetwork(inputs, scorer(dropout(features), inputs["window"]), name="gru_tagger")
