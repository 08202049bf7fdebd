"""Measures the tools for few labels, through the command line: a teacher, suggest and audit.

    python scripts/few_labels.py CORPORA --work work [NAME...]

NAME is a pattern such as 'teacher-*'. A result that is already in --work is not measured again.
The teachers are timed, so run those on an idle machine.
"""

import argparse
import json
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from label_trials import auditing, suggesting, teaching

SEEDS = (0, 1, 2)


def trials(corpora: Path) -> dict[str, Callable[[Path], dict[str, Any]]]:
    spanish, medical = corpora / "conll2002_es", corpora / "bc5cdr"
    return {
        "teacher-es": partial(teaching.measure, spanish, "FacebookAI/xlm-roberta-base"),
        "teacher-bc5cdr": partial(teaching.measure, medical, "FacebookAI/roberta-base"),
        **{f"suggest-{seed}": partial(suggesting.measure, medical, seed) for seed in SEEDS},
        "audit-bc5cdr": partial(auditing.measure, medical / "train.txt", None),
        "audit-bc5cdr-400": partial(auditing.measure, medical / "train.txt", 400),
        "audit-conll2003": partial(auditing.measure, corpora / "conll2003/train.txt", None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["*"])
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_intermixed_args()
    for name, measure in trials(arguments.corpora).items():
        if any(fnmatch(name, pattern) for pattern in arguments.names):
            folder = arguments.work / name
            saved = folder / "result.json"
            if not saved.exists():
                folder.mkdir(parents=True, exist_ok=True)
                saved.write_text(json.dumps(measure(folder)))
            print(f"{name}: {saved.read_text()}", flush=True)
    loops = [arguments.work / f"suggest-{seed}/result.json" for seed in SEEDS]
    if all(path.exists() for path in loops):
        means = suggesting.summary([json.loads(path.read_text()) for path in loops])
        print(f"suggest: {json.dumps(means)}")


if __name__ == "__main__":
    main()
