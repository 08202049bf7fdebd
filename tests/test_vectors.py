import gzip
import json

import msgpack
import numpy as np
import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger import InputError
from gru_tagger.vectors import read_vectors

WORDS = ["oslo", "Apple", "apple", "zoë", "well-known", ". . ."]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 41)).round(4)
GLOVE = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, TABLE, strict=True))


@pytest.fixture
def glove(tmp_path):
    (tmp_path / "glove.txt").write_text(GLOVE, encoding="utf-8")
    return tmp_path / "glove.txt"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fasttext.vec", ("6 41\n" + GLOVE.replace("\n", " \n")).encode()),
        ("windows.txt", ("\n" + GLOVE).replace("\n", "\r\n").encode("utf-8-sig")),
        ("tabs.tsv", GLOVE.replace(" ", "\t").encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_formats_read_alike(glove, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = read_vectors(tmp_path / name)
    assert vectors.words == [word.encode() for word in WORDS[:4]]
    assert vectors.codes.tolist() == read_vectors(glove).codes.tolist()


@pytest.mark.parametrize("row", ["b 0.1", "b 0.1 x", "b 0.1 nan", "b 0.1 0.2 0.3"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "bad.txt").write_text(f"a 0.1 0.2\n{row}\n")
    with pytest.raises(InputError, match=r"bad\.txt:2: expected a word and 2 numbers"):
        read_vectors(tmp_path / "bad.txt")


def test_a_spacy_folder_is_read_without_spacy(tmp_path):
    hashes = {"coffee": 3197928453018144401, "apple": 8566208034543834098}  # spaCy's own
    vocab = tmp_path / "vocab"
    vocab.mkdir()
    (vocab / "strings.json").write_text(json.dumps(["no_vector", *hashes]))
    (vocab / "key2row").write_bytes(
        msgpack.packb({k: row for row, k in enumerate(hashes.values())})
    )
    with (vocab / "vectors").open("wb") as file:
        np.save(file, TABLE[:2].astype("float32"))
    assert read_vectors(tmp_path).words == [b"coffee", b"apple"]


def test_spacy_keys_its_built_in_symbols_by_id(tmp_path):
    spacy = pytest.importorskip("spacy")
    symbols = [word for word in spacy.symbols.IDS if word.isalpha()]
    assert {"number", "agent", "mark", "root"} < set(symbols)
    words = ["coffee", *symbols]
    table = np.random.default_rng(0).normal(size=(len(words), 8)).round(4)
    nlp = spacy.blank("xx")
    for word, row in zip(words, table, strict=True):
        nlp.vocab.set_vector(word, row)
    nlp.to_disk(tmp_path / "model")
    lines = (f"{w} {' '.join(map(str, row))}\n" for w, row in zip(words, table, strict=True))
    (tmp_path / "same.txt").write_text("".join(lines))
    found, expected = (
        dict(zip(vectors.words, vectors.codes.tolist(), strict=True))
        for vectors in map(read_vectors, [tmp_path / "model", tmp_path / "same.txt"])
    )
    assert found == expected and len(found) == len(words)


def test_words_outside_the_training_data_keep_their_vectors(glove, harbour, tmp_path):
    gru_tagger.Tagger.build(harbour, vectors=glove, units=4, width=4).save(tmp_path / "model")
    tagger = gru_tagger.load(tmp_path / "model")
    rows = tagger.pipeline.featurizer(tf.constant(["ZOË", "Apple", "APPLE", "pear"]))["vector_row"]
    found = tagger.pipeline.embedding.vectors(rows).numpy()[:, :41]
    centred = TABLE[:4] - TABLE[:4].mean(axis=0)
    for vector, row in zip(found, (3, 1, 2), strict=False):
        assert np.corrcoef(vector, centred[row])[0, 1] > 0.98
    assert not found[3].any()
