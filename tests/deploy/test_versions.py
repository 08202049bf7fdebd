import pytest

from gru_tagger import InputError
from gru_tagger.export.versions import SAVED_MODEL_FILE, TFLITE_FILE, add_version


def add(folder, file=SAVED_MODEL_FILE):
    return add_version(folder, file, lambda draft: (draft / file).write_text("model"))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_each_export_follows_the_highest_version(tmp_path):
    assert add(tmp_path / "new" / "served").name == "1"
    for name in ("9", "0010", "notes"):
        (tmp_path / name).mkdir()
    assert [add(tmp_path).name, add(tmp_path).name] == ["11", "12"]


def test_a_version_has_no_number_until_it_is_complete(tmp_path):
    seen = []
    add_version(tmp_path, SAVED_MODEL_FILE, lambda _: seen.extend(names(tmp_path)))
    assert [name[0] for name in seen] == ["."]
    assert names(tmp_path) == ["1"]


def test_an_export_that_finishes_meanwhile_keeps_its_version(tmp_path):
    assert add_version(tmp_path, SAVED_MODEL_FILE, lambda _: add(tmp_path)).name == "2"
    assert names(tmp_path / "1") == [SAVED_MODEL_FILE]


def test_a_failed_export_leaves_nothing_behind(tmp_path):
    def interrupted(draft):
        (draft / SAVED_MODEL_FILE).write_text("half")
        raise KeyboardInterrupt

    first = add(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        add_version(tmp_path, SAVED_MODEL_FILE, interrupted)
    assert names(tmp_path) == ["1"]
    assert (first / SAVED_MODEL_FILE).read_text() == "model"


def test_a_wrong_folder_is_refused(tmp_path):
    version = add(tmp_path)
    with pytest.raises(InputError, match="give the folder above it"):
        add(version)
    with pytest.raises(InputError, match="is a file"):
        add(version / SAVED_MODEL_FILE)
    with pytest.raises(InputError, match="holds SavedModel exports"):
        add(tmp_path, TFLITE_FILE)
