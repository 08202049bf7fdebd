"""What the package does to the process around it, each seen in a new one."""

import os
import subprocess
import sys

import pytest

FORKED = """
import csv, gc, multiprocessing, os, sys, gru_tagger

def state():
    return csv.field_size_limit(), gc.get_freeze_count(), os.getenv("TF_CPP_MIN_LOG_LEVEL")

before = state()
tagger = gru_tagger.load(sys.argv[1])
print(len(tagger.predict(["The Northern Tern left Bergen."])[0]))
print(state() == before and gc.isenabled())

def inherited(text):
    return tagger.predict([text])

jobs = [(inherited, "a"), (tagger.predict, ["a"]), (gru_tagger.load, sys.argv[1])]
with multiprocessing.get_context("fork").Pool(1) as pool:
    for job, argument in jobs:
        try:
            pool.apply_async(job, [argument]).get(60)
        except RuntimeError as error:
            print(error)
"""


def run(*arguments, **environment):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TF_", "KERAS_"))}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", *map(str, arguments)]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True)


def test_it_is_quiet_leaves_the_process_alone_and_refuses_a_fork_at_once(small_folder):
    result = run("-c", FORKED, small_folder)
    assert result.stderr == ""
    found, unchanged, *refusals = result.stdout.splitlines()
    assert (found, unchanged) == ("2", "True")
    assert len(refusals) == 3 and all("spawn" in line for line in refusals)


def test_another_keras_backend_is_named():
    result = run("-c", "import gru_tagger; gru_tagger.load()", KERAS_BACKEND="torch")
    assert "InputError" in result.stderr and "KERAS_BACKEND=tensorflow" in result.stderr


@pytest.mark.slow
def test_the_command_chooses_its_own_backend(small_folder):
    arguments = ["tag", "--model", small_folder, "--text", "It left Bergen today."]
    result = run("-m", "gru_tagger", *arguments, KERAS_BACKEND="torch")
    assert result.stderr == "" and '"PORT"' in result.stdout
