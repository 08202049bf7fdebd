import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from gru_tagger import Document, Entity, InputError, read_records

TEXT = "Inés saw Lund"
WORDS, TAGS = TEXT.split(), ["B-PER", "O", "B-LOC"]
SPANS = [(0, 4, "PER"), (9, 13, "LOC")]
ENTITIES = tuple(Entity(a, b, label, TEXT[a:b]) for a, b, label in SPANS)

RECORDS = {
    "tokens and tags": (WORDS, TAGS),
    "tuples": (tuple(WORDS), tuple(TAGS)),
    "arrays": (np.array(WORDS), np.array(TAGS, dtype=object)),
    "two strings": (TEXT, " ".join(TAGS)),
    "text and spans": (TEXT, SPANS),
    "text and entities": (TEXT, ENTITIES),
    "numpy's integers": (TEXT, [(np.int64(a), np.int32(b), np.str_(c)) for a, b, c in SPANS]),
    "spacy": (TEXT, {"entities": SPANS}),
    "tagged tokens": list(zip(WORDS, TAGS, strict=True)),
    "nltk": [(word, "NN", tag) for word, tag in zip(WORDS, TAGS, strict=True)],
    "dict": {"tokens": WORDS, "ner_tags": TAGS},
    "document": Document(TEXT, ENTITIES),
}


def found(corpus):
    return [(document.text, document.entities) for document in corpus]


@pytest.mark.parametrize("name", RECORDS)
def test_every_kind_reads_alike_from_a_generator(name):
    corpus = read_records(RECORDS[name] for _ in range(2))
    assert found(corpus) == [(TEXT, ENTITIES)] * 2
    assert [document.line for document in corpus] == [0, 1]


@pytest.mark.parametrize(
    "record", [(["Ada", "ran"], ["B-PER", "O"]), [("Ada", "B-PER"), ("ran", "O")]]
)
def test_two_tokens_are_told_from_two_lists(record):
    assert found(read_records([record])) == [("Ada ran", (Entity(0, 3, "PER", "Ada"),))]


def test_longer_sentences_tell_what_two_classed_tokens_are():
    corpus = read_records([[("we", "P"), ("go", "V")], [("go", "V")]], token_classes=True)
    assert [document.text for document in corpus] == ["we go", "go"]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"tokens": [np.array(WORDS)], "ner_tags": [np.array([1, 0, 2])]}, index=[7]),
        pd.DataFrame({"text": [TEXT], "entities": [SPANS], "when": [pd.Timestamp(0)]}),
        pd.DataFrame({"tokens": [str(WORDS)], "tags": [str(np.array(TAGS))]}),
        pd.DataFrame([(WORDS, TAGS)]),
        pd.DataFrame({"Sentence #": ["s1", np.nan, np.nan], "Word": WORDS, "Tag": TAGS}),
    ],
)
def test_data_frames(frame):
    assert found(read_records(frame, labels="O,B-PER,B-LOC")) == [(TEXT, ENTITIES)]


def test_a_missing_cell_of_spans_means_no_entities():
    frame = pd.DataFrame({"text": [TEXT, "So", "Hm"], "spans": [SPANS, np.nan, pd.NA]})
    assert [len(document.entities) for document in read_records(frame)] == [2, 0, 0]


def test_a_hugging_face_dataset_names_its_tags():
    datasets = pytest.importorskip("datasets")
    tags = datasets.Sequence(datasets.ClassLabel(names=["O", "B-PER", "B-LOC"]))
    dataset = datasets.Dataset.from_dict({"tokens": [WORDS], "ner_tags": [[1, 0, 2]]})
    dataset = dataset.cast_column("ner_tags", tags)
    for form in (dataset, dataset.with_format("pandas"), dataset.to_iterable_dataset()):
        assert found(read_records(form)) == [(TEXT, ENTITIES)]
    assert found(read_records(dataset[:1], labels=tags.feature.names)) == [(TEXT, ENTITIES)]
    assert read_records(dataset, labels="O,B-A,B-B")[0].entities[0].label == "A"
    with pytest.raises(InputError, match=r"dataset\['train'\]"):
        read_records(datasets.DatasetDict(train=dataset))


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ((WORDS, TAGS), (WORDS, TAGS[:2]), "3 tokens but 2 tags"),
        ((WORDS, TAGS), (WORDS, []), "3 tokens but 0 tags"),
        ((WORDS, TAGS), (WORDS, ["O", "PER", "O"]), "'PER' is not a tag"),
        ((TEXT, SPANS), (TEXT, [(9, 40, "LOC")]), "does not fit"),
        ((TEXT, SPANS), TEXT, "expected"),
    ],
)
def test_a_bad_record_is_named_by_its_index_or_left_out(good, bad, message):
    with pytest.raises(InputError, match=f"record 2: .*{message}"):
        read_records([good, good, bad])
    corpus = read_records([good, good, bad], skip_bad=True)
    assert len(corpus) == 2
    assert corpus.notes[-1].startswith("record 2: left out 1 bad record")


@pytest.mark.parametrize(("records", "message"), [("a.conll", "read_corpus"), ([], "no annotated")])
def test_what_is_no_records_is_refused(records, message):
    with pytest.raises(InputError, match=message):
        read_records(records)


def test_no_heavy_library_is_imported():
    code = (
        "import sys, gru_tagger; gru_tagger.read_records([(['Ada'], ['B-PER'])]);"
        "assert not {'numpy', 'pandas', 'datasets', 'tensorflow'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
