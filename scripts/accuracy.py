"""Trains and scores, through the command line, every model whose F1 the docs give.

    python scripts/accuracy.py CORPORA --vectors en_core_web_lg_FOLDER --work work [NAME...]

NAME is a pattern such as 'conll2003*'. A result that is already in --work is not measured again.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import product
from pathlib import Path
from typing import Any

SEEDS = (0, 1, 2)
FRESH = ("--init", "none")


@dataclass(frozen=True)
class Run:
    """`reading` applies to all three files, and `training` to the train command alone."""

    train: Path
    dev: Path
    test: Path
    training: tuple[str | Path, ...] = ()
    reading: tuple[str, ...] = ()


def runs(corpora: Path, vectors: Path, work: Path) -> dict[str, Run]:
    def files(name: str) -> list[Path]:
        return [next((corpora / name).glob(f"{part}*")) for part in ("train", "dev", "test")]

    def run(name: str, *training: str | Path, reading: tuple[str, ...] = ()) -> Run:
        train, dev, test = files(name)
        return Run(train, dev, test, training, reading)

    table = {}
    starts: dict[str, tuple] = {"fresh": FRESH, "vectors": ("--vectors", vectors), "default": ()}
    for start, options in starts.items():
        for seed in SEEDS:
            table[f"conll2003-{start}-{seed}"] = run("conll2003", *options, "--seed", str(seed))
    for name in (
        "bc5cdr",
        "conll2002_es",
        "uner_sv",
        "wnut17",
        "zh_resume",
        "crossner/politics",
        "crossner/music",
    ):
        table[f"{Path(name).name}-fresh"] = run(name, *FRESH)
        table[f"{Path(name).name}-default"] = run(name)
    for seed in SEEDS[1:]:  # its dev and test sets are small
        table[f"uner_sv-fresh-{seed}"] = run("uner_sv", *FRESH, "--seed", str(seed))
    for name, seed in product(("politics", "music"), SEEDS):
        detailed = ("--init", "english_detailed", "--seed", str(seed))
        table[f"{name}-detailed-{seed}"] = run(f"crossner/{name}", *detailed)
    table["ud_en_partut"] = run("ud_en_partut", reading=("--token-classes",))

    table["without_misc"] = run("conll2003", *FRESH, "--ignore-label=MISC")
    only_misc = [f"--ignore-label={label}" for label in ("PER", "ORG", "LOC")]
    table["with_misc_added"] = run(
        "conll2003", "--init", work / "without_misc", "--add-labels", *only_misc
    )

    ewt = (*FRESH, "--ignore-label=OTH", "--epochs", "15")
    table["uner_en_ewt-columns"] = run("uner_en_ewt", *ewt)
    train, dev, test = (_as_spans(path, work) for path in files("uner_en_ewt"))
    table["uner_en_ewt-spans"] = Run(train, dev, test, ewt)
    return table


def _as_spans(source: Path, work: Path) -> Path:
    """One span record a document, with spaces between its sentences."""
    target = work / f"uner_en_ewt-{source.stem}.jsonl"
    if not target.exists():
        records = [json.loads(line) for line in _command("convert", source).splitlines()]
        lines = (json.dumps(r | {"text": r["text"].replace("\n", " ")}) + "\n" for r in records)
        target.write_text("".join(lines))
    return target


def _command(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "gru_tagger", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def result(name: str, run: Run, work: Path) -> dict[str, Any]:
    model, saved = work / name, work / f"{name}.json"
    if not saved.exists():
        options = [*run.training, *run.reading, "--resume", "--overwrite"]
        _command("train", run.train, "--dev", run.dev, "--out", model, *options)
        saved.write_text(_command("evaluate", run.test, "--model", model, "--json", *run.reading))
    return json.loads(saved.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--vectors", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_intermixed_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name, run in runs(arguments.corpora, arguments.vectors, arguments.work).items():
        if any(fnmatch(name, pattern) for pattern in arguments.names):
            found = result(name, run, arguments.work)
            labels = " ".join(f"{k} {100 * v['f1']:.1f}" for k, v in found["labels"].items())
            print(
                f"{name}: F1 {100 * found.get('accuracy', found['f1']):.2f}, "
                f"calibration error {found['calibration']['error']:.3f} ({labels})",
                flush=True,
            )


if __name__ == "__main__":
    main()
