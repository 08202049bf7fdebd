import json

import pytest

from gru_tagger.corpus import read_corpus


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Writes bytes, text or JSON records to a file in the working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="data"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def entities(save):
    """Reads content as a file, and returns each entity's text and label."""

    def read(content, **options):
        corpus = read_corpus(save(content), **options)
        return [(e.text, e.label) for document in corpus for e in document.entities]

    return read
