import pickle
from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger import Corpus, InputError, Tagger
from gru_tagger.documents import entities_at
from gru_tagger.model.lattice import FORBIDDEN
from gru_tagger.schemes import tags_to_spans
from gru_tagger.tagger.streaming import StreamingTagger, split_tokens
from gru_tagger.tokens import token_offsets
from gru_tagger.vectors import Vectors

TEXT = "The Northern Tern left Bergen with iron ore.\nAurora Belle, of Tromsø, is due in Rotterdam"
TOKENS = split_tokens(TEXT)


def with_random_weights(corpus, **options):
    tagger = Tagger.build(corpus, seed=0, units=6, width=8, bidirectional=False, **options)
    random = np.random.default_rng(0)
    for weight in tagger.model.trainable_weights:
        weight.assign(random.normal(0, 0.4, weight.shape))
    return tagger


@pytest.fixture(scope="module")
def forward_gru(harbour):
    codes = np.random.default_rng(0).integers(256, size=(2, 3), dtype="uint8")
    return with_random_weights(harbour, vectors=Vectors([b"Bergen", b"iron"], codes), skip=True)


@pytest.fixture(scope="module")
def forward_classifier(harbour):
    return with_random_weights(Corpus(harbour.documents, True), reset_after=False, layers=1)


@pytest.fixture(scope="module")
def streaming(forward_lstm):
    return StreamingTagger(forward_lstm)


def run(streaming, tokens, cuts=()):
    state, logits, tags = streaming.start(), [], []
    for start, stop in pairwise([0, *cuts, len(tokens)]):
        step = streaming.step(tokens[start:stop], state)
        logits, tags, state = [*logits, *step.logits], tags + step.tags, step.state
    return np.array(logits), tags + streaming.finish(state)


def networks_own_logits(tagger, text):
    tokens, _ = next(iter(tagger.dataset([gru_tagger.Document(text)], augment=False)))
    return tagger.model(tokens)[0].numpy()


@pytest.mark.parametrize("variant", ["forward_gru", "forward_lstm", "forward_classifier"])
def test_any_chunks_give_the_logits_of_one_pass_and_the_entities_of_predict(variant, request):
    tagger = request.getfixturevalue(variant)
    streaming, expected = StreamingTagger(tagger), networks_own_logits(tagger, TEXT)
    entities = [entity[:3] for entity in tagger.predict([TEXT])[0]]
    assert entities

    for cuts in ([], [0, 0, 2, 2, 9], range(1, len(TOKENS))):
        logits, tags = run(streaming, TOKENS, cuts)
        allowed = logits > FORBIDDEN / 2  # all but O in a model of token classes
        np.testing.assert_allclose(logits[allowed], expected[allowed], atol=1e-4)
        assert len(tags) == len(TOKENS)
        found = entities_at(TEXT, token_offsets(TEXT), tags_to_spans(tags))
        assert [entity[:3] for entity in found] == entities


def test_tags_are_settled_while_a_long_stream_runs(streaming):
    step = streaming.step(split_tokens(f"{TEXT}.\n" * 50), streaming.start())
    assert len(step.logits) - len(step.tags) == len(streaming.finish(step.state)) < 10


def test_interleaved_streams_share_nothing(streaming):
    streams = [TOKENS, TOKENS[::-1]]
    states, logits = [streaming.start()] * 2, [[], []]
    for pair in zip(*streams, strict=True):
        for index, token in enumerate(pair):
            (row,), _, states[index] = streaming.step([token], states[index])
            logits[index].append(row)
    for tokens, interleaved in zip(streams, logits, strict=True):
        np.testing.assert_allclose(interleaved, run(streaming, tokens)[0], atol=1e-4)


def test_a_stream_goes_on_in_a_loaded_model_from_a_stored_state(streaming, forward_lstm, tmp_path):
    state = streaming.step(TOKENS[:2], streaming.start()).state
    expected = streaming.step(TOKENS[2:], state)
    forward_lstm.save(tmp_path)
    loaded = StreamingTagger(gru_tagger.load(tmp_path))
    step = loaded.step(TOKENS[2:], pickle.loads(pickle.dumps(state)))
    assert (step.tags, step.state) == (expected.tags, expected.state)


def test_the_export_streams_from_a_state_of_zeros(streaming, tmp_path):
    export = tf.saved_model.load(str(streaming.export(tmp_path)))
    serve = export.signatures["serving_default"]
    state, logits = tf.zeros(serve.structured_input_signature[1]["state"].shape), []
    for chunk in ([], TOKENS[:2], TOKENS[2:]):
        outputs = serve(tokens=tf.constant(chunk, tf.string), state=state)
        state, logits = outputs["state"], [*logits, *outputs["logits"].numpy()]
    np.testing.assert_allclose(logits, run(streaming, TOKENS)[0], atol=1e-4)


def test_misuse_gets_a_clear_error(streaming, forward_gru, reset_before):
    with pytest.raises(InputError, match="bidirectional=False"):
        StreamingTagger(reset_before)
    with pytest.raises(TypeError, match="split_tokens"):
        streaming.step(TEXT, streaming.start())
    with pytest.raises(InputError, match="another model"):
        streaming.step(TOKENS, StreamingTagger(forward_gru).start())
