import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import gru_tagger
from gru_tagger.cli import main
from gru_tagger.training.out_folder import claimed

TINY = ["--units", "8", "--width", "8", "--epochs", "12"]


def run(*arguments):
    return CliRunner().invoke(main, ["train", *map(str, arguments)])


def test_a_killed_and_resumed_run_ends_as_an_unbroken_one_of_the_same_seed(harbour_file, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert run(harbour_file, "--out", whole, *TINY).exit_code == 0

    command = [sys.executable, "-m", "gru_tagger", "train", harbour_file, "--out", broken, *TINY]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch 2/"))
        process.kill()
    assert not (broken / "model.keras").exists()
    assert "--resume" in run(harbour_file, "--out", broken, *TINY).stderr
    assert "other data" in run(harbour_file, "--out", broken, *TINY, "--resume", "--seed", 1).stderr
    resumed = run(harbour_file, "--out", broken, *TINY, "--resume")
    assert resumed.exit_code == 0 and "epoch 2/" not in resumed.stderr

    assert sorted(path.name for path in broken.iterdir()) == ["meta.json", "model.keras"]
    assert (broken / "meta.json").read_text() == (whole / "meta.json").read_text()
    weights = (gru_tagger.load(folder).model.get_weights() for folder in (whole, broken))
    for one, other in zip(*weights, strict=True):
        np.testing.assert_array_equal(one, other)

    logged = [float(line.split()[-3]) for line in resumed.stderr.splitlines() if "dev F1" in line]
    logged = logged[-6:]  # so small a dev set chooses among the second half
    assert (
        100 * json.loads((broken / "meta.json").read_text())["scores"]["dev"]["f1"]
        > max(logged) - 0.01
    )


def test_an_existing_model_is_never_replaced_unasked(harbour_file, small_folder, tmp_path):
    before = (small_folder / "model.keras").read_bytes()
    for flags in ([], ["--resume"]):
        result = run(harbour_file, "--out", small_folder, *flags)
        assert result.exit_code == 2 and "--overwrite" in result.stderr
    assert run(tmp_path / "missing", "--out", small_folder, "--overwrite").exit_code == 2
    assert (small_folder / "model.keras").read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dev", "missing.conll"], "missing.conll"),
        (["--cell", "rnn"], "'rnn'"),
        (["--dropout", "1"], "dropout"),
        (["--vectors", "missing.vec"], "missing.vec"),
        (["--init", "missing_model"], "missing_model"),
        (["--init", "missing_model", "--units", "8"], "only one"),
        (["--init", "none", "--add-labels"], "starts fresh"),
        ([f"--ignore-label={label}" for label in ("PORT", "CARGO", "VESSEL")], "no entity"),
    ],
)
def test_bad_options_get_one_message_and_leave_nothing(harbour_file, tmp_path, options, message):
    result = run(harbour_file, "--out", tmp_path / "model", *options)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "model").exists()


def test_token_classes_train_tag_and_score(tmp_path):
    corpus, model = tmp_path / "pos.txt", tmp_path / "model"
    corpus.write_text("the DET\nU.S. NOUN\nsails VERB\n\na DET\nwell-known ADJ\nship NOUN\n\n")
    options = ["--token-classes", "--units", 16, "--layers", 1, "--epochs", 6]
    assert run(corpus, "--dev", corpus, "--out", model, *options).exit_code == 0
    tagged = CliRunner().invoke(main, ["tag", "--model", str(model), "--text", "the ship ?"])
    assert " ".join(e["text"] for e in json.loads(tagged.stdout)["entities"]) == "the ship ?"
    arguments = ["evaluate", str(corpus), "--token-classes", "--model", str(model), "--json"]
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["accuracy"] == 1


def test_a_second_run_into_one_folder_is_refused(harbour_file, tmp_path):
    with claimed(tmp_path / "model", resume=False, overwrite=False):
        result = run(harbour_file, "--out", tmp_path / "model", "--overwrite", *TINY)
        assert result.exit_code == 2 and "another run" in result.stderr
        assert (tmp_path / "model").is_dir()


def test_the_checkpoint_of_another_release_is_named_and_left_alone(harbour_file, tmp_path):
    np.savez(tmp_path / "checkpoint.npz", fingerprint="0", epochs=[1, 1])
    before = (tmp_path / "checkpoint.npz").read_bytes()
    result = run(harbour_file, "--out", tmp_path, "--resume", *TINY)
    assert result.exit_code == 2 and "another release" in result.stderr
    assert (tmp_path / "checkpoint.npz").read_bytes() == before
