import json

import pytest
from click.testing import CliRunner

from gru_tagger.cli import main

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ada", "king", "left", "the", "room"]
CLASS_OF = {"ada": 1, "king": 2}
pytestmark = pytest.mark.slow


@pytest.fixture
def label(tmp_path):
    """Labels a sentence with a tiny BERT of the given kind and classes."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

    def run(classes, kind="BertForTokenClassification"):
        config = transformers.BertConfig(
            vocab_size=len(WORDS),
            hidden_size=8,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=8,
            id2label=dict(enumerate(classes)),
        )
        torch.manual_seed(0)
        model = getattr(transformers, kind)(config)
        if kind == "BertForTokenClassification":  # each word's class outweighs the random rest
            indices = [CLASS_OF.get(word, 0) for word in WORDS]
            model.bert.embeddings.word_embeddings.weight.data = torch.eye(8)[indices]
            model.classifier.weight.data = torch.eye(8)[: len(classes)]
        folder, out = tmp_path / "teacher", tmp_path / "out.jsonl"
        model.save_pretrained(folder)
        (folder / "vocab.txt").write_text("\n".join(WORDS))
        record = json.dumps({"id": 7, "teacher": "me", "text": "Ada King left the room"})
        arguments = ["label", "-", "--teacher", str(folder), "--out", str(out)]
        result = CliRunner().invoke(main, arguments, input=record, catch_exceptions=False)
        return result, json.loads(out.read_text()) if out.exists() else None

    return run


@pytest.mark.parametrize(
    "classes",
    [
        ["O", "B-PER", "I-PER"],
        ["o", "b-PER", "i-PER"],
        ["O", "B_PER", "I_PER"],
        ["O", "PER-B", "PER-I"],
        ["O", "PER", "PER"],
    ],
)
def test_classes_are_read_as_a_files_tags(label, classes):
    _, record = label(classes)
    assert [(e["text"], e["label"]) for e in record["entities"]] == [("Ada King", "PER")]
    assert (record["id"], record["input_teacher"]) == (7, "me")


def test_a_label_may_look_like_tags_itself(label):
    _, record = label(["O", "B-Vitamin B-12", "I-Vitamin B-12"])
    assert [entity["label"] for entity in record["entities"]] == ["Vitamin B-12"]


@pytest.mark.parametrize(
    "classes",
    [["LABEL_0", "LABEL_1", "LABEL_2"], ["NOUN", "VERB", "DET"], ["O", "B-PER", "LABEL_2"]],
)
def test_classes_that_are_no_entity_tags_are_refused(label, classes):
    result, record = label(classes)
    assert result.exit_code == 2 and "not entity tags" in result.stderr and record is None


@pytest.mark.parametrize("kind", ["BertModel", "BertForMaskedLM", "BertForSequenceClassification"])
def test_a_model_that_does_not_tag_is_refused(label, kind):
    result, record = label(["O", "B-PER", "I-PER"], kind)
    assert result.exit_code == 2 and "not trained to tag" in result.stderr and record is None
