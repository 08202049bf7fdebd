"""How long and how fast a tagger learns by default."""

import numpy as np

# For a fresh start, and for a starting model that is at home in the text.
_EPOCHS = (40, 20)
_LEARNING_RATES = (6e-3, 1.5e-3)
_FAMILIARITIES = (0.6, 0.9)  # the share of tokens that the starting model has learned
_MIN_EPOCHS = 5
_EPOCHS_FOR_A_MILLION = 9  # tokens; four times the tokens get half the epochs, as more overfit


def epochs_for(tokens: float, familiarity: float = 0.0) -> int:
    wanted = round(np.interp(familiarity, _FAMILIARITIES, _EPOCHS))
    return max(_MIN_EPOCHS, min(wanted, round(_EPOCHS_FOR_A_MILLION / (tokens / 1e6) ** 0.5)))


def peak_rate(familiarity: float) -> float:
    return float(np.interp(familiarity, _FAMILIARITIES, _LEARNING_RATES))
