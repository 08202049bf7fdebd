import os
from pathlib import Path

import pytest

import gru_tagger

EXAMPLES = Path(__file__).parent.parent / "scripts" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and sample files, which is not part of the project."""
    folder = os.environ.get("GRU_TAGGER_SHARED")
    if not folder:
        pytest.skip("GRU_TAGGER_SHARED is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def harbour_file():
    """The example corpus: 100 sentences with the labels CARGO, PORT and VESSEL."""
    return EXAMPLES / "harbour_train.conll"


@pytest.fixture(scope="session")
def harbour(harbour_file):
    return gru_tagger.read_corpus(harbour_file)


@pytest.fixture(scope="session")
def small_tagger(harbour):
    """A small network of the default kind that has learned the example corpus. Leave it as is."""
    tagger = gru_tagger.Tagger.build(harbour, seed=0, units=32, width=48, dropout=0.1)
    tagger.model.fit(tagger.dataset(harbour), epochs=14, shuffle=False, verbose=0)
    return tagger


@pytest.fixture(scope="session")
def small_folder(small_tagger, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small_model")
    small_tagger.save(folder)
    return folder
