"""One encoder that learns several label sets at once, through a tag layer for each."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from bundled.lessons import LABEL_SETS, OUTSIDE_OR_MISC, UNKNOWN, Lessons
from gru_tagger import Tagger, TagScorer
from gru_tagger.batches.padding import Batches
from gru_tagger.batches.variation import Rows

_SIDE_WEIGHT = 0.5  # of each label set but the model's own


class LessonBatches(Batches):
    """Batches whose targets are `[batch, time, label sets]`."""

    def __init__(self, lessons: Lessons, tagger: Tagger, **options: Any) -> None:
        pipeline, self._tags = tagger.pipeline, lessons.tags
        self.tokens = len(lessons.tags)
        super().__init__(lessons.examples, pipeline.embedding, pipeline.featurizer, True, **options)

    def targets(self, rows: Rows) -> np.ndarray:
        return self._tags[rows.source]


def with_side_tasks(tagger: Tagger, own_set: str, lessons: Lessons) -> tuple[keras.Model, Any]:
    """A model over the tagger's layers that gives every set's logits side by side, and its loss."""
    scorer = tagger.pipeline.scorer
    logits = [
        scorer.output
        if name == own_set
        else TagScorer(tagset.labels, name=f"{name}_scorer")(scorer.input)
        for name, tagset in lessons.tagsets.items()
    ]
    model = keras.Model(tagger.model.input, keras.layers.Concatenate()(logits))
    sizes = [len(tagset) for tagset in lessons.tagsets.values()]
    names = lessons.tagsets["label"].names
    outside_or_misc = [tag for tag, name in enumerate(names) if name in ("O",) or "MISC" in name]

    def loss(targets: tf.Tensor, all_logits: tf.Tensor) -> tf.Tensor:
        total = 0.0
        tags_by_set = tf.unstack(tf.cast(targets, tf.int32), len(sizes), axis=-1)
        for name, tags, own in zip(
            LABEL_SETS, tags_by_set, tf.split(all_logits, sizes, axis=-1), strict=True
        ):
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.maximum(tags, 0), own)
            if name == "label":
                either = tf.reduce_logsumexp(tf.gather(own, outside_or_misc, axis=-1), -1)
                losses = tf.where(tags == OUTSIDE_OR_MISC, losses + own[..., 0] - either, losses)
            weight = 1.0 if name == own_set else _SIDE_WEIGHT
            total += tf.where(tags == UNKNOWN, 0.0, weight * losses)
        return total

    return model, loss
