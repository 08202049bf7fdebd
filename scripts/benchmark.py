"""Measures the tagger's speed beside its peers. It needs Linux and two idle cores.

    python scripts/benchmark.py DATA --work work [--model DIR] [--plot FILE] [PART...]

DATA holds corpora/conll2003 and unlabelled/wikipedia.jsonl.xz. The figures go to
`benchmark.json` in --work; both sides of each ratio come from the same part.
"""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks import commands, matrices, plot, scaling, scoring, throughput, training
from gru_tagger.folder import bundled_folder


def parts(data: Path, model: Path | None, work: Path) -> dict[str, Callable[[], dict[str, Any]]]:
    conll, texts = data / "corpora/conll2003", data / "unlabelled/wikipedia.jsonl.xz"
    folder, cores = model or bundled_folder(), sorted(os.sched_getaffinity(0))[:2]

    def with_export() -> dict[str, Any]:
        export = [
            *commands.COMMAND,
            "export",
            "--model",
            str(folder),
            "--out",
            str(work / "served"),
        ]
        version = subprocess.run(export, check=True, stdout=subprocess.PIPE, text=True).stdout
        return throughput.measure(conll, model, Path(version.strip()))

    def apart(job: Callable[[Any], dict[str, Any]], count: int) -> dict[str, Any]:
        return throughput.on_cores([cores[:count]], job)[0]

    return {
        "throughput": with_export,
        "start-up": partial(commands.start_up, model),
        "large-file": partial(commands.large_file, texts, model, work),
        "training": partial(training.measure, conll, work),
        "matrices": partial(apart, partial(matrices.measure, model, conll), 1),
        "scaling": partial(apart, partial(scaling.measure, model), 1),
        "scoring": partial(scoring.measure, conll / "train.txt"),
        "tflite": partial(apart, partial(_extra, "tflite", folder, conll / "test.txt"), 1),
        "spark": partial(apart, partial(_extra, "spark", folder, conll / "train.txt"), 2),
    }


def _extra(name: str, folder: Path, corpus: Path, _barrier: Any) -> dict[str, Any]:
    """These parts import optional libraries."""
    return import_module(f"benchmarks.{name}").measure(folder, corpus)


def ratios(figures: dict[str, Any]) -> Iterator[tuple[str, float]]:
    if speed := figures.get("throughput"):
        for ours, peer in (("predict", "spaCy"), ("predict", "BERT"), ("SavedModel", "spaCy")):
            for cores in ("1 core", "2 cores"):
                mine, theirs = speed[f"{ours}, {cores}"], speed[f"{peer}, {cores}"]
                for name in [name for name in theirs if name != "test F1"]:
                    yield f"{ours} / {peer}, {cores}, {name}", mine[name] / theirs[name]
    if start := figures.get("start-up"):
        for name in ("tag --text", "--help"):
            yield f"{name} / import tensorflow", start[name] / start["import tensorflow"]
    if large := figures.get("large-file"):
        for count in (1, 2):
            yield (
                f"tag / predict, cores: {count}",
                large[f"tag, {count}"] / large[f"predict, {count}"],
            )
    if run := figures.get("training"):
        yield "training time / spaCy's", run["seconds"] / run["spaCy seconds"]
        yield (
            "time to spaCy's best / spaCy's",
            run["seconds to pass it"] / run["spaCy seconds to it"],
        )


def draw(figures: dict[str, Any], path: Path) -> None:
    """Each system's speed, with its F1 once trained on CoNLL-2003."""
    speed, run = figures["throughput"], figures["training"]
    shown = {"predict": "gru_tagger", "BERT": "BERT-base", "textbook": "textbook GRU"}
    trained = {"predict": run["test F1"], "spaCy": run["spaCy test F1"]}
    points = {
        shown.get(name, name): (own["articles"], trained.get(name, own["test F1"]))
        for name in ("predict", "spaCy", "BERT", "textbook", "CRFsuite")
        for own in [speed[f"{name}, 1 core"]]
    }
    plot.draw(points, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_intermixed_args()
    known = parts(arguments.data, arguments.model, arguments.work)
    if unknown := set(arguments.parts) - set(known):
        parser.error(f"no part {', '.join(unknown)}; choose from {', '.join(known)}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    file = arguments.work / "benchmark.json"
    figures = json.loads(file.read_text()) if file.exists() else {}
    for name in arguments.parts or known:
        figures[name] = known[name]()
        file.write_text(json.dumps(figures, indent=2))
        print(name, json.dumps(figures[name], indent=2), flush=True)
    for name, ratio in ratios(figures):
        print(f"{ratio:8.2f}  {name}")
    if arguments.plot:
        draw(figures, arguments.plot)


if __name__ == "__main__":
    main()
