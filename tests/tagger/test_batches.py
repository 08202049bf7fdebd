import numpy as np
import pytest

import gru_tagger
from gru_tagger import Document, Entity, InputError
from gru_tagger.model.network import GRID_INPUTS
from gru_tagger.model.scorer import UNKNOWN_TAG, SequenceLoss
from gru_tagger.tagger.batches import Batches, Variation
from gru_tagger.tagger.examples import Examples


def test_outputs_and_loss_ignore_padding_and_other_blocks_also_after_loading(
    small_tagger, small_folder, harbour
):
    inputs, targets = next(small_tagger.dataset(harbour, 0).unbatch().batch(2).as_numpy_iterator())
    alone = {name: values[1:] for name, values in inputs.items()}
    padding = [(0, 0), (0, 5), (0, 2)]
    padded = alone | {name: np.pad(alone[name], padding) for name in GRID_INPUTS}
    expected = small_tagger.model(alone)
    expected_loss = SequenceLoss()(targets[1:], expected).numpy()
    for model in (small_tagger.model, gru_tagger.load(small_folder).model):
        np.testing.assert_allclose(model(inputs)[1:], expected, atol=1e-4, rtol=1e-6)
        logits = model(padded)
        np.testing.assert_allclose(logits[:, :-5, :-2], expected, atol=1e-4, rtol=1e-6)
        loss = SequenceLoss()(np.pad(targets[1:], padding, constant_values=UNKNOWN_TAG), logits)
        assert loss.numpy() == pytest.approx(expected_loss, rel=1e-3)


def test_no_variation_or_cut_leaves_an_illegal_target(small_tagger, harbour):
    long_text = "\n".join(["Port Alden Sound Quay Two"] * 900)
    names = (Entity(start, start + 25, "PORT", "") for start in range(0, len(long_text), 26))
    corpus = [*harbour, Document(long_text, tuple(names))]
    batches = Batches(small_tagger.pipeline, corpus, Variation(*[0.5] * 9), seed=0)
    losses = small_tagger.model.predict(batches.dataset(), verbose=0)
    targets = np.stack([batches.block(0, index)[1] for index in range(batches.batches_per_epoch)])
    assert (targets == UNKNOWN_TAG).any()
    assert np.isfinite(SequenceLoss()(targets, losses))


def test_epochs_differ_and_follow_the_seed(small_tagger, harbour):
    def first_targets(dataset):
        return next(dataset.as_numpy_iterator())[1].tolist()

    dataset = small_tagger.dataset(harbour, seed=3)
    first = first_targets(dataset)
    assert first != first_targets(dataset)
    assert first == first_targets(small_tagger.dataset(harbour, seed=3))


def test_spans_inside_a_token_are_widened_and_reported():
    entities = (Entity(0, 4, "A", "Oslo"), Entity(4, 9, "B", "fjord"), Entity(10, 12, "B", "is"))
    examples = Examples.of([Document("Oslofjord is", entities, path="a.jsonl", line=7)], ["A", "B"])
    assert examples.tag.tolist() == [7, 8]
    assert examples.inexpressible == ["a.jsonl:7: 'Oslo'", "a.jsonl:7: 'fjord'"]


def test_a_label_that_the_model_lacks_is_named(small_tagger):
    with pytest.raises(InputError, match="no label 'PER'"):
        small_tagger.dataset([Document("Ada", (Entity(0, 3, "PER", "Ada"),))])
