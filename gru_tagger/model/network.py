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

CLIP_NORM = 5.0
WORD_INPUTS = ("shape", "learned_row", "vector_row")  # [blocks, words], beside "spelling"
GRID_INPUTS = ("word", "window", "group", "passage")  # [blocks, steps, rows]
_ENCODER_SETTINGS = (
    "units",
    "cell",
    "bidirectional",
    "reset_after",
    "learned_initial_state",
    "remember_bias",
)


@keras.saving.register_keras_serializable("gru_tagger")
class TaggerNetwork(keras.Model):
    """A Functional model whose `compile` defaults to AdamW, the sequence loss and XLA."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def compile(self, optimizer: Any = None, loss: Any = None, *args: Any, **kwargs: Any) -> None:
        # Replicas meet inside the training step, which XLA cannot compile across.
        kwargs.setdefault("jit_compile", self.distribute_strategy.num_replicas_in_sync == 1)
        optimizer = optimizer or keras.optimizers.AdamW(
            3e-3, weight_decay=0.05, global_clipnorm=CLIP_NORM
        )
        super().compile(optimizer, loss or SequenceLoss(), *args, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras leaves a model with its own `compile` uncompiled on loading, unless told how."""
        self.compile(**keras.saving.deserialize_keras_object(config))
        self.optimizer.build(self.trainable_variables)

    @property
    def vectors(self) -> WordTable | None:
        """The table of frozen word vectors."""
        return self.get_layer("vectors") if "vector_row" in self.input else None

    @property
    def settings(self) -> Settings:
        """What `build_network` was given."""
        encoders = [layer for layer in self.layers if isinstance(layer, RecurrentEncoder)]
        dropout = next(layer for layer in self.layers if isinstance(layer, keras.layers.Dropout))
        return Settings(
            layers=len(encoders),
            width=self.get_layer("embedding").width,
            memory="group" in self.input,
            dropout=dropout.rate,
            **{name: getattr(encoders[0], name) for name in _ENCODER_SETTINGS},
        )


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
    shapes: dict[str, list[Any]] = {"spelling": [None, SPELLING_BYTES]}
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
            **{name: getattr(settings, name) for name in _ENCODER_SETTINGS},
            time_major=True,
            name=f"encoder_{depth}",
        )(features, segments=segments)
    return TaggerNetwork(inputs, scorer(dropout(features), inputs["window"]), name="gru_tagger")
