import json

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import format_corpus, read_corpus, unlabelled_runs


def cases_in(folder):
    expected = json.loads((folder / "expected.json").read_bytes())
    assert expected
    return [(folder / name, case) for name, case in expected.items()]


def entities_in(corpus):
    return [[entity.text, entity.label] for document in corpus for entity in document.entities]


@pytest.mark.parametrize("folder", ["cases", "exports"])
def test_the_sample_files_read_as_expected(shared, folder):
    for path, case in cases_in(shared / folder):
        if "error" in case:
            with pytest.raises(InputError) as caught:
                read_corpus(path)
            assert all(part in str(caught.value) for part in case["error"]), path
        else:
            corpus = read_corpus(path)
            assert entities_in(corpus) == case["entities"], path
            assert len(corpus) == case.get("documents", len(corpus)), path


@pytest.mark.parametrize("to", ["jsonl", "conll", "doccano"])
def test_the_sample_files_survive_a_round_trip(shared, save, to):
    for path, case in cases_in(shared / "cases") + cases_in(shared / "exports"):
        if "error" not in case:
            corpus = read_corpus(path)
            again = read_corpus(save("".join(format_corpus(corpus, to))))
            assert entities_in(again) == case["entities"], path
            if to != "conll":  # which keeps no line breaks
                assert [d.text for d in again] == [d.text for d in corpus], path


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
