"""Measures the tagger's speed beside its peers. It needs Linux and two idle cores.

    python scripts/benchmark.py DATA --work work [--model DIR] [--systems NAME,...] [PART...]

DATA holds corpora/conll2003, unlabelled/wikipedia.jsonl.xz and taught/. The figures go to
`benchmark.json` in --work; both sides of each ratio come from the same part.
"""

import argparse
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks import commands, matrices, rules, scaling, scoring, throughput, training
from gru_tagger.model_folder import bundled_folder


def parts(
    data: Path, model: Path | None, work: Path, names: list[str] | None
) -> dict[str, Callable[[], dict[str, Any]]]:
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
        return throughput.measure(conll, texts, model, Path(version.strip()), names)

    def apart(job: Callable[[Any], dict[str, Any]], count: int) -> dict[str, Any]:
        return throughput.on_cores([cores[:count]], job)[0]

    return {
        "throughput": with_export,
        "start-up": partial(commands.start_up, model),
        "large-file": partial(commands.large_file, texts, model, work),
        "rules": partial(apart, partial(rules.measure, data, model, work), 1),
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
        pairs = [(ours, "spaCy") for ours in ("predict", "detailed", "SavedModel")]
        for ours, peer in (*pairs, ("predict", "BERT"), ("predict", "spaCy trf")):
            for cores in ("1 core", "2 cores"):
                mine, theirs = (speed.get(f"{name}, {cores}", {}) for name in (ours, peer))
                for name in [name for name in theirs if name in mine]:
                    yield f"{ours} / {peer}, {cores}, {name}", mine[name] / theirs[name]
    if start := figures.get("start-up"):
        for name in ("tag --text", "--help"):
            yield f"{name} / import tensorflow", start[name] / start["import tensorflow"]
    if large := figures.get("large-file"):
        for name, count in product(("tag", "tag once started"), (1, 2)):
            ratio = large[f"{name}, {count}"] / large[f"predict, {count}"]
            yield f"{name} / predict, cores: {count}", ratio
    if ruled := figures.get("rules"):
        for ours, peer in (
            ("predict with rules", "predict"),
            ("predict with rules", "spaCy with EntityRuler"),
            ("seconds to load rules", "seconds to load EntityRuler"),
            ("component", "spaCy"),
        ):
            yield f"{ours} / {peer}", ruled[ours] / ruled[peer]
    if trained := figures.get("training"):
        seconds = {name: own["training seconds"] for name, own in trained.items()}
        yield "training time / spaCy's", seconds["gru_tagger"] / seconds["spaCy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--systems", type=lambda names: names.split(","), help="of throughput")
    parser.add_argument("--plot", type=Path, help="draw the figures of the training part here")
    arguments = parser.parse_intermixed_args()
    known = parts(arguments.data, arguments.model, arguments.work, arguments.systems)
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
        from benchmarks.plot import draw

        trained = figures["training"].items()
        draw({name: (x["words a second"], x["test F1"]) for name, x in trained}, arguments.plot)


if __name__ == "__main__":
    main()
