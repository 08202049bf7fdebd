import json

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import read_corpus, unlabelled_runs


def test_the_sample_cases_read_as_expected(shared):
    for name, case in json.loads((shared / "cases/expected.json").read_bytes()).items():
        if "error" in case:
            with pytest.raises(InputError) as caught:
                read_corpus(shared / "cases" / name)
            assert all(part in str(caught.value) for part in case["error"]), name
        else:
            corpus = read_corpus(shared / "cases" / name)
            assert [[e.text, e.label] for d in corpus for e in d.entities] == case["entities"], name


@pytest.mark.parametrize(
    ("name", "documents", "entities"),
    [
        ("corpora/conll2003/test.txt", 231, 5648),
        ("corpora/wnut17/train.txt", 3394, 1975),
        ("corpora/uner_en_pud", 397, 1075),
        ("formats/brat", 2, 165),
    ],
)
def test_public_corpora_have_their_known_sizes(shared, name, documents, entities):
    corpus = read_corpus(shared / "data" / name)
    assert (len(corpus), sum(len(d.entities) for d in corpus)) == (documents, entities)
    assert unlabelled_runs(corpus) == []
