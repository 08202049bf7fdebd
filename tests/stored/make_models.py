"""Makes the tiny models of one format version, with their answers. Run it once a format.

    python tests/stored/make_models.py tests/stored/format_N

The files stand for what users have stored, so they are never made again by later code.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np

import gru_tagger

DATA = Path(__file__).parents[2] / "scripts" / "data"
TRAIN = gru_tagger.read_corpus(DATA / "harbour_train.conll")
DEV = gru_tagger.read_corpus(DATA / "harbour_dev.conll")
TEXTS = [
    "The Northern Tern left Bergen on Monday with 400 tonnes of salmon.",
    "Hull - Bergen, Hull-Bergen\nLübeck\tbarley\n\nthe **Grey Seal** <b>left</b> Ber-\ngen 🎉",
    "Tern. The Grey Seal carries barley to L&uuml;beck, and the Seal brings ﬁsh to Ber\u00adgen.",
    " ".join(document.text for document in DEV),
    " ".join(document.text.rstrip(" .") for document in [*DEV, *TRAIN]),  # cut inside sentences
]


def trained(callbacks=(), **options):
    tagger = gru_tagger.Tagger.build(TRAIN, seed=0, units=8, width=8, dropout=0.1, **options)
    tagger.model.compile(keras.optimizers.AdamW(2e-2, global_clipnorm=5.0))
    callbacks = [gru_tagger.EntityF1(tagger, DEV), *callbacks]
    tagger.model.fit(tagger.dataset(TRAIN), epochs=25, shuffle=False, callbacks=callbacks)
    return tagger


def with_vectors():
    words = sorted({word for document in [*TRAIN, *DEV] for word in document.words})
    table = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    with TemporaryDirectory() as folder:
        path = Path(folder, "vectors.txt")
        rows = (" ".join([word, *map(str, row)]) for word, row in zip(words, table, strict=True))
        path.write_text("\n".join(rows), encoding="utf-8")
        return trained(vectors=path)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    taggers = {
        "vectors_and_memory": with_vectors(),
        "forward_lstm": trained(cell="lstm", bidirectional=False),
    }
    for name, tagger in taggers.items():
        tagger.save(out / name)
    taggers["checkpoint.keras"] = trained(
        [keras.callbacks.ModelCheckpoint(out / "checkpoint.keras")]
    )
    answers = {
        name: [[[*e[:3], round(e.score, 5)] for e in found] for found in tagger.predict(TEXTS)]
        for name, tagger in taggers.items()
    }
    (out / "answers.json").write_text(json.dumps({"texts": TEXTS, "entities": answers}) + "\n")
