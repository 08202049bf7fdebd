import json
import shutil
import subprocess
import sys
import zipfile

import keras
import numpy as np
import pytest

import gru_tagger
from gru_tagger import InputError
from gru_tagger.staging import staged


@pytest.mark.parametrize("imports", ["gru_tagger, keras", "keras, gru_tagger"])
def test_keras_opens_the_network_in_safe_mode(small_folder, imports):
    code = f"import sys, {imports}; keras.models.load_model(sys.argv[1], safe_mode=True)"
    subprocess.run([sys.executable, "-c", code, small_folder / "model.keras"], check=True)


def test_importing_and_help_leave_tensorflow_alone():
    code = (
        "import sys, gru_tagger, gru_tagger.cli; gru_tagger.read_corpus;"
        "gru_tagger.cli.main(['--help'], standalone_mode=False);"
        "sys.exit('tensorflow' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_meta_describes_the_model(small_folder):
    meta = json.loads((small_folder / "meta.json").read_text())
    assert (meta["format_version"], meta["labels"]) == (2, ["CARGO", "PORT", "VESSEL"])
    assert (meta["settings"]["units"], meta["settings"]["memory"]) == (32, True)
    assert (meta["text"]["pattern_version"], meta["text"]["stride"]) == (2, 64)


def test_odd_sizes_given_as_numpy_numbers_save_and_load(harbour, tmp_path):
    sizes = {"units": np.int64(5), "width": 7, "memory_size": 25, "filters": 3}
    gru_tagger.Tagger.build(harbour, **sizes).save(tmp_path)
    assert "2 x 5 GRU" in repr(gru_tagger.load(tmp_path))


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)


def save_a_lambda(path):
    keras.Sequential([keras.Input([1]), keras.layers.Lambda(lambda x: x)]).save(path)


def rewrite(path, edit=lambda config: config):
    """The archive deflated, as some tools store it, and with its config edited."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["config.json"] = edit(members["config.json"])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def enlarge_units(path):
    rewrite(path, lambda config: config.replace(b'"units": 32', b'"units": 12000'))


def damage_the_deflated_stream(path):
    rewrite(path)
    data = path.read_bytes()
    start = data.index(b"model.weights.h5") + len(b"model.weights.h5")
    path.write_bytes(data[:start] + b"\xff" * 8 + data[start + 8 :])


def ask_for_later_rules(path):
    rewrite(path, lambda config: config.replace(b'"pattern_version": 2', b'"pattern_version": 9'))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("meta.json", lambda path: path.unlink(), "has no meta.json"),
        ("meta.json", lambda path: path.write_text("{\n?"), "meta.json:2: damaged"),
        ("meta.json", lambda path: path.write_text('{"format_version": 99}'), "Upgrade"),
        ("model.keras", lambda path: path.write_bytes(path.read_bytes()[:999]), "damaged"),
        ("model.keras", flip_a_byte, "checksum"),
        ("model.keras", damage_the_deflated_stream, "damaged"),
        ("model.keras", enlarge_units, "do not fit its units of 12,000"),
        ("model.keras", ask_for_later_rules, "Upgrade"),
        ("model.keras", save_a_lambda, "cannot be loaded.*Lambda"),
    ],
)
def test_a_damaged_folder_gets_a_clear_error(small_folder, tmp_path, name, damage, message):
    folder = shutil.copytree(small_folder, tmp_path / "model")
    damage(folder / name)
    with pytest.raises(InputError, match=message):
        gru_tagger.load(folder)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    target = tmp_path / "meta.json"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), staged(target) as new:
        new.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
