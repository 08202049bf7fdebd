import keras
import numpy as np
import pytest
import tensorflow as tf

from gru_tagger import RecurrentEncoder

VARIANTS = [
    {},
    {"reset_after": False},
    {"cell": "lstm"},
    {"learned_initial_state": True},
    {"cell": "lstm", "learned_initial_state": True, "bidirectional": False},
]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def randomised(inputs, **settings):
    layer = RecurrentEncoder(4, **settings)
    layer.build(inputs.shape)
    random = np.random.default_rng(1)
    layer.set_weights([random.normal(0, 0.6, w.shape) for w in layer.get_weights()])
    return layer


@pytest.fixture
def inputs():
    return np.random.default_rng(0).normal(size=(3, 6, 5)).astype("float32")


def textbook_gru(layer, direction, sequence):
    """Cho et al.'s cell in its usual form, where z is the share that is replaced."""
    w_z, w_r, w_h = np.split(layer.kernels[direction].numpy(), 3, axis=1)
    u_z, u_r, u_h = np.split(layer.recurrent_kernels[direction].numpy(), 3, axis=1)
    b_z, b_r, b_h = np.split(layer.biases[direction].numpy(), 3)
    w_z, u_z, b_z = -w_z, -u_z, -b_z
    h = layer.initial_states[direction].numpy() if layer.learned_initial_state else np.zeros(4)
    for x in sequence:
        z = sigmoid(x @ w_z + h @ u_z + b_z)
        r = sigmoid(x @ w_r + h @ u_r + b_r)
        if layer.reset_after:
            recurrent = r * (h @ u_h + layer.candidate_biases[direction].numpy())
        else:
            recurrent = (r * h) @ u_h
        h = (1 - z) * h + z * np.tanh(x @ w_h + recurrent + b_h)
        yield h


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("settings", [{}, {"reset_after": False}, {"learned_initial_state": True}])
def test_gru_follows_the_textbook_equations(inputs, settings, training):
    layer = randomised(inputs, **settings)
    for row, outputs in zip(inputs, layer(inputs, training=training).numpy(), strict=True):
        forward = list(textbook_gru(layer, 0, row))
        backward = list(textbook_gru(layer, 1, row[::-1]))[::-1]
        np.testing.assert_allclose(outputs, np.hstack([forward, backward]), atol=1e-5)


def test_lstm_equals_the_stock_layer(inputs):
    layer = randomised(inputs, cell="lstm", bidirectional=False)
    stock = keras.layers.LSTM(4, return_sequences=True)
    stock.build(inputs.shape)
    stock.set_weights(layer.get_weights())
    np.testing.assert_allclose(layer(inputs), stock(inputs), atol=1e-5)


def test_a_new_gru_starts_by_remembering():
    layer = RecurrentEncoder(256, bidirectional=False)
    kept = layer(np.zeros((1, 1, 3), "float32"), initial_state=np.full((1, 256), 0.01, "float32"))
    assert kept.numpy().mean() > 0.0068  # an unbiased gate keeps half


@pytest.mark.parametrize("settings", VARIANTS)
def test_masked_steps_change_nothing_wherever_they_stand(inputs, settings):
    layer = randomised(inputs, return_state=True, **settings)
    mask = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 1], [1, 0, 1, 0, 1, 0]], bool)
    outputs, state = layer(np.where(mask[..., None], inputs, np.nan), mask=tf.constant(mask))
    assert not outputs.numpy()[~mask].any()
    for row in range(3):
        alone, alone_state = layer(inputs[row][mask[row]][None])
        np.testing.assert_allclose(outputs.numpy()[row][mask[row]], alone[0], atol=1e-5)
        np.testing.assert_allclose(state[row], alone_state[0], atol=1e-5)


@pytest.mark.parametrize("settings", VARIANTS)
def test_packed_segments_equal_separate_rows(inputs, settings):
    layer = randomised(inputs, **settings)
    packed = layer(inputs, segments=tf.constant([[1, 1, 2, 2, 2, 2]] * 3))
    apart = np.concatenate([layer(inputs[:, :2]), layer(inputs[:, 2:])], axis=1)
    np.testing.assert_allclose(packed, apart, atol=1e-5)


def test_own_gradient_equals_autodiff(inputs):
    def gradients(own_gradient):
        layer, x = randomised(inputs, own_gradient=own_gradient), tf.constant(inputs)
        with tf.GradientTape() as tape:
            tape.watch(x)
            outputs = layer(x, segments=tf.constant([[1, 1, 2, 2, 2, 3]] * 3), training=True)
            loss = tf.reduce_sum(tf.sin(3 * outputs))
        return tape.gradient(loss, [x, *layer.trainable_weights])

    for own, automatic in zip(gradients(True), gradients(False), strict=True):
        np.testing.assert_allclose(own, automatic, atol=1e-4)


@pytest.mark.parametrize("settings", VARIANTS[::2])
def test_a_users_stacked_model_ignores_padding_after_fitting_and_loading(settings, tmp_path):
    words = keras.Input([None], dtype="int32")
    features = keras.layers.Embedding(9, 4, mask_zero=True)(words)
    for _ in range(2):
        features = RecurrentEncoder(3, **settings)(features)
    model = keras.Model(words, keras.layers.Dense(2, activation="softmax")(features))
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(reduction="sum"))
    padded, tags = np.array([[3, 1, 4, 0, 0], [2, 7, 1, 8, 2]]), np.ones((2, 5))
    model.fit(padded, tags, verbose=0)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")

    np.testing.assert_allclose(loaded(padded)[0, :3], model(padded[:1, :3])[0], atol=1e-6)
    assert loaded.evaluate(padded[:1], tags[:1], verbose=0) == pytest.approx(
        -np.log(model(padded[:1, :3])[0, :, 1]).sum(), rel=1e-5
    )
