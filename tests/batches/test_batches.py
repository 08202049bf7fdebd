import numpy as np
import pytest

from gru_tagger import Document, Entity, InputError
from gru_tagger.batches.examples import Examples
from gru_tagger.batches.padding import Batches
from gru_tagger.batches.variation import CASES, Variation, in_case
from gru_tagger.model.tagset import TagSet
from gru_tagger.schemes import is_well_formed, tags_to_spans
from gru_tagger.settings import Windowing
from gru_tagger.tokens import TextRules, token_offsets


@pytest.fixture(scope="module")
def corpus(harbour):
    long_text = "\n".join(["Port Alden Sound Quay Two"] * 900)
    names = (Entity(start, start + 25, "PORT", "") for start in range(0, len(long_text), 26))
    return [*harbour, Document(""), Document(long_text, tuple(names))]


@pytest.mark.parametrize("long_rows", [True, False])
def test_no_variation_or_cut_splits_an_entity_or_loses_one(small_tagger, corpus, long_rows):
    pipeline = small_tagger.pipeline
    examples = Examples.of(corpus, pipeline.tagset, TextRules())
    shares = {name: 0.5 for name in vars(Variation()) if name != "case_odds"}
    variation = Variation(**shares)
    batches = Batches(examples, pipeline.embedding, pipeline.featurizer, long_rows, variation)
    entities = 0
    for x, y in map(batches.batch, range(batches.batches_per_epoch)):
        assert not y[x[..., 0] == 0].any()
        for windows, row in zip(x[..., 0], y, strict=True):
            for window in set(windows) - {0}:
                tags = [small_tagger.tags[tag] for tag in row[windows == window]]
                assert len(tags) < 130
                assert all(is_well_formed(tags, span, "BIOES") for span in tags_to_spans(tags))
                entities += len(tags_to_spans(tags))
    assert entities % sum(len(document.entities) for document in corpus) == 0 < entities


def test_without_augment_rows_are_in_order_and_unchanged(small_tagger, harbour):
    dataset = small_tagger.dataset(harbour, batch_size=32, augment=False)
    batches = list(dataset.as_numpy_iterator())
    assert [len(y) for _, y in batches] == [32, 32, 32, 4] and len(dataset) == 4
    rows = [
        (x[x[:, 0] > 0], y[x[:, 0] > 0]) for xs, ys in batches for x, y in zip(xs, ys, strict=True)
    ]
    for document, (x, y) in zip(harbour, rows, strict=True):
        assert len(x) == len(token_offsets(document.text))
        labels = [span.label for span in tags_to_spans([small_tagger.tags[tag] for tag in y])]
        assert labels == [entity.label for entity in document.entities]
    for (first, _), (again, _) in zip(batches, dataset.as_numpy_iterator(), strict=True):
        np.testing.assert_array_equal(first, again)


@pytest.mark.parametrize("batch_size", [None, 7])
def test_epochs_differ_and_follow_the_seed(small_tagger, harbour, batch_size):
    def targets(dataset):
        return [y.tolist() for _, y in dataset.as_numpy_iterator()]

    dataset = small_tagger.dataset(harbour, seed=3, batch_size=batch_size)
    first = targets(dataset)
    assert len(first) == len(dataset) and first != targets(dataset)
    assert first == targets(small_tagger.dataset(harbour, seed=3, batch_size=batch_size))


def test_each_case():
    words = np.array([w.encode() for w in ("éVa", "of", "s") for _ in CASES], object)
    found = [word.decode() for word in in_case(words, np.tile(CASES, 3)).numpy()]
    assert " ".join(found) == "éVa éva ÉVA ÉVa ÉVa of of OF of Of s s S s s"


def test_spans_inside_a_token_are_widened_and_reported():
    entities = (Entity(0, 4, "A", "Oslo"), Entity(4, 9, "B", "fjord"), Entity(10, 12, "B", "is"))
    examples = Examples.of([Document("Oslofjord is", entities)], TagSet(["A", "B"]), TextRules())
    assert examples.tag.tolist() == [7, 8]
    assert examples.inexact == [(0, 0), (0, 1)]


def test_entities_out_of_order_give_the_same_tags(harbour):
    reversed_ = [Document(document.text, document.entities[::-1]) for document in harbour]
    tags = (Examples.of(c, TagSet(harbour.labels), TextRules()).tag for c in (harbour, reversed_))
    np.testing.assert_array_equal(*tags)


def test_one_stray_long_entity_widens_no_window(corpus):
    text = "word " * 50
    stray = Document(text, (Entity(0, len(text) - 1, "PORT", ""),))
    for documents, overlap in (([*corpus, stray], 10), ([stray], 55)):
        examples = Examples.of(documents, TagSet(["CARGO", "PORT", "VESSEL"]), TextRules())
        assert examples.windowing(Windowing()) == Windowing(max(64, 2 * overlap), overlap)


def test_a_label_that_the_model_lacks_is_named(small_tagger):
    with pytest.raises(InputError, match="no label 'PER'"):
        small_tagger.dataset(corpus := [Document("Ada", (Entity(0, 3, "PER", "Ada"),))])
    assert [y.numpy().tolist() for _, y in small_tagger.dataset(corpus, augment=False)] == [[[0]]]
