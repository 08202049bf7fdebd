"""`tag` as a process among others: pipes, signals, terminals and full disks."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path
from subprocess import PIPE

import pytest

import gru_tagger
from gru_tagger.cli.text_batches import ReadAhead
from gru_tagger.corpus import TextRecord

TAG = [sys.executable, str(Path(__file__).with_name("capitals.py"))]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(gru_tagger.__file__).parent.parent)}
PATIENCE = 60


@contextmanager
def started(*arguments, **streams):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
    with subprocess.Popen([*TAG, *arguments], bufsize=0, env=ENVIRONMENT, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process):
    assert select.select([process.stdout], [], [], PATIENCE)[0], "no answer"
    return process.stdout.readline().decode()


@pytest.mark.parametrize(
    ("options", "header", "request_of"),
    [
        (["--lines"], "", str),
        ([], "", lambda text: json.dumps({"text": text})),
        (["--text-field", "note"], "id,note\n", lambda text: f"1,{text}"),
    ],
)
def test_each_line_is_answered_when_the_input_pauses(options, header, request_of):
    with started(*options) as process:
        process.stdin.write(header.encode())
        for text in ("", "Ada", "Bo left Oslo"):
            process.stdin.write(f"{request_of(text)}\n".encode())
            assert json.loads(next_line(process))["text"] == text
        assert process.communicate(timeout=PATIENCE) == (b"", b"") and process.returncode == 0


def test_lines_are_answered_as_csv_too():
    with started("--lines", "--format", "csv") as process:
        process.stdin.write(b"Ada\n")
        assert next_line(process).startswith("file,") and next_line(process).endswith(",Ada\n")


def test_a_writer_that_keeps_ahead_is_tagged_in_bulk(stub_tag, capitals):
    result = stub_tag("--lines", input="Ada went to see a friend in Oslo.\n" * 100_000)
    assert result.stdout.count("\n") == 100_000 and capitals.streams < 100


def test_reading_ahead_is_bounded():
    numbers = count()
    arrivals = iter(ReadAhead(TextRecord("x" * 1000, {}) for _ in islice(numbers, 50_000)))
    next(arrivals)
    time.sleep(0.3)
    assert next(numbers) < 5000


def test_an_error_ends_the_run_while_the_pipe_stays_open():
    with started() as process:
        process.stdin.write(b'{"text": "Ada"}\n{"id": 1}\n')
        assert process.wait(PATIENCE) == 2
        assert "Ada" in next_line(process) and process.stderr.read().count(b"\n") == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_leaves_no_draft(tmp_path, number):
    # Under a shell's `&`, the command would inherit an ignored SIGINT.
    obey = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with started("--lines", "--out", tmp_path / "out", preexec_fn=obey) as process:
        process.stdin.write(b"Ada\n")
        deadline = time.monotonic() + PATIENCE
        while not any(path.stat().st_size for path in tmp_path.glob(".*/*")):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(PATIENCE) == (-number if number == signal.SIGTERM else 1)
    assert not list(tmp_path.iterdir())


def test_the_command_puts_signal_handlers_back(stub_tag):
    stub_tag("--text", "Ada")
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("options", [[], ["--out", "/dev/full"]])
def test_a_full_disk_gives_one_message(options):
    with Path("/dev/full").open("w") as full, started("--text=Ada", *options, stdout=full) as run:
        assert run.wait(PATIENCE) == 2
        assert run.stderr.read() == b"Error: Cannot write the results: No space left on device.\n"


def test_a_librarys_own_error_for_a_full_disk_is_one_message_too(run, monkeypatch):
    class Exporter:
        def export(self, folder, format):
            raise RuntimeError("{{node SaveV2}} variables.data; No space left on device [Op:Save]")

    monkeypatch.setattr("gru_tagger.cli.export.load_tagger", lambda *_, **__: Exporter())
    result = run("export", "--out", "unused")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)


def test_redirected_output_is_never_read_back(write):
    write("a.txt", "Ada")
    with Path("out.txt").open("w") as out:
        with started(".", stdout=out) as process:
            assert process.wait(PATIENCE) == 0
        with started("out.txt", stdout=out) as process:
            assert b"also the output" in process.stderr.read()
    assert json.loads(Path("out.txt").read_text())["file"] == "a.txt"


def test_progress_shows_on_a_terminal_and_is_erased():
    screen, terminal = pty.openpty()
    with started("--text", "Ada left Oslo", stderr=terminal) as process:
        assert process.wait(PATIENCE) == 0
    os.close(terminal)
    shown = os.read(screen, 1000)
    os.close(screen)
    assert b"2 entities" in shown and shown.endswith(b"\r\x1b[K")
