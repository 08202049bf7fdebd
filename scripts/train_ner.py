"""Trains a tagger with a plain Keras `fit`, then saves, scores and exports it.

python scripts/train_ner.py scripts/data/harbour_train.conll scripts/data/harbour_dev.conll run
"""

import argparse
from pathlib import Path

import keras

import gru_tagger
from gru_tagger.evaluation import score

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("train")
parser.add_argument("dev")
parser.add_argument("out", type=Path)
parser.add_argument("--epochs", type=int)
arguments = parser.parse_args()
arguments.out.mkdir(parents=True)

train, dev = gru_tagger.read_corpus(arguments.train), gru_tagger.read_corpus(arguments.dev)
english = gru_tagger.load()
epochs, peak = gru_tagger.default_schedule(train, init=english)
epochs = arguments.epochs or epochs
tagger = gru_tagger.Tagger.build(train, init=english, seed=0)
batches = tagger.dataset(train, seed=0)
tagger.model.compile(
    gru_tagger.default_optimizer(epochs * len(batches), peak),
    keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    metrics=["accuracy"],
)
tagger.model.fit(
    batches,
    validation_data=tagger.dataset(dev, augment=False),
    epochs=epochs,
    shuffle=False,  # the dataset shuffles itself
    callbacks=[
        gru_tagger.EntityF1(tagger, dev),  # first, since the others read its val_f1
        keras.callbacks.EarlyStopping("val_f1", mode="max", patience=20, restore_best_weights=True),
        keras.callbacks.CSVLogger(arguments.out / "history.csv"),
    ],
)

tagger.save(arguments.out / "model")
predicted = tagger.predict([document.text for document in dev])
print(f"dev F1 {100 * score(dev, predicted).f1:.1f}")
print("exported to", tagger.export(arguments.out / "served"))
