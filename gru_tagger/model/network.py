"""The Keras model, and the default network."""

from functools import partial
from typing import Any, TypeVar

import keras
import numpy as np
import tensorflow as tf

from gru_tagger.errors import InputError
from gru_tagger.model.embedding import TokenEmbedding
from gru_tagger.model.fused import FusedEncoder
from gru_tagger.model.inputs import token_input
from gru_tagger.model.memory import DocumentMemory
from gru_tagger.model.scorer import TagScorer
from gru_tagger.model.windowed import WindowDropout, WindowEncoder
from gru_tagger.settings import Settings

CLIP_NORM = 5.0
_FIXED_WHEN_FUSED = ("cell", "bidirectional", "reset_after", "learned_initial_state")
_ENCODER_SETTINGS = ("units", "remember_bias", *_FIXED_WHEN_FUSED)
_OWN_LAYERS = (
    TokenEmbedding,
    WindowDropout,
    WindowEncoder,
    FusedEncoder,
    DocumentMemory,
    TagScorer,
)
_ONE_TOKEN_AT_A_TIME = ("InputLayer", "Dense", "Dropout", "Activation", "Add", "Concatenate")

AnyLayer = TypeVar("AnyLayer", bound=keras.layers.Layer)


@keras.saving.register_keras_serializable("gru_tagger")
class TaggerModel(keras.Model):
    """A Functional model from `token_input` to a `TagScorer`.

    Its `compile` has defaults, which are AdamW and cross-entropy on logits.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)

    def compile(self, optimizer: Any = None, loss: Any = None, *args: Any, **kwargs: Any) -> None:
        if optimizer is None:
            optimizer = keras.optimizers.AdamW(3e-3, weight_decay=0.05, global_clipnorm=CLIP_NORM)
        super().compile(optimizer, default_loss() if loss is None else loss, *args, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras leaves a model with its own `compile` uncompiled on loading, unless told how."""
        self.compile(**keras.saving.deserialize_keras_object(config | {"jit_compile": False}))
        self.optimizer.build(self.trainable_variables)

    def fit(self, *args: Any, **kwargs: Any) -> keras.callbacks.History:
        return fit_weighing_tokens(self, *args, **kwargs)


def fit_weighing_tokens(
    model: keras.Model,
    x: Any = None,
    y: Any = None,
    *args: Any,
    class_weight: Any = None,
    **kwargs: Any,
) -> keras.callbacks.History:
    """Keras's `fit`, whose own `class_weight` takes a row of tags for one one-hot vector."""
    if class_weight is not None:
        by_tag = _weight_of_each_tag(scorer_of(model).tagset.names, class_weight)

        def weights(tags: Any, given: Any) -> tf.Tensor:
            own = tf.gather(by_tag, tf.cast(tags, tf.int32))
            if given is None:
                return own
            given = tf.cast(given, own.dtype)
            return own * (given[:, None] if given.shape.rank == 1 else given)

        if isinstance(x, tf.data.Dataset):
            x = x.map(lambda tokens, tags, given=None: (tokens, tags, weights(tags, given)))
        elif y is not None:
            kwargs["sample_weight"] = weights(y, kwargs.get("sample_weight")).numpy()
        else:
            raise InputError("class_weight needs a tf.data.Dataset, or arrays as x and y")
    return keras.Model.fit(model, x, y, *args, **kwargs)


def _weight_of_each_tag(names: list[str], class_weight: dict[int | str, float]) -> np.ndarray:
    by_tag = np.ones(len(names), "float32")
    for tag, weight in class_weight.items():
        if tag not in names and tag not in range(len(names)):
            raise InputError(f"class_weight has {tag!r}, which is none of the tags {names}")
        by_tag[names.index(tag) if isinstance(tag, str) else tag] = weight
    return by_tag


def default_loss() -> keras.losses.Loss:
    return keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def build_network(
    settings: Settings, embedding: TokenEmbedding, scorer: TagScorer, may_fuse: bool = True
) -> TaggerModel:
    """The embedding, recurrent layers with document memory after the first, and the tag layer."""
    shape = {name: getattr(settings, name) for name in _ENCODER_SETTINGS}
    encoder = partial(WindowEncoder, **shape)
    if may_fuse and all(shape[name] == getattr(FusedEncoder, name) for name in _FIXED_WHEN_FUSED):
        encoder = partial(FusedEncoder, settings.units, settings.remember_bias)
    tokens = token_input()
    features = embedded = embedding(tokens)
    for depth in range(settings.layers):
        features = WindowDropout(settings.dropout, name=f"dropout_{depth}")([features, tokens])
        if depth == 1 and settings.memory and settings.bidirectional:
            memory = DocumentMemory(settings.width, settings.memory_size, name="memory")
            features = memory([features, tokens])
        features = encoder(name=f"encoder_{depth}")([features, tokens])
    if settings.skip:
        features = keras.layers.Concatenate(name="skip")([features, embedded])
    features = WindowDropout(settings.dropout, name="last_dropout")([features, tokens])
    return TaggerModel(tokens, scorer([features, tokens]), name="gru_tagger")


def settings_of(model: keras.Model) -> Settings | None:
    """What `build_network` was given, or None for a network of the user's."""
    others = [layer.name for layer in model.operations[1:] if type(layer) not in _OWN_LAYERS]
    encoders = [*layers_of(model, FusedEncoder), *layers_of(model, WindowEncoder)]
    dropouts = layers_of(model, WindowDropout)
    if others not in ([], ["skip"]) or not encoders or not dropouts:
        return None
    embedding, memories = embedding_of(model), layers_of(model, DocumentMemory)
    return Settings(
        layers=len(encoders),
        memory=bool(memories),
        memory_size=memories[0].size if memories else Settings.memory_size,
        dropout=dropouts[0].rate,
        skip=bool(others),
        **{name: getattr(embedding, name) for name in ("width", "filters", "word_units")},
        **{name: getattr(encoders[0], name) for name in _ENCODER_SETTINGS},
    )


def honours_windows(model: keras.Model) -> bool:
    """Whether every layer keeps the windows of a row apart, so that a row may hold many."""
    known = [*_OWN_LAYERS, *(getattr(keras.layers, name) for name in _ONE_TOKEN_AT_A_TIME)]
    return all(type(layer) in known for layer in model.operations)


def layers_of(model: keras.Model, kind: type[AnyLayer]) -> list[AnyLayer]:
    return [layer for layer in model.layers if isinstance(layer, kind)]


def embedding_of(model: keras.Model) -> TokenEmbedding:
    return _only_layer(model, TokenEmbedding)


def scorer_of(model: keras.Model) -> TagScorer:
    return _only_layer(model, TagScorer)


def _only_layer(model: keras.Model, kind: type[AnyLayer]) -> AnyLayer:
    found = layers_of(model, kind) if isinstance(model, keras.Model) else []
    if len(found) != 1:
        raise InputError(
            "a tagger needs a Keras model from gru_tagger.token_input, through one TokenEmbedding, "
            f"to one TagScorer; this one has {len(found)} layers of the type {kind.__name__}"
        )
    return found[0]
