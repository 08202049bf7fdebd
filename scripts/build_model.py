"""Builds the bundled English model, as its card in docs/model.md describes.

    python scripts/build_model.py DATA VECTORS --work work --out saved_models/english

DATA holds `corpora/`, `names/` and `taught/`; VECTORS is spaCy's en_core_web_lg folder. Each stage
goes on from where it stopped, from the files in --work.
"""

import argparse
import json
from pathlib import Path

import keras

from bundled.lessons import Lessons, read_documents, read_lessons
from bundled.teaching import LessonBatches, with_side_tasks
from english.mixture import write_mixture
from gru_tagger import Corpus, EntityF1, Tagger, default_optimizer, read_corpus
from gru_tagger.batches.variation import Variation
from gru_tagger.evaluation import score
from gru_tagger.model.network import layers_of
from gru_tagger.model.windowed import WindowDropout
from gru_tagger.settings import Windowing
from gru_tagger.tagger.building import new_model
from gru_tagger.training.checkpoint import Checkpoint
from gru_tagger.training.progress import ShowProgress
from gru_tagger.vectors import Vectors, read_vectors

LABEL_SET = "label"
SHAPE = {
    "units": 64,
    "width": 64,
    "filters": 48,
    "word_units": 192,
    "memory_size": 24,
    "skip": True,
}
VECTOR_ROWS = 210_000
BATCH_TOKENS = 4096
PEAK_RATE, WEIGHT_DECAY, DROPOUT = 5e-3, 0.05, 0.05
LATER_DROPOUT = 0.25  # fine-tuning inherits it, and users' corpora are far smaller than this one
ROUNDS = 12  # the state is kept, and dev is scored, after each
VARIATION = Variation(
    split=0.12, wrapped=0.04, hyphened=0.1, recased=0.22, swapped=0, forgotten=0.15, unseen=0.03
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--tokens", type=int, default=62_000_000, help="how many to train on")
    parser.add_argument("--shape", type=json.loads, default={}, help='such as {"units": 48}')
    arguments = parser.parse_args()
    work = arguments.work

    if not (work / "train.jsonl").exists():
        write_mixture(arguments.data, work / "train.jsonl")
    lessons = read_lessons(work / "train.jsonl", work / "lessons.pickle")
    tweets = read_corpus(arguments.data / "corpora/tweebank_ner/dev.bio")
    dev = Corpus((*read_documents(work / "dev.jsonl", LABEL_SET), *tweets))

    keras.utils.set_random_seed(0)
    vectors = likeliest(read_vectors(arguments.vectors), lessons)
    settings = SHAPE | arguments.shape | {"dropout": DROPOUT}
    tagger = Tagger(new_model(lessons.examples, False, None, vectors, settings))
    tagger.pipeline.embedding.windowing = Windowing()  # the teacher's few long spans are noise
    state = work / f"{arguments.out.name}.npz"
    teach(tagger, lessons, dev, arguments.tokens // BATCH_TOKENS // ROUNDS, state)

    tagger.scores = {"dev": score(dev, tagger.predict(d.text for d in dev)).as_dict()}
    for layer in layers_of(tagger.model, WindowDropout):
        layer.rate = LATER_DROPOUT
    tagger.save(arguments.out)


def teach(tagger: Tagger, lessons: Lessons, dev: Corpus, steps_a_round: int, state: Path) -> None:
    model, loss = with_side_tasks(tagger, LABEL_SET, lessons)
    steps = ROUNDS * steps_a_round
    optimizer = default_optimizer(steps, PEAK_RATE)
    optimizer.weight_decay = optimizer.adam_weight_decay = WEIGHT_DECAY
    model.compile(optimizer, loss)
    checkpoint = Checkpoint(model, state, f"{steps} {len(lessons.tags)} {model.count_params()}")
    checkpoint.restore()
    batches = LessonBatches(lessons, tagger, variation=VARIATION, most_tokens=BATCH_TOKENS)
    model.fit(
        batches.stretch(checkpoint.epochs_done * steps_a_round, steps + 1),
        steps_per_epoch=steps_a_round,
        initial_epoch=checkpoint.epochs_done,
        epochs=ROUNDS,
        callbacks=[EntityF1(tagger, dev), checkpoint, ShowProgress()],
        shuffle=False,
        verbose=0,
    )


def likeliest(vectors: Vectors, lessons: Lessons) -> Vectors:
    """The table has no frequencies: keep the words of our text, then short ones made of letters."""
    seen = {word.lower() for word in lessons.examples.words}
    words = vectors.words
    order = sorted(
        range(len(words)),
        key=lambda row: (
            words[row].lower() not in seen,
            not words[row].decode().isalpha(),
            len(words[row]),
        ),
    )[:VECTOR_ROWS]
    return Vectors([words[row] for row in order], vectors.codes[order])


if __name__ == "__main__":
    main()
