import pytest
import tensorflow as tf

import gru_tagger
from gru_tagger.evaluation import score
from gru_tagger.model.network import settings_of


@pytest.mark.parametrize("variant", ["forward_lstm", "reset_before"])
def test_a_variant_learns_and_survives_saving_loading_and_export(
    variant, harbour, request, tmp_path
):
    tagger = request.getfixturevalue(variant)
    documents = harbour[:10]
    texts = [document.text for document in documents]
    predicted = tagger.predict(texts)
    assert score(documents, predicted).f1 > 0.7
    assert tagger.model.get_layer("encoder_0").initial_states[0].numpy().any()

    tagger.save(tmp_path / "model")
    loaded = gru_tagger.load(tmp_path / "model")
    assert settings_of(loaded.model) == settings_of(tagger.model)
    assert loaded.predict(texts) == predicted

    export = tf.saved_model.load(str(loaded.export(tmp_path / "served")))
    served = export.signatures["serving_default"](text=tf.constant(texts))
    real = served["start"] >= 0
    entities = [entity for found in predicted for entity in found]
    assert served["text"][real].numpy().tolist() == [e.text.encode() for e in entities]
    assert served["score"][real].numpy() == pytest.approx([e.score for e in entities], abs=1e-4)
