"""One harness for every layer: it builds, fits, saves and reloads, and never reads padding."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger import RecurrentEncoder, TaggerModel, TagScorer
from gru_tagger.model.fused import FusedEncoder
from gru_tagger.model.inputs import WIDTH
from gru_tagger.model.memory import DocumentMemory
from gru_tagger.model.windowed import WindowDropout, WindowEncoder
from gru_tagger.vectors import Vectors

VECTORS = Vectors([b"the", b"Bergen"], np.array([[7, 200], [90, 31]], "uint8"))
MIDDLES = {
    "FusedEncoder": lambda x, tokens: FusedEncoder(3)([x, tokens]),
    "WindowEncoder": lambda x, tokens: WindowEncoder(3)([x, tokens]),
    "DocumentMemory": lambda x, tokens: DocumentMemory(4, 2)([x, tokens]),
    "WindowDropout": lambda x, tokens: WindowDropout(0.2)([x, tokens]),
    "RecurrentEncoder": lambda x, _: RecurrentEncoder(3)(x),
}


def test_the_harness_knows_every_layer():
    registered = {
        name.partition(">")[2]
        for name in keras.saving.get_custom_objects()
        if name.startswith("gru_tagger>")
    }
    in_every_model = {"TaggerModel", "TokenEmbedding", "WordTable", "TagScorer"}
    assert registered - {"TaggerNetwork", "SequenceLoss"} == in_every_model | set(MIDDLES)


@pytest.mark.parametrize("name", MIDDLES)
def test_a_layer_builds_fits_saves_and_reloads(name, harbour, tmp_path):
    keras.utils.set_random_seed(0)
    tokens = gru_tagger.token_input()
    embedding = gru_tagger.build_embedding(
        harbour, vectors=VECTORS, width=4, filters=4, word_units=6
    )
    logits = TagScorer(harbour.labels)([MIDDLES[name](embedding(tokens), tokens), tokens])
    model = TaggerModel(tokens, logits)
    document = gru_tagger.Document(" ".join(d.text for d in harbour[:3]))
    x, y = next(iter(gru_tagger.Tagger(model).dataset([*harbour[:5], document], augment=False)))

    before = [weight.numpy() for weight in model.trainable_weights]
    model.compile(keras.optimizers.SGD(0.5))
    model.fit(x, y, epochs=2, verbose=0)
    assert all(
        (old != new.numpy()).any() for old, new in zip(before, model.trainable_weights, strict=True)
    )

    model.save(tmp_path / "model.keras")
    loaded, expected = keras.models.load_model(tmp_path / "model.keras"), model(x).numpy()
    np.testing.assert_allclose(loaded(x), expected, atol=1e-6)
    for row in (0, 5):
        length = np.count_nonzero(x[row, :, 0])
        np.testing.assert_allclose(
            loaded(x[row : row + 1, :length])[0], expected[row, :length], atol=1e-5
        )
        assert not expected[row, length:].any()


def random_weights(layer, inputs):
    layer(inputs)
    random = np.random.default_rng(1)
    layer.set_weights([random.normal(0, 0.6, w.shape) for w in layer.get_weights()])
    return layer


def outputs_and_gradients(run, layer, features):
    with tf.GradientTape() as tape:
        tape.watch(features)
        outputs = run(features)
        loss = tf.reduce_sum(tf.sin(3 * outputs))
    gradients = tape.gradient(loss, [features, *layer.trainable_weights])
    return [outputs, *map(tf.convert_to_tensor, gradients)]


@pytest.fixture
def inputs():
    windows = np.array(
        [[1, 1, 2, 2, 2, 2], [1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0], [4, 5, 5, 5, 6, 0]]
    )
    features = tf.random.stateless_normal([*windows.shape, 5], [0, 0])
    return features, tf.constant(np.tile(windows[..., None], WIDTH), tf.int32)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"reset_after": False},
        {"cell": "lstm", "learned_initial_state": True, "bidirectional": False},
    ],
)
def test_packed_windows_equal_masked_segments_in_value_and_gradient(inputs, settings, training):
    features, tokens = inputs
    packed = random_weights(WindowEncoder(4, **settings), [features, tokens])
    padded, window = random_weights(RecurrentEncoder(4, **settings), features), tokens[..., 0]
    ours = outputs_and_gradients(lambda x: packed([x, tokens], training=training), packed, features)
    theirs = outputs_and_gradients(
        lambda x: padded(x, segments=window, mask=window > 0), padded, features
    )
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize("training", [False, True])
def test_the_fused_cell_equals_the_plain_one_in_value_and_gradient(inputs, training):
    def fused_layout(weights):
        kernels, recurrents, biases = weights[:2], weights[2:4], weights[4:]
        for kernel, recurrent, bias in zip(kernels, recurrents, biases, strict=True):
            z, r, c = np.split(np.vstack([kernel, recurrent]), 3, axis=1)
            bias_z, bias_r, bias_c = np.split(np.array(bias), 3)
            yield from [np.hstack([r, z]), c, np.hstack([bias_r, bias_z]), bias_c]

    features, tokens = inputs
    plain = random_weights(WindowEncoder(4, reset_after=False), [features, tokens])
    fused = random_weights(FusedEncoder(4), [features, tokens])
    fused.set_weights(list(fused_layout(plain.get_weights())))
    ours = outputs_and_gradients(lambda x: fused([x, tokens], training=training), fused, features)
    theirs = outputs_and_gradients(lambda x: plain([x, tokens]), plain, features)
    for one, other in zip(ours, [*theirs[:2], *fused_layout(theirs[2:])], strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


def test_memory_reaches_through_a_passage_and_no_further():
    layer, states = (
        DocumentMemory(3, 2),
        np.random.default_rng(0).normal(size=(2, 4, 5)).astype("f"),
    )
    tokens = np.ones((2, 4, WIDTH), "int32")
    tokens[:, 2:, 1] = 2
    changed = states.copy()
    changed[0, 0] += 1
    differs = np.abs(layer([changed, tokens]) - layer([states, tokens])).max(axis=-1) > 1e-6
    assert differs.tolist() == [[True, True, False, False], [False] * 4]
