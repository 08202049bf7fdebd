import json
import re

import pytest
from click.testing import CliRunner

from gru_tagger import Document, Entity
from gru_tagger.cli import main


@pytest.fixture
def marked():
    """Builds a span document from text such as "[Ada PER] left [Oslo LOC 0.4]"."""

    def build(source, **fields):
        text, entities = "", []
        for plain, inside, label, score in re.findall(
            r"([^\[]+)|\[(.+?) (\S+?)(?: ([\d.]+))?\]", source
        ):
            if inside:
                end = len(text) + len(inside)
                entities.append(Entity(len(text), end, label, inside, float(score or 1)))
            text += plain or inside
        return Document(text, tuple(entities), **fields)

    return build


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """Runs `evaluate` in a folder that holds a file for each keyword argument."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, stdin=None, **files):
        for name, content in files.items():
            (tmp_path / name).write_text(content, encoding="utf-8")
        command = ["evaluate", *arguments.split()]
        return CliRunner().invoke(main, command, stdin, catch_exceptions=False)

    return run


@pytest.fixture
def evaluate_json(evaluate):
    def run(arguments, **files):
        result = evaluate(f"{arguments} --json", **files)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run
