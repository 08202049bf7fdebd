import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gru_tagger import InputError

spacy = pytest.importorskip("spacy")

from spacy.tokens import Doc, Span  # noqa: E402

import gru_tagger.spacy  # noqa: E402, F401  # an installed package needs no import

SENTENCE = "The Northern Tern left Bergen on Monday."


def pipeline(folder, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("gru_tagger", config={"model": str(folder), **config})
    return nlp


def entities(doc):
    return [(span.start_char, span.end_char, span.label_, span.text) for span in doc.ents]


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("spacy") / "rules.csv"
    path.write_text("Acme,FIRM\nOslo,CITY\n")
    return path


@pytest.fixture(scope="module")
def nlp(small_folder, rules):
    return pipeline(small_folder, rules=str(rules))


def test_it_sets_the_entities_of_predict_even_inside_tokens(nlp, texts):
    texts = [*texts, "|Acme|Oslo|", "x=Acme+1, <b>Oslo</b>"]
    assert len(nlp.make_doc(texts[-2])) == 1
    expected = nlp.get_pipe("gru_tagger").tagger.predict(texts)
    docs = list(nlp.pipe(iter(texts)))
    assert [doc.text for doc in docs] == texts
    assert list(map(entities, docs)) == [[e[:4] for e in found] for found in expected]
    assert [span.text for span in docs[-2].ents] == ["Acme", "Oslo"]
    assert [s._.score for d in docs for s in d.ents] == [e.score for x in expected for e in x]
    assert "FIRM" in spacy.displacy.render(nlp("Acme"), style="ent")


def test_splitting_keeps_sentences_and_the_parse(nlp):
    words = ["Go", ".", "Acme|Oslo", "sails", ".", "Stop"]
    starts = [True, False, True, False, False, True]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=starts))
    assert [span.text for span in doc.sents] == ["Go .", "Acme|Oslo sails .", "Stop"]

    deps = ["ROOT", "punct", "nsubj", "ROOT", "punct", "ROOT"]
    doc = nlp(Doc(nlp.vocab, words, heads=[0, 0, 3, 3, 3, 5], deps=deps, tags=list("ABCDEF")))
    assert [token.head.i for token in doc] == [0, 0, 5, 2, 2, 5, 5, 7]
    assert "".join(token.tag_ for token in doc) == "ABCCCDEF"
    assert len(list(doc.sents)) == 3


def test_spacy_can_score_it(nlp):
    gold = {"entities": [(0, 4, "FIRM"), (5, 9, "FIRM")]}
    example = spacy.training.Example.from_dict(nlp.make_doc("Acme Oslo"), gold)
    assert nlp.evaluate([example])["ents_f"] == pytest.approx(0.5)


def test_earlier_entities_stay(nlp):
    doc = nlp.make_doc("Acme Works in Oslo")
    doc.ents = [Span(doc, 0, 2, "PLANT")]
    assert [(s.text, s.label_) for s in nlp(doc).ents] == [
        ("Acme Works", "PLANT"),
        ("Oslo", "CITY"),
    ]


def test_a_saved_pipeline_is_whole_and_keeps_its_label_mapping(small_folder, rules, tmp_path):
    own = shutil.copytree(small_folder, tmp_path / "own")
    labels = {"PORT": "GPE", "VESSEL": None}
    nlp = pipeline(own, rules=shutil.copy(rules, own), labels=labels)
    nlp.to_disk(tmp_path / "saved")
    data = nlp.to_bytes()
    shutil.rmtree(own)

    for loaded in (spacy.load(tmp_path / "saved"), pipeline(own, labels=labels).from_bytes(data)):
        found = [(span.text, span.label_) for span in loaded(f"{SENTENCE} Acme knows.").ents]
        assert found == [("Bergen", "GPE"), ("Acme", "FIRM")]
        assert loaded.pipe_labels["gru_tagger"] == ["CARGO", "GPE", "CITY", "FIRM"]


def test_a_mapping_of_a_label_that_the_model_lacks_is_refused(small_folder):
    with pytest.raises(InputError, match="'PER', but the model's are CARGO"):
        pipeline(small_folder, labels={"PER": "PERSON"})(SENTENCE)


def test_adding_the_component_starts_no_tensorflow():
    program = (
        "import sys, spacy, gru_tagger.spacy; nlp = spacy.blank('en');"
        "assert 'PER' in nlp.add_pipe('gru_tagger').labels;"
        "sys.exit('tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
