"""Tagging a stream of tokens, a chunk at a time, with a forward-only network."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from gru_tagger.errors import InputError
from gru_tagger.model import inputs
from gru_tagger.model.encoder import RecurrentEncoder
from gru_tagger.model.lattice import without_outside
from gru_tagger.model.network import layers_of, settings_of
from gru_tagger.schemes import OUTSIDE
from gru_tagger.tagger.core import Tagger
from gru_tagger.tagger.pipeline import Pipeline
from gru_tagger.text.tokenizer import encode, tokens_of_pieces
from gru_tagger.tokens import GAP_PATTERN, token_offsets


class _Path(NamedTuple):
    """A legal sequence of the tags that are not yet settled."""

    score: float
    tags: tuple[str, ...]


class StreamState(NamedTuple):
    """All that one stream remembers. It never changes, so it may be kept, reused or pickled."""

    network: tuple[float, ...]
    paths: tuple[_Path, ...]  # the best that ends outside any entity, then inside each label


class Step(NamedTuple):
    """What a chunk gave.

    Attributes:
        logits: `[tokens, tags]` for this chunk's tokens, in the order of `StreamingTagger.tags`.
        tags: The tags that this chunk settled. They go on from those of the step before.
        state: To pass in with the next chunk.
    """

    logits: np.ndarray
    tags: list[str]
    state: StreamState


class StreamingTagger:
    """Runs a tagger built with `bidirectional=False` over streams, and holds no state itself.

    Logits come at once. A tag comes when no later token can change it, so that the tags of a
    stream are its best legal sequence, however it is cut into chunks.

    Attributes:
        tags: The BIOES tag of each column of the logits.

    Example:
        streaming = StreamingTagger(tagger)
        state = streaming.start()
        for chunk in (["Ada", "moved", "to", "New"], ["York", "."]):
            _, tags, state = streaming.step(chunk, state)
        last_tags = streaming.finish(state)
    """

    def __init__(self, tagger: Tagger) -> None:
        settings = settings_of(tagger.model)
        if settings is None:
            raise InputError("only a network of Tagger.build can stream, not one of your own")
        if tagger.rules:
            raise InputError("rules need a whole text. To stream without them, pass Tagger(model).")
        if settings.bidirectional:
            raise InputError(
                "this model is bidirectional, so it needs the end of a text to tag its start. "
                "To stream, train one with bidirectional=False."
            )
        self._pipeline = tagger.pipeline
        self._labels, self.tags, self._skip = tagger.labels, tagger.tags, settings.skip
        self._layers = [_Resumable(layer) for layer in layers_of(tagger.model, RecurrentEncoder)]
        # The first number says whether the stream has begun, so every stream starts from zeros.
        self._sizes = [1, *(layer.state_size for layer in self._layers)]
        signature = [
            tf.TensorSpec([None], tf.string, name="tokens"),
            tf.TensorSpec([sum(self._sizes)], tf.float32, name="state"),
        ]
        self._run = tf.function(self._read, input_signature=signature, autograph=False)

    def start(self) -> StreamState:
        """The state of a new stream."""
        paths = (_Path(0.0, ()), *[_Path(-np.inf, ())] * len(self._labels))
        return StreamState((0.0,) * sum(self._sizes), paths)

    def step(self, tokens: Sequence[str], state: StreamState) -> Step:
        """Reads any number of tokens, cut as `split_tokens` cuts them."""
        if isinstance(tokens, str):
            raise TypeError("expected a list of tokens; for a text, pass split_tokens(text)")
        if (len(state.network), len(state.paths)) != (sum(self._sizes), 1 + len(self._labels)):
            raise InputError("this state belongs to another model; get a new one from start()")
        outputs = self._run(encode(tokens), np.array(state.network, "float32"))
        logits, paths, settled = outputs["logits"].numpy(), state.paths, []
        for row in logits.tolist():
            agreed, paths = _settle(self._extend(paths, dict(zip(self.tags, row, strict=True))))
            settled += agreed
        return Step(logits, settled, StreamState(tuple(outputs["state"].numpy().tolist()), paths))

    def finish(self, state: StreamState) -> list[str]:
        """The tags that are still owed if the stream ends here."""
        return list(state.paths[0].tags)

    def export(self, folder: str | Path) -> Path:
        """As `Tagger.export`, but it serves `tokens` and `state` in, `logits` and `state` out."""
        from gru_tagger.export.saved_model import write_signature
        from gru_tagger.export.versions import SAVED_MODEL_FILE, add_version

        write = partial(write_signature, self._pipeline, self._run)
        return add_version(Path(folder), SAVED_MODEL_FILE, write)

    def _read(self, tokens: tf.Tensor, state: tf.Tensor) -> dict[str, tf.Tensor]:
        flag, *states = tf.split(state[None], self._sizes, axis=1)
        begun = flag[0, 0] > 0
        row = row_of(self._pipeline, tokens, starts_text=~begun)
        features = embedded = self._pipeline.embedding(row)
        new_states = [tf.maximum(flag, tf.cast(tf.size(tokens) > 0, flag.dtype))]
        for layer, old in zip(self._layers, states, strict=True):
            features, new = layer(features, tf.where(begun, old, layer.first_state()))
            new_states.append(new)
        if self._skip:
            features = tf.concat([features, embedded], axis=-1)
        scorer = self._pipeline.scorer
        logits = scorer([features, row])[0]
        if scorer.token_classes:
            logits = without_outside(logits)
        return {"logits": logits, "state": tf.concat(new_states, axis=1)[0]}

    def _extend(self, paths: Sequence[_Path], logits: dict[str, float]) -> list[_Path]:
        """One step of the Viterbi algorithm, over the states of `lattice`."""

        def best(*moves: tuple[_Path, str]) -> _Path:
            path, tag = max(moves, key=lambda move: move[0].score + logits[move[1]])
            return _Path(path.score + logits[tag], (*path.tags, tag))

        outside, inside = paths[0], dict(zip(self._labels, paths[1:], strict=True))
        return [
            best(
                (outside, OUTSIDE),
                *((outside, f"S-{label}") for label in inside),
                *((path, f"E-{label}") for label, path in inside.items()),
            ),
            *(best((outside, f"B-{name}"), (path, f"I-{name}")) for name, path in inside.items()),
        ]


def split_tokens(text: str) -> list[str]:
    """A text's tokens, each with the blanks before it: the network sees where lines start."""
    ends = [end for _, end in token_offsets(text)]
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def row_of(pipeline: Pipeline, pieces: tf.Tensor, starts_text: tf.Tensor) -> tf.Tensor:
    """The model's input for some of `split_tokens`, as one window: `[1, tokens, columns]`."""
    every = tf.range(tf.size(pieces))
    is_blank = tf.strings.regex_full_match(pieces, GAP_PATTERN)
    pieces = tf.where(is_blank, pieces + "?", pieces)  # each must have a row of logits
    tokens = tokens_of_pieces(pieces, every, tf.zeros_like(every), 1, starts_text)
    columns = pipeline.columns(tokens, pipeline.featurizer(tokens.words), every)
    return inputs.join(columns)[None]


class _Resumable:
    """Runs an encoder's own weights through a twin of it that returns its state."""

    def __init__(self, encoder: RecurrentEncoder) -> None:
        self._encoder = encoder
        self._twin = RecurrentEncoder.from_config(encoder.get_config() | {"return_state": True})
        shape = (1, None, encoder.kernels[0].shape[0])
        self._twin.build(shape)
        self.state_size = self._twin.compute_output_shape(shape)[1][-1]

    def first_state(self) -> tf.Tensor:
        zeros = tf.zeros([1, self.state_size])
        if self._encoder.learned_initial_state:
            return zeros + self._encoder.initial_states[0]
        return zeros

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        weights = self._encoder.trainable_variables, self._encoder.non_trainable_variables
        return self._twin.stateless_call(*weights, inputs, initial_state=state)[0]


def _settle(paths: Sequence[_Path]) -> tuple[list[str], tuple[_Path, ...]]:
    """The first tags, on which all paths agree, and what is left of the paths."""
    columns = zip(*(path.tags for path in paths), strict=True)
    agreed = [tags[0] for tags in takewhile(lambda tags: len(set(tags)) == 1, columns)]
    return agreed, tuple(_Path(p.score - paths[0].score, p.tags[len(agreed) :]) for p in paths)
