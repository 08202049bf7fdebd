"""Training one kind of network once for each seed, and measuring each run."""

import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from transformer import with_transformer

from gru_tagger import Corpus, Tagger, default_optimizer
from gru_tagger.documents import entities_at
from gru_tagger.evaluation import score
from gru_tagger.model.inputs import WIDTH
from gru_tagger.schemes import tags_to_spans
from gru_tagger.tagger.streaming import StreamingTagger, split_tokens
from gru_tagger.tokens import token_offsets

# Without document memory, which a forward network cannot have.
_SHAPE: dict[str, Any] = {"units": 112, "layers": 2, "width": 128, "dropout": 0.3, "memory": False}
_SHAPE["reset_after"] = True  # the cell that, like an LSTM, can train by autodiff

Figures = dict[str, float]


@dataclass(frozen=True)
class Arm:
    """One side of a comparison.

    Attributes:
        learning_rate: The peak of the `train` command's schedule. None leaves the optimizer of
            `Tagger.build`: AdamW with no warm-up.
    """

    epochs: int
    learning_rate: float | None
    settings: dict[str, Any] = field(default_factory=dict)
    own_gradient: bool = False
    transformer: bool = False

    def build(self, corpus: Corpus, seed: int) -> Tagger:
        tagger = Tagger.build(corpus, seed=seed, **_SHAPE | self.settings)
        for layer in _encoders(tagger):
            layer.own_gradient = self.own_gradient
        return with_transformer(tagger) if self.transformer else tagger


class Trials:
    """An arm's runs. They take turns in one network, so that it is traced once."""

    def __init__(self, arm: Arm, train: Corpus) -> None:
        self._arm, self._train = arm, train
        self.tagger = arm.build(train, seed=0)
        model = self.tagger.model
        if arm.learning_rate is not None:
            steps = arm.epochs * len(self.tagger.dataset(train))
            model.compile(default_optimizer(steps, arm.learning_rate))
        model.optimizer.build(model.trainable_variables)
        self._fresh_optimizer = [variable.numpy() for variable in model.optimizer.variables]

    def run(self, seed: int) -> Figures:
        """Trains `tagger` afresh. Runs of one seed see the same batches in every arm."""
        model, log = self.tagger.model, _StepLog()
        model.set_weights(self._arm.build(self._train, seed).model.get_weights())
        model.optimizer.set_weights(self._fresh_optimizer)
        batches = self.tagger.dataset(self._train, seed)
        model.fit(batches, epochs=self._arm.epochs, callbacks=[log], shuffle=False, verbose=0)
        early = np.array(log.losses[: len(batches)])
        return {
            "parameters": sum(layer.count_params() for layer in _encoders(self.tagger)),
            # The median step leaves tracing out.
            "seconds_per_epoch": float(np.median(log.seconds)) * len(batches),
            "first_epoch_loss": early.mean(),
            "loss_jitter": np.diff(early[len(early) // 10 :]).std(),
            "largest_loss_rise": np.diff(early).max(),
        }

    def f1(self, corpus: Corpus) -> float:
        return 100 * score(corpus, self.tagger.predict(d.text for d in corpus)).f1

    def speeds(self, corpus: Corpus) -> Figures:
        """Tokens a CPU second: from raw text to entities, and through the encoder alone."""
        texts = [document.text for document in corpus]
        tokens = sum(len(token_offsets(text)) for text in texts)
        inputs = tf.random.normal([128, 64, self.tagger.pipeline.embedding.width])
        one_window_a_row = tf.ones([128, 64, WIDTH], tf.int32)

        @tf.function(autograph=False)
        def encode(features: tf.Tensor) -> tf.Tensor:
            for layer in _encoders(self.tagger):
                features = layer([features, one_window_a_row])
            return features

        return {
            "tagging_speed": tokens / _seconds(lambda: self.tagger.predict(texts), repeats=3),
            "encoder_speed": 64 * 128 / _seconds(lambda: encode(inputs), repeats=9),
        }

    def streamed(self, corpus: Corpus) -> Figures:
        """F1 with each document as one stream, and how many tokens later a tag is settled."""
        streaming, predicted, delays = StreamingTagger(self.tagger), [], []
        for document in corpus:
            state = streaming.start()
            tags: list[str] = []
            for count, token in enumerate(split_tokens(document.text)):
                _, settled, state = streaming.step([token], state)
                delays += [count - index for index in range(len(tags), len(tags) + len(settled))]
                tags += settled
            spans = tags_to_spans(tags + streaming.finish(state))
            predicted.append(entities_at(document.text, token_offsets(document.text), spans))
        return {
            "streamed_f1": 100 * score(corpus, predicted).f1,
            "predict_f1": self.f1(corpus),
            "mean_delay": float(np.mean(delays)),
            "longest_delay": max(delays),
        }


class _StepLog(keras.callbacks.Callback):
    """Each step's own loss and CPU time. Keras logs the mean loss of the epoch so far."""

    def __init__(self) -> None:
        super().__init__()
        self.losses: list[float] = []
        self.seconds: list[float] = []

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._total, self._clock = 0.0, time.process_time()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        total, clock = float(logs["loss"]) * (batch + 1), time.process_time()
        self.losses.append(total - self._total)
        self.seconds.append(clock - self._clock)
        self._total, self._clock = total, clock


def _encoders(tagger: Tagger) -> list[keras.layers.Layer]:
    return [layer for layer in tagger.model.layers if layer.name.startswith("encoder")]


def _seconds(work: Callable[[], object], repeats: int) -> float:
    """The least CPU time of several calls, which leaves tracing out."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))
