"""Builds a tagger from stock Keras layers, between the package's embedding and its tag layer.

python scripts/own_layers.py scripts/data/harbour_train.conll scripts/data/harbour_dev.conll run
"""

import argparse
from pathlib import Path

import keras

import gru_tagger

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("train")
parser.add_argument("dev")
parser.add_argument("out", type=Path)
parser.add_argument("--epochs", type=int, default=10)
arguments = parser.parse_args()
train, dev = gru_tagger.read_corpus(arguments.train), gru_tagger.read_corpus(arguments.dev)
keras.utils.set_random_seed(0)

# The embedding starts as the bundled model's, and masks the padding. Any layers may follow it.
tokens = gru_tagger.token_input()
features = gru_tagger.build_embedding(train, init=gru_tagger.load())(tokens)
features = keras.layers.Dropout(0.2)(features)
features = keras.layers.Bidirectional(keras.layers.GRU(64, return_sequences=True))(features)
logits = gru_tagger.TagScorer(train.labels)([features, tokens])
tagger = gru_tagger.Tagger(gru_tagger.TaggerModel(tokens, logits))
tagger.model.summary()

batches = tagger.dataset(train)
tagger.model.compile(
    gru_tagger.default_optimizer(steps=arguments.epochs * len(batches)),
    keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    metrics=["accuracy"],
)
tagger.model.fit(
    batches,
    validation_data=tagger.dataset(dev, augment=False),
    epochs=arguments.epochs,
    shuffle=False,  # the dataset shuffles itself
    callbacks=[gru_tagger.EntityF1(tagger, dev)],
)

# From here on it is a tagger like any other, for `gru-tagger tag --model` too.
print(tagger.predict([dev[0].text])[0])
tagger.save(arguments.out / "model")
print("exported to", tagger.export(arguments.out / "served"))
