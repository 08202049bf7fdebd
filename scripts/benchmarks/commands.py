"""The command line, timed from outside: start-up, and tagging a large file."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import systems
from benchmarks.throughput import on_cores, words_a_second
from gru_tagger.corpus import read_texts

COMMAND = [sys.executable, "-m", "gru_tagger"]
_WORDS = 5_000_000


def start_up(model: Path | None) -> dict[str, float]:
    """Median seconds of each command, run in turns."""
    sentence = "Ada Lovelace met Charles Babbage in London."
    commands = {
        "import tensorflow": [sys.executable, "-c", "import tensorflow"],
        "tag --text": [*COMMAND, "tag", *_model_option(model), "--text", sentence],
        "--help": [*COMMAND, "--help"],
    }
    rounds = [{name: _run(command)[0] for name, command in commands.items()} for _ in range(5)]
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def large_file(texts_file: Path, model: Path | None, work: Path) -> dict[str, float]:
    """Words a second of `tag` with and without start-up, of a warm `predict` and of `suggest`."""
    large, small = work / "large.jsonl", work / "small.jsonl"
    words = _write_texts(texts_file, large, _WORDS)
    small_words = _write_texts(texts_file, small, _WORDS // 10)
    tag = [*COMMAND, "tag", *_model_option(model), "--out", str(work / "tagged.jsonl")]
    figures = {}
    for count in (1, 2):
        cores = sorted(os.sched_getaffinity(0))[:count]
        seconds, figures[f"tag MB, {count}"] = _run([*tag, str(large)], cores)
        figures[f"tag, {count}"] = words / seconds
        start_up_seconds, _ = _run([*tag, "--text", "Ada"], cores)
        figures[f"tag once started, {count}"] = words / (seconds - start_up_seconds)
        (figures[f"predict, {count}"],) = on_cores([cores], partial(_predict, model, large))
    suggest = [*COMMAND, "suggest", *_model_option(model), str(large)]
    seconds, figures["suggest MB, 2"] = _run(suggest, cores)
    figures["suggest, 2"] = words / seconds
    seconds, figures["tag MB, 2, a tenth"] = _run([*tag, str(small)], cores)
    return figures | {"tag, 2, a tenth": small_words / seconds}


def _predict(model: Path | None, file: Path, _barrier: Any) -> float:
    predict = systems.tagger(model)
    predict(["Warming up in Oslo. " * 500])
    return words_a_second(predict, [record.text for record in read_texts(file)])


def _write_texts(source: Path, target: Path, wanted: int) -> int:
    words = 0
    with target.open("w") as file:
        for record in read_texts(source):
            file.write(json.dumps({"text": record.text}) + "\n")
            if (words := words + len(record.text.split())) >= wanted:
                break
    return words


def _model_option(model: Path | None) -> list[str]:
    return ["--model", str(model)] if model else []


def pinned(command: Sequence[str], cores: Sequence[int]) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores)), *command] if cores else list(command)


def _run(command: Sequence[str], cores: Sequence[int] = ()) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(pinned(command, cores), stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {command}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024
