"""The model as a Keras user meets it."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from click.testing import CliRunner

import gru_tagger
from gru_tagger import Document, InputError, Tagger, TagScorer
from gru_tagger.cli import main
from gru_tagger.evaluation import score

TINY = {"units": 8, "width": 8, "filters": 8, "dropout": 0}


@pytest.fixture(scope="module")
def still(harbour):
    """A tagger that `fit` never changes, one batch of it, and each real token's loss."""
    tagger = Tagger.build(harbour, seed=0, **TINY)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    tagger.model.compile(keras.optimizers.SGD(0.0), loss, metrics=["accuracy"])
    x, y = next(tagger.dataset(harbour[:8], augment=False).as_numpy_iterator())
    logits, real = tagger.model(x).numpy(), x[..., 0] > 0
    assert not real.all()
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(y, logits).numpy()
    return tagger, x, y, losses[real], (logits.argmax(-1) == y)[real], y[real]


def test_a_stock_loss_and_metric_count_no_padding(still, harbour):
    tagger, x, y, losses, right, _ = still
    padded = np.pad(x, [(0, 0), (0, 9), (0, 0)]), np.pad(y, [(0, 0), (0, 9)])
    validation = tagger.dataset(harbour[:8], augment=False)
    history = tagger.model.fit(*padded, validation_data=validation, verbose=0).history
    for prefix in ("", "val_"):
        assert history[f"{prefix}loss"] == pytest.approx([losses.mean()], rel=1e-4)
        assert history[f"{prefix}accuracy"] == pytest.approx([right.mean()], rel=1e-4)


def test_class_and_sample_weights_weigh_tokens(still, harbour):
    tagger, x, y, losses, _, tags = still
    chosen, dataset = int(tags.max()), tagger.dataset(harbour[:8], augment=False)
    expected = np.mean(losses * np.where(tags == chosen, 5, np.where(tags == 0, 0.5, 1)))
    weights = np.where(y == chosen, 5, np.where(y == 0, 0.5, 1)).astype("float32")
    for data, options in [
        ([dataset], {"class_weight": {0: 0.5, chosen: 5}}),
        ([x, y], {"class_weight": {"O": 0.5, tagger.tags[chosen]: 5}}),
        ([x, y], {"sample_weight": weights}),
        ([dataset.map(lambda x, y: (x, y, weights))], {}),
    ]:
        history = tagger.model.fit(*data, **options, shuffle=False, verbose=0).history
        assert history["loss"] == pytest.approx([expected], rel=1e-4)
    with pytest.raises(InputError, match="none of the tags"):
        tagger.model.fit(x, y, class_weight={"PORT": 2})


def test_a_row_gets_the_same_logits_at_any_batch_size(small_tagger, harbour):
    corpus = [*harbour[:6], Document(" ".join(d.text for d in harbour[:30]))]
    x, y = next(small_tagger.dataset(corpus, augment=False).as_numpy_iterator())
    together = small_tagger.model(x).numpy()
    assert together.shape == (*y.shape, len(small_tagger.tags)) and len(y) == 7
    np.testing.assert_allclose(
        small_tagger.model.predict(x[::-1], 2, verbose=0)[::-1], together, atol=1e-4
    )
    for row, (alone, _) in enumerate(small_tagger.dataset(corpus, batch_size=1, augment=False)):
        np.testing.assert_allclose(
            small_tagger.model(alone)[0], together[row, : alone.shape[1]], atol=1e-4
        )


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_trains_and_predicts(policy, small_tagger, harbour):
    keras.mixed_precision.set_global_policy(policy)
    try:
        tagger = Tagger.build(harbour, init=small_tagger, seed=0)
    finally:
        keras.mixed_precision.set_global_policy("float32")
    assert tagger.model.get_layer("encoder_0").compute_dtype == policy.removeprefix("mixed_")
    before = tagger.model.get_layer("encoder_0").get_weights()[0]
    tagger.model.fit(tagger.dataset(harbour).take(5), shuffle=False, verbose=0)
    assert (tagger.model.get_layer("encoder_0").get_weights()[0] != before).any()
    assert score(harbour, tagger.predict(d.text for d in harbour)).f1 > 0.85


@pytest.fixture(scope="module")
def own(harbour):
    """Stock layers that drop their mask, and two that read padding, in a plain `keras.Model`."""
    keras.utils.set_random_seed(0)
    tokens = gru_tagger.token_input()
    features = gru_tagger.build_embedding(harbour, width=24, filters=24)(tokens)
    features = keras.layers.Bidirectional(keras.layers.GRU(12, return_sequences=True))(features)
    for _ in range(2):
        features = keras.layers.Conv1D(24, 3, padding="same")(features)
    tagger = Tagger(keras.Model(tokens, TagScorer(harbour.labels)([features, tokens])))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    tagger.model.compile(keras.optimizers.Adam(0.01), loss)
    callbacks = [gru_tagger.EntityF1(tagger, harbour)]
    tagger.model.fit(
        tagger.dataset(harbour), epochs=6, shuffle=False, callbacks=callbacks, verbose=0
    )
    return tagger


def spans(predicted):
    return [[(*e[:3], round(e.score, 3)) for e in found] for found in predicted]


def test_a_model_of_ones_own_predicts_whatever_else_is_in_the_call(own, harbour):
    assert own.model.history.history["val_f1"][-1] > 0.7
    texts = ["", *(d.text for d in harbour[:4]), " ".join(d.text for d in harbour)]
    assert spans(own.predict([text])[0] for text in texts) == spans(own.predict(texts))


def test_a_model_of_ones_own_is_saved_run_by_the_command_and_served(own, harbour, tmp_path):
    text = harbour[0].text
    (expected,) = own.predict([text])
    own.save(tmp_path / "model")
    result = CliRunner().invoke(
        main, ["tag", "--model", str(tmp_path / "model"), "--text", text, "--format", "csv"]
    )
    assert expected and all(f"{e.start},{e.end}" in result.stdout for e in expected)
    export = tf.saved_model.load(str(own.export(tmp_path / "served")))
    reply = export.signatures["serving_default"](text=tf.constant([text]))
    assert reply["end"].numpy().tolist() == [[entity.end for entity in expected]]
    with pytest.raises(InputError, match="SavedModel"):
        own.export(tmp_path / "phone", "tflite")


def test_a_start_from_a_model_of_ones_own_keeps_its_layers(own, harbour):
    copy = Tagger.build(harbour, init=own)
    assert [type(x) for x in copy.model.layers[1:]] == [type(x) for x in own.model.layers[1:]]
    texts = [document.text for document in harbour[:10]]
    assert [[e[:3] for e in x] for x in copy.predict(texts)] == [
        [e[:3] for e in x] for x in own.predict(texts)
    ]


def test_a_bare_operation_keeps_texts_apart_and_weights_work_in_a_plain_model(harbour):
    tokens = gru_tagger.token_input()
    features = gru_tagger.build_embedding(harbour, width=4, filters=4)(tokens)
    scorer = TagScorer(harbour.labels)
    scorer([features, tokens])  # as when a notebook's cell is run again
    features += keras.ops.max(features, axis=1, keepdims=True)
    tagger = Tagger(keras.Model(tokens, scorer([features, tokens])))
    assert not tagger.pipeline.long_rows
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    tagger.model.compile(keras.optimizers.SGD(0.0), loss, metrics=[lambda y, _: y])
    batch, nothing = tagger.dataset(harbour[:4], augment=False), dict.fromkeys(tagger.tags, 0)
    assert tagger.model.fit(batch, class_weight=nothing, shuffle=False).history["loss"] == [0]
    assert Tagger.build(harbour, init=tagger).labels == tagger.labels


def test_any_other_model_is_refused(small_tagger):
    with pytest.raises(InputError, match="TokenEmbedding"):
        Tagger(keras.Sequential([keras.Input([1]), keras.layers.Dense(1)]))
    model = small_tagger.model
    with pytest.raises(InputError, match="must end in its TagScorer"):
        Tagger(keras.Model(model.input, keras.layers.Softmax()(model.output)))
