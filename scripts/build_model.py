"""Builds a bundled model, as its card in docs/model.md describes.

    python scripts/build_model.py english DATA VECTORS --work work --out saved_models/english

DATA holds `corpora/`, `names/` and `taught/`; VECTORS is spaCy's en_core_web_lg folder. Each stage
goes on from where it stopped, from the files in --work.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import keras
import numpy as np

from bundled.lessons import Lessons, read_documents, read_lessons
from bundled.recipes import RECIPES, Stage
from bundled.teaching import LessonBatches, with_side_tasks
from english.mixture import write_mixture
from gru_tagger import Corpus, EntityF1, Tagger, default_optimizer, read_corpus
from gru_tagger.borrowing import without_shared
from gru_tagger.display import Display
from gru_tagger.evaluation import matches, score
from gru_tagger.model.network import layers_of
from gru_tagger.model.windowed import WindowDropout
from gru_tagger.model_folder import META_FILE, NETWORK_FILE, PART_FILE, StoredModel
from gru_tagger.settings import Windowing
from gru_tagger.tagger.building import new_model
from gru_tagger.training.callbacks import fit_calibration, uncalibrated
from gru_tagger.training.checkpoint import Checkpoint
from gru_tagger.training.progress import ShowProgress
from gru_tagger.vectors import Vectors, read_vectors

VECTOR_ROWS = 210_000
BATCH_TOKENS = 4096
WEIGHT_DECAY, DROPOUT = 0.05, 0.05
LATER_DROPOUT = 0.25  # fine-tuning inherits it, and users' corpora are far smaller than this one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--lender", type=Path, help="english's folder, to store its vectors once")
    parser.add_argument("--tokens", type=int, help="a short trial: one stage of so many tokens")
    parser.add_argument("--shape", type=json.loads, default={}, help='such as {"units": 48}')
    arguments = parser.parse_args()
    work, recipe = arguments.work, RECIPES[arguments.model]
    stages = recipe.stages
    if arguments.tokens:
        stages = (replace(stages[0], tokens=arguments.tokens, rounds=2),)

    if not (work / "train.jsonl").exists():
        write_mixture(arguments.data, work / "train.jsonl")
    lessons = read_lessons(work / "train.jsonl", work / "lessons.pickle")
    taught_dev = read_documents(work / "dev.jsonl", recipe.label_set)
    gold_devs = [read_corpus(arguments.data / "corpora" / path) for path in recipe.gold_devs]
    dev = Corpus((*taught_dev, *chain(*gold_devs[:1])))

    keras.utils.set_random_seed(0)
    vectors = likeliest(read_vectors(arguments.vectors), lessons)
    settings = recipe.shape | arguments.shape | {"skip": True, "dropout": DROPOUT}
    examples = lessons.examples_of(recipe.label_set)
    tagger = Tagger(new_model(examples, False, None, vectors, settings))
    tagger.pipeline.embedding.windowing = Windowing()  # the teacher's few long spans are noise
    model, loss = with_side_tasks(tagger, recipe.label_set, lessons)
    for number, stage in enumerate(stages):
        batches = LessonBatches(
            lessons, tagger, variation=stage.variation, seed=number, most_tokens=BATCH_TOKENS
        )
        state = work / f"{arguments.out.name}_{number}.npz"
        teach(model, loss, batches, stage, state, EntityF1(tagger, dev))

    # A student agrees with its teacher more than with people, so the gold counts for a quarter.
    calibrate(tagger, [taught_dev[::3], *gold_devs] if gold_devs else [taught_dev])
    tagger.scores = {"dev": score(dev, tagger.predict(d.text for d in dev)).as_dict()}
    for layer in layers_of(tagger.model, WindowDropout):
        layer.rate = LATER_DROPOUT
    tagger.save(arguments.out)
    if arguments.lender:
        borrow(arguments.out, arguments.lender)


def teach(
    model: keras.Model, loss: Any, batches: LessonBatches, stage: Stage, state: Path, f1: EntityF1
) -> None:
    steps_a_round = stage.tokens // BATCH_TOKENS // stage.rounds
    steps = stage.rounds * steps_a_round
    optimizer = default_optimizer(steps, stage.peak_rate)
    optimizer.weight_decay = optimizer.adam_weight_decay = WEIGHT_DECAY
    model.compile(optimizer, loss)
    checkpoint = Checkpoint(model, state, f"{steps} {batches.tokens} {model.count_params()}")
    before = [weight.numpy() for weight in model.trainable_weights]
    checkpoint.restore()
    model.fit(
        batches.stretch(checkpoint.epochs_done * steps_a_round, steps + 1),
        steps_per_epoch=steps_a_round,
        initial_epoch=checkpoint.epochs_done,
        epochs=stage.rounds,
        callbacks=[f1, checkpoint, ShowProgress(Display())],
        shuffle=False,
        verbose=0,
    )
    for weight, old in zip(model.trainable_weights, before, strict=True):
        weight.assign(stage.kept * weight + (1 - stage.kept) * old)


def calibrate(tagger: Tagger, corpora: Iterable[Corpus]) -> None:
    """Fits the scores to these corpora, each on the labels that it marks."""
    outcomes = [matches(each, uncalibrated(tagger, each, each.labels)) for each in corpora]
    fitted = fit_calibration(*map(np.concatenate, zip(*outcomes, strict=True)))
    tagger.pipeline.scorer.calibration.assign(fitted)


def borrow(folder: Path, lender: Path) -> None:
    """Takes from a saved model the weights that the lender holds too."""
    stored = StoredModel.read(folder)
    part, shared = without_shared(stored.network, StoredModel.read(lender).network)
    (folder / PART_FILE).write_bytes(part)
    (folder / META_FILE).write_text(json.dumps(stored.meta | {"borrows": shared}, indent=2) + "\n")
    (folder / NETWORK_FILE).unlink()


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
