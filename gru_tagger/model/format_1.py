"""The migration of Keras files of format 1, which runs as Keras loads one.

Their weights fit today's layers as they are. Only the graph around them and the loss differ.
"""

from typing import Any

import keras

from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.model.network import TaggerModel, build_network, default_loss, layers_of
from gru_tagger.model.scorer import TagScorer
from gru_tagger.model.tables import WordTable
from gru_tagger.model.windowed import WindowEncoder
from gru_tagger.settings import Settings, Windowing
from gru_tagger.tokens import TextRules

# What format 1 took for granted.
_RULES = TextRules(pattern_version=1, shape_bits=6, normalise=False)
_WINDOWING = Windowing(stride=64, overlap=10, across_sentences=False)
_SIZES = {"filters": 96, "word_units": 0}
_MEMORY_SIZE = 48
_VECTOR_STEP = 0.335


@keras.saving.register_keras_serializable("gru_tagger", name="TaggerNetwork")
class _Network(TaggerModel):
    @classmethod
    def from_config(cls, config: dict[str, Any]) -> TaggerModel:
        stored = {layer["config"]["name"]: layer["config"] for layer in config["layers"]}
        encoders = [own for name, own in stored.items() if name.startswith("encoder_")]
        cell = ("cell", "bidirectional", "reset_after", "learned_initial_state", "remember_bias")
        settings = Settings(
            layers=len(encoders),
            width=stored["embedding"]["width"],
            memory="memory" in stored,
            memory_size=_MEMORY_SIZE,
            dropout=next(own["rate"] for own in stored.values() if "rate" in own),
            skip=False,
            **{name: encoders[0][name] for name in ("units", *cell)},
        )

        def table(name: str, step: float | None) -> WordTable:
            sizes = (stored[name][size] for size in ("rows", "size", "word_bytes"))
            return WordTable(*sizes, step=step, name=name)  # type: ignore[misc]

        tables = {"learned": table("learned", None)}
        if "vectors" in stored:
            tables["vectors"] = table("vectors", _VECTOR_STEP)
        embedding = TokenEmbedding(
            tables["learned"],
            tables.get("vectors"),
            settings.width,
            **_SIZES,
            rules=_RULES,
            windowing=_WINDOWING,
            name="embedding",
        )
        labels, token_classes = (stored["scorer"][key] for key in ("labels", "token_classes"))
        scorer = TagScorer(labels, token_classes, name="scorer")
        model = build_network(settings, embedding, scorer, may_fuse=False)

        # Keras keeps a layer's weights under the name of its class, numbered in order.
        _load_from(embedding, "no_group")  # its weights are now its parts'
        _load_from(embedding.mixer, "token_embedding")
        for index, name in enumerate(name for name in stored if name in tables):
            _load_from(tables[name], "word_table", index)
        for index, encoder in enumerate(layers_of(model, WindowEncoder)):
            _load_from(encoder, "recurrent_encoder", index)
        # What the user froze stays frozen, or the optimizer's state would not fit.
        for layer in (*model.layers[2:], *tables.values()):
            layer.trainable = stored.get(layer.name, {}).get("trainable", True)
        embedding.mixer.trainable = stored["embedding"]["trainable"]
        return model


@keras.saving.register_keras_serializable("gru_tagger", name="SequenceLoss")
class _Loss(keras.losses.Loss):
    @classmethod
    def from_config(cls, config: dict[str, Any]) -> keras.losses.Loss:
        return default_loss()


def _load_from(layer: keras.layers.Layer, group: str, index: int = 0) -> None:
    """Has the layer's next load read another group of the file than its own."""

    def load_own_variables(store: Any) -> None:
        del layer.load_own_variables
        layer.load_own_variables(store.get(f"layers/{group}" + (f"_{index}" if index else "")))

    layer.load_own_variables = load_own_variables
