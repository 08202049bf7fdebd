import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from gru_tagger.cli import main

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def documented():
    """The code blocks of one language on a page of the docs."""

    def blocks(page, language):
        text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)

    return blocks


@pytest.fixture(scope="session")
def documented_commands(documented):
    """The words of each shell command on a page that runs the given program."""

    def commands(page, program):
        lines = "".join(documented(page, "sh")).replace("\\\n", "").splitlines()
        return [words for words in map(shlex.split, lines) if words[0] == program]

    return commands


@pytest.fixture(scope="session")
def export_as_documented(documented_commands, small_folder, tmp_path_factory):
    """Runs a page's export command on the small model, and returns the folder that it printed."""

    def export(page):
        ((_, *arguments),) = documented_commands(page, "gru-tagger")
        folder = tmp_path_factory.mktemp(page)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            result = CliRunner().invoke(main, [*arguments, "--model", str(small_folder)])
        assert result.exit_code == 0, result.output
        return folder / result.stdout.strip()

    return export


@pytest.fixture(scope="session")
def served(export_as_documented):
    return export_as_documented("serving")


@pytest.fixture(scope="session")
def serve(served):
    """Runs the SavedModel on a list of texts, and returns each output as an array."""
    import tensorflow as tf

    loaded = tf.saved_model.load(str(served))

    def run(texts):
        reply = loaded.signatures["serving_default"](text=tf.constant(texts, tf.string))
        return {name: values.numpy() for name, values in reply.items()}

    return run


@pytest.fixture(scope="session")
def texts(harbour):
    """Sentences, awkward texts, and a document of several passages."""
    sentences = [line for document in harbour for line in document.text.splitlines()]
    return [
        *sentences[:12],
        "",
        " \n\t",
        "🎉 The Northern Tern\0left\u00a0Bergen.\r\nİSTANBUL, Ødegård and 北京 😀 saw Bergen",
        '<td>**Bergen**</td><a href="/å 北 😀">L&uuml;beck</a>',
        "[Hull](a_(b)) Ber-\ngen ﬁsh\n\n_Hull_",
        "x" * 5000 + " left Bergen on Monday.",
        "\n".join(sentences) + " ".join(sentences).replace(".", ""),
    ]
