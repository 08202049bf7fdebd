import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and sample files, which is not part of the project."""
    folder = os.environ.get("GRU_TAGGER_SHARED")
    if not folder:
        pytest.skip("GRU_TAGGER_SHARED is not set")
    return Path(folder)
