"""Whether time and memory keep in step with the work."""

import resource
import time
from pathlib import Path
from random import Random
from string import ascii_letters
from typing import Any

from benchmarks import systems

_CALLS = 100_000


def measure(model: Path | None, _barrier: Any) -> dict[str, float]:
    """Many calls with words and lengths never seen before, then ever larger inputs."""
    predict, random = systems.tagger(model), Random(0)

    def text(words: int) -> str:
        return " ".join(
            "".join(random.choices(ascii_letters, k=random.randint(1, 9))) for _ in range(words)
        )

    def seconds(texts: list[str]) -> float:
        started = time.perf_counter()
        predict(texts)
        return time.perf_counter() - started

    def peak_mb() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    def resident_mb() -> float:  # the peak, which compiling sets, could hide a slow leak
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20

    figures, waits = {}, []
    for call in range(1, _CALLS + 1):
        waits.append(seconds([text(random.randint(1, 400 if call % 100 == 0 else 20))]))
        if call in (_CALLS // 10, _CALLS // 2, _CALLS):
            figures[f"MB after {call} calls"] = resident_mb()
    figures["longest wait after the first call, ms"] = 1000 * max(waits[1:])

    short = [text(15) for _ in range(5000)]
    figures["seconds, 5,000 lines"] = seconds(short)
    figures["seconds, the same and a 5 MB token"] = seconds([*short, "x" * 5_000_000])
    for words in (100_000, 1_000_000):
        figures[f"seconds, one text of {words} words"] = seconds([text(words)])
        figures[f"peak MB, one text of {words} words"] = peak_mb()
    return figures
