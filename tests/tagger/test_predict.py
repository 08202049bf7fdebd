import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gru_tagger
from gru_tagger import Corpus, Document, InputError
from gru_tagger.evaluation import score
from gru_tagger.schemes import tags_to_spans

SENTENCE = "The Northern Tern left Bergen on Monday with 400 tonnes of salmon."


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        assert [e[:4] for e in one] == [e[:4] for e in other]
        assert [e.score for e in one] == pytest.approx([e.score for e in other], abs=1e-4)


def test_it_has_learned_its_corpus(small_tagger, harbour):
    assert score(harbour, small_tagger.predict(d.text for d in harbour)).f1 > 0.9


def test_empty_input_gives_no_entities(small_tagger):
    assert small_tagger.predict([]) == []
    assert small_tagger.predict([""]) == [[]]
    assert small_tagger.predict(["", " \n\0"]) == [[], []]


def test_a_bare_string_and_other_types_are_refused(small_tagger):
    with pytest.raises(TypeError, match=r"\[text\]"):
        small_tagger.predict(SENTENCE)
    with pytest.raises(TypeError, match="text 1 is of type NoneType"):
        small_tagger.predict([SENTENCE, None])


def test_a_table_is_refused_and_its_column_is_tagged(small_tagger):
    table = pd.DataFrame({"text": [SENTENCE]})
    for texts in (table, table.to_dict("list")):
        with pytest.raises(TypeError, match="one column"):
            small_tagger.predict(texts)
    assert small_tagger.predict(table["text"]) == small_tagger.predict([SENTENCE])


def test_a_tagger_that_has_predicted_can_be_copied(small_tagger):
    expected = small_tagger.predict([SENTENCE])
    assert_same(
        pickle.loads(pickle.dumps(copy.deepcopy(small_tagger))).predict([SENTENCE]), expected
    )


def test_tokens_get_a_tag_each_and_its_probabilities(small_tagger):
    words = ["The", "Northern Tern", "", "left", "Bergen", "on", "Monday."]
    tags = ["O", "B-VESSEL", "O", "O", "B-PORT", "O", "O"]
    assert small_tagger.tag_tokens([words, []]) == [tags, []]
    probabilities, nothing = small_tagger.tag_probabilities([words, []])
    assert [max(each, key=each.get) for each in probabilities] == tags and nothing == []
    assert [sum(each.values()) for each in probabilities] == pytest.approx([1] * 7, abs=1e-4)
    with pytest.raises(InputError, match="list of strings"):
        small_tagger.tag_tokens(words)


def test_it_shows_itself_and_its_entities(small_tagger):
    assert repr(small_tagger) == "Tagger(labels=['CARGO', 'PORT', 'VESSEL'], 2 x 32 GRU units)"
    page = small_tagger.annotate(iter([f"{SENTENCE} <script>"]))._repr_html_()
    assert "Bergen <small><b>PORT</b>" in page and "<script" not in page


def test_markup_changes_no_entity(small_tagger):
    marked = 'The **Northern Tern** <a href="/x y">left</a> [Ber&shy;gen](/b) on Mon-\nday.'
    (plain,), (found,) = (
        small_tagger.predict([SENTENCE.split(" with")[0] + "."]),
        small_tagger.predict([marked]),
    )
    assert [e.text for e in found] == ["Northern Tern", "Ber&shy;gen"]
    assert [e.score for e in found] == pytest.approx([e.score for e in plain], abs=1e-5)


def test_many_labels_make_blocks_smaller(harbour, monkeypatch):
    labels = [Document("a", (gru_tagger.Entity(0, 1, f"L{n}", "a"),)) for n in range(500)]
    tagger = gru_tagger.Tagger.build(labels, units=2, width=2, layers=1, filters=2)
    pipeline, sizes = tagger.pipeline, []
    lattice = pipeline.lattice
    monkeypatch.setattr(
        pipeline, "lattice", lambda rows, n: sizes.append(len(rows)) or lattice(rows, n)
    )
    pipeline.find_spans(pipeline.tokenize([SENTENCE] * 300))
    assert sum(sizes) == 13 * 300 and max(sizes) * len(tagger.tags) < 2_100_000


def test_a_text_past_the_limit_is_refused(small_tagger, monkeypatch):
    monkeypatch.setattr("gru_tagger.tagger.chunks.MAX_CHARACTERS", 10)
    with pytest.raises(InputError, match="the limit is 10"):
        small_tagger.predict([SENTENCE])


def test_batch_mates_and_the_path_taken_change_nothing(small_tagger, small_folder, harbour):
    texts = [d.text for d in harbour[:12]] + ["", " ".join(d.text for d in harbour[:5])]
    texts += [" ".join(d.text for d in harbour), "x" * 300_000, " ", "https://a.b/<b>" + "c/" * 60]
    together = small_tagger.predict(texts)
    loaded = gru_tagger.load(small_folder)
    loaded.warm_up()  # from here on, a short text goes through XLA
    assert_same([loaded.predict([text])[0] for text in texts], together)
    assert_same(loaded.predict(texts[::-1])[::-1], together)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.sampled_from([*"\0\xa0 \u0301\ud800🎉é", "\r\n", "👩‍🚀", " Hull "]), max_size=12)
)
def test_offsets_count_code_points(small_tagger, noise):
    text = "".join(noise) + "\n" + SENTENCE
    entities = small_tagger.predict([text, text])[1]
    assert (text.index("Bergen"), "Bergen") in [(e.start, e.text) for e in entities]
    assert all(text[e.start : e.end] == e.text and 0 < e.score < 1 for e in entities)


def test_a_name_is_found_after_50_000_words(small_tagger):
    text = "The tide turns at a quarter past four. " * 6300 + SENTENCE
    assert len(text.split()) > 50_000
    entities = small_tagger.predict([text])[0]
    assert (text.index("Bergen"), "PORT") in [(e.start, e.label) for e in entities]


def test_names_stay_whole_where_a_run_on_text_is_cut(small_tagger):
    entities = small_tagger.predict(["the Northern Tern left Bergen and " * 500])[0]
    assert [e.text for e in entities if e.label == "VESSEL"] == ["Northern Tern"] * 500
    assert all(before.end <= after.start for before, after in pairwise(entities))


def test_threads_get_their_own_results(small_tagger, harbour):
    texts = [d.text for d in harbour]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda text: small_tagger.predict([text])[0], texts))
    assert_same(results, small_tagger.predict(texts))


def test_stream_reads_only_a_little_ahead(small_tagger):
    endless = (f"{SENTENCE} {number}" for number in count())
    assert all(islice(small_tagger.stream(endless), 3))


def test_training_on_a_corpus_own_tokens_carries_over_to_raw_text():
    rows = [
        ("the U.S. likes Oslo 's port", "O S-LOC O S-LOC O O"),
        ("a Paris - based firm", "O S-LOC O O O"),
        ("a London-based firm", "O S-MISC O"),
        ("高 勇 1 9 6 3 年 生", "B-PER E-PER B-DATE I-DATE I-DATE I-DATE E-DATE O"),
    ]
    corpus = Corpus(
        tuple(Document.from_words(w.split(), tags_to_spans(t.split())) for w, t in rows)
    )
    tagger = gru_tagger.Tagger.build(corpus, seed=0, units=24, width=24, layers=1, dropout=0)
    tagger.model.fit(tagger.dataset(corpus), epochs=10, shuffle=False, verbose=0)
    texts = [
        "the U.S. likes Oslo's port",
        "a Paris-based firm",
        "a London-based firm",
        "高勇1963年生",
    ]
    found = [[entity.text for entity in entities] for entities in tagger.predict(texts)]
    assert found == [["U.S.", "Oslo"], ["Paris"], ["London-based"], ["高勇", "1963年"]]
