from functools import partial
from pathlib import Path

import pytest
from capitals import Capitals
from click.testing import CliRunner

from gru_tagger.cli import main


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes bytes or text to a file in a fresh working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save


@pytest.fixture
def run():
    def invoke(*arguments, **options):
        return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)

    return invoke


@pytest.fixture
def capitals(monkeypatch):
    tagger = Capitals()
    monkeypatch.setattr("gru_tagger.cli.tag.load_tagger", lambda model, rules: tagger)
    return tagger


@pytest.fixture
def stub_tag(run, capitals):
    """Runs `tag` with a stand-in for the model."""
    return partial(run, "tag")
