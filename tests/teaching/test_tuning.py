import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import gru_tagger
from gru_tagger import Corpus, Document, Entity, InputError
from gru_tagger.cli import main
from gru_tagger.evaluation import score

pytestmark = pytest.mark.slow
torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

from gru_tagger.teaching import labelling, stages, tuning  # noqa: E402

TINY = ["--units", "16", "--width", "16", "--layers", "1", "--epochs", "3"]


@pytest.fixture(scope="module")
def encoder(harbour, tmp_path_factory):
    """A tiny BERT with random weights and no tag layer, which knows the example corpus's words."""
    folder = tmp_path_factory.mktemp("encoder")
    words = {word.lower() for document in harbour for word in document.words}
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), num_hidden_layers=3, **sizes)
    torch.manual_seed(0)
    model = transformers.BertForMaskedLM(config)
    model.bert.embeddings.word_embeddings.weight.data *= 50  # so that a word outweighs its place
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return folder


@pytest.fixture
def train(harbour, harbour_file, encoder, tmp_path, monkeypatch):
    """Runs the command on the example corpus, with its sentences said again in two other files."""
    monkeypatch.setattr(tuning, "_WANTED_STEPS", 40)
    monkeypatch.setattr(labelling, "_CHUNK_TEXTS", 16)
    plain, records = tmp_path / "plain.txt", tmp_path / "records.jsonl"
    plain.write_text("\n".join(f"Then {d.text}" for d in harbour[:50]))
    records.write_text("".join(json.dumps({"text": f"So {d.text}"}) + "\n" for d in harbour[50:]))

    def run(out, *options, teacher=encoder):
        arguments = [harbour_file, "--teacher", teacher, "--unlabelled", plain, records]
        arguments += ["--out", tmp_path / out, *TINY, *options]
        return CliRunner().invoke(main, ["train", *map(str, arguments)], catch_exceptions=False)

    return run


def test_tuning_learns_the_gold_and_leaves_the_lowest_layers(harbour, encoder, monkeypatch):
    monkeypatch.setattr(tuning, "_RATE", 3e-3)
    monkeypatch.setattr(tuning, "_TAG_LAYER_RATE", 5e-3)
    run = tuning.Tuning(str(encoder), harbour, seed=0)
    before = {name: w.clone() for name, w in run.transformer.model.named_parameters()}
    for _ in run.batches:
        run.step()
    labelled = run.teacher.label([document.text for document in harbour])
    assert score(harbour, [document.entities for document in labelled]).f1 > 0.5
    changed = {n for n, w in run.transformer.model.named_parameters() if not w.equal(before[n])}
    assert any("layer.1." in name for name in changed)
    assert not any("layer.0." in name or "embeddings" in name for name in changed)


def test_unannotated_words_teach_the_teacher_nothing():
    ada = (Entity(0, 3, "PER", "Ada"),)
    partly = Document("Ada met Bob today", ada, unannotated=((8, 11),))
    assert tuning._examples([partly], ["O", "B-PER", "I-PER"])[1] == [[1, 0, -100, 0]]
    with pytest.raises(InputError, match="fully annotated"):
        tuning._examples([Document("Ada met", ada, unannotated=((4, 7),))], ["O", "B-PER"])


def test_one_command_gives_an_ordinary_model_and_a_teacher_to_label_with(train, tmp_path):
    result, out = train("model"), tmp_path / "model"
    assert result.exit_code == 0, result.output
    assert "This will take about" in result.stderr and "label 51 texts" in result.stderr
    assert sorted(path.name for path in out.iterdir()) == ["meta.json", "model.keras", "teacher"]
    scores = json.loads((out / "meta.json").read_text())["scores"]
    assert scores["teacher"]["support"] == scores["dev"]["support"] > 0
    assert f"the teacher's is {100 * scores['teacher']['f1']:.2f}" in result.stdout

    labelled = tmp_path / "labelled.jsonl"
    arguments = ["label", "-", "--teacher", str(out / "teacher"), "--out", str(labelled)]
    assert CliRunner().invoke(main, arguments, input="Barley for Riga").exit_code == 0
    assert json.loads(labelled.read_text())["text"] == "Barley for Riga"
    program = (
        f"import sys, gru_tagger; gru_tagger.load({str(out)!r}).predict(['Riga']);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_run_stopped_in_each_stage_ends_as_an_unbroken_one(train, tmp_path, monkeypatch):
    from gru_tagger.display import Display

    assert train("whole").exit_code == 0
    monkeypatch.setattr(stages, "_SECONDS_BETWEEN_SAVES", 0)
    stops, shown = [("Tuning the teacher", 9), ("Labelling", 17), ("Training", 60)], []

    def progress(_, stage, done, total):
        shown.append((stage, done))
        if stops and stage == stops[0][0] and done >= stops[0][1]:
            stops.pop(0)
            raise KeyboardInterrupt

    monkeypatch.setattr(Display, "progress", progress)
    assert train("broken").exit_code == 1
    assert "--resume" in train("broken").stderr
    assert "other data" in train("broken", "--resume", "--seed", 1).stderr
    while stops:
        assert train("broken", "--resume").exit_code == 1
    assert train("broken", "--resume").exit_code == 0

    assert shown.count(("Tuning the teacher", 8)) == shown.count(("Labelling", 0)) == 1
    assert shown.count(("Training", 1)) == 1
    for name in ("meta.json", "teacher/model.safetensors"):
        assert len({(tmp_path / out / name).read_bytes() for out in ("whole", "broken")}) == 1


def test_a_new_start_with_other_options_for_the_student_keeps_the_teacher(train, monkeypatch):
    def fail(*_):
        raise InputError("diverged")

    with monkeypatch.context() as patch:
        patch.setattr("gru_tagger.training.run.follow_recipe", fail)
        assert train("model").exit_code == 2
    monkeypatch.setattr(stages, "Tuning", fail)
    assert train("model", "--overwrite", "--epochs", 1).exit_code == 0


def test_a_file_of_tags_is_not_taken_for_plain_text(train, harbour_file):
    result = train("model", f"--unlabelled={harbour_file}")
    assert result.exit_code == 2 and "holds tokens and tags" in result.stderr


def test_a_folder_of_the_users_is_never_taken_for_the_teacher(train, tmp_path):
    notes = tmp_path / "model" / "teacher" / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    result = train("model", "--overwrite")
    assert result.exit_code == 2 and "would be lost" in result.stderr
    assert notes.read_text() == "mine"


def test_a_teacher_that_cannot_be_loaded_leaves_nothing(train, tmp_path):
    result = train("model", teacher=tmp_path)
    assert result.exit_code == 2 and "cannot load this teacher" in result.stderr
    assert not (tmp_path / "model").exists()


def test_python_needs_no_folder_and_no_dev(harbour, encoder, monkeypatch):
    monkeypatch.setattr(tuning, "_WANTED_STEPS", 1)
    options = {"teacher": encoder, "units": 8, "layers": 1, "epochs": 1, "verbose": False}
    texts = (document.text for document in harbour)
    tagger = gru_tagger.train(harbour[:20], Corpus(()), unlabelled=texts, **options)
    assert tagger.labels == harbour.labels and not tagger.scores
    with pytest.raises(InputError, match="holds no text that"):
        gru_tagger.train(harbour, unlabelled=[harbour[0].text.upper(), " "], **options)
    with pytest.raises(TypeError, match="list of texts"):
        gru_tagger.train(harbour, unlabelled="texts.jsonl", **options)
