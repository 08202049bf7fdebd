"""How long a run with a teacher will take, judged from its first steps."""

import time
from collections.abc import Sequence

from gru_tagger.documents import Corpus
from gru_tagger.schedule import epochs_for
from gru_tagger.teaching.transformer import Row
from gru_tagger.teaching.tuning import Tuning
from gru_tagger.tokens import token_offsets

_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 32, 400
_STUDENT_TOKENS_A_SECOND = 20_000  # about what one core with AVX2 does


def forecast(tuning: Tuning, seconds: Sequence[float], texts: Sequence[str], dev: Corpus) -> str:
    """A sentence on the time left. `seconds` are those of each step that this process took."""
    timed = seconds[1:]  # the first step also sets things up
    taken, left = tuning.batches[: tuning.done], tuning.batches[tuning.done :]
    tuning_seconds = sum(timed) * _pieces(left) / _pieces(taken[-len(timed) :])

    spread = texts[:: -(-len(texts) // _SAMPLED_TEXTS)]
    sample = [text.strip()[:_SAMPLED_CHARACTERS] for text in spread]
    scale = sum(map(len, texts)) / sum(map(len, sample))
    dev_scale = sum(len(document.text) for document in dev) / sum(map(len, sample))
    started = time.monotonic()
    tuning.teacher.label(sample)
    labelling_seconds = (time.monotonic() - started) * (scale + dev_scale)

    tokens = max(scale * sum(len(token_offsets(text)) for text in sample), 1)
    student_seconds = tokens * epochs_for(tokens) / _STUDENT_TOKENS_A_SECOND
    minutes = [max(round(s / 60), 1) for s in (tuning_seconds, labelling_seconds, student_seconds)]
    return (
        f"This will take about {sum(minutes):,} minutes: {minutes[0]:,} to tune the teacher on the "
        f"{'CPU' if tuning.transformer.device.type == 'cpu' else 'GPU'}, {minutes[1]:,} to label "
        f"{len(texts):,} texts, and {minutes[2]:,} to train the tagger."
    )


def _pieces(batches: Sequence[Sequence[Row]]) -> int:
    """With padding, which costs as much."""
    return sum(len(rows) * max(len(row.pieces) for row in rows) for rows in batches)
