"""The optimizer of the default recipe."""

import math

import keras

from gru_tagger.model.network import CLIP_NORM

_WEIGHT_DECAY = 0.1
_WARM_UP_SHARE = 0.04


def default_optimizer(steps: int, peak: float = 4e-3) -> keras.optimizers.Optimizer:
    """Muon for the matrices and AdamW for the tables, on a warm-up and a cosine.

    Args:
        steps: The length of the whole run: `epochs * len(dataset)`.
        peak: The highest learning rate.
    """
    warm_up = math.ceil(_WARM_UP_SHARE * steps)
    return keras.optimizers.Muon(
        keras.optimizers.schedules.CosineDecay(
            peak / 20, max(steps - warm_up, 1), 0.01, warmup_target=peak, warmup_steps=warm_up
        ),
        weight_decay=_WEIGHT_DECAY,
        adam_weight_decay=_WEIGHT_DECAY,
        adam_beta_2=0.99,
        momentum=0.9,
        ns_steps=4,
        exclude_embeddings=False,
        exclude_layers=["table", "bytes", "shapes", "scorer", "/embeddings"],
        global_clipnorm=CLIP_NORM,
    )
