"""A simulated annotator who labels what `suggest` picks, against one who labels at random.

Both begin with the same 100 sentences.
"""

import json
import random
from pathlib import Path
from statistics import mean
from typing import Any

from gru_tagger import read_corpus
from label_trials.steps import command, f1, write_gold, write_texts

FIRST, RANDOM, A_ROUND, ROUNDS = 100, 1000, 150, 5


def measure(corpus: Path, seed: int, work: Path) -> dict[str, Any]:
    pool = read_corpus(corpus / "train.txt")
    texts, model = write_texts(dict(enumerate(pool)), work / "texts.jsonl"), work / "model"
    gold = work / "gold.conll"

    def learn(numbers: list[int]) -> dict[str, Any]:
        write_gold((pool[number] for number in numbers), gold)
        command("train", gold, "--out", model, "--overwrite", "--seed", seed)
        tokens = sum(len(pool[number].tokens) for number in numbers)
        return {"tokens": tokens, "f1": f1(corpus / "test.txt", "--model", model)}

    drawn = random.Random(seed).sample(range(len(pool)), RANDOM)
    goal, labelled = learn(drawn), drawn[:FIRST]
    rounds = [learn(labelled)]
    for _ in range(ROUNDS):
        chosen = command("suggest", texts, "--model", model, "--labelled", gold, "--count", A_ROUND)
        labelled += [json.loads(line)["id"] for line in chosen.split("\n")[:-1]]
        rounds.append(learn(labelled))
    return {"random": goal, "rounds": rounds}


def summary(seeds: list[dict[str, Any]]) -> dict[str, Any]:
    """Means over the seeds, so that no lucky round of one decides when the goal is reached."""

    def averaged(results: list[dict[str, Any]]) -> dict[str, float]:
        return {name: round(mean(each[name] for each in results), 2) for name in ("tokens", "f1")}

    goal = averaged([seed["random"] for seed in seeds])
    rounds = [averaged([seed["rounds"][n] for seed in seeds]) for n in range(ROUNDS + 1)]
    shares = (round(r["tokens"] / goal["tokens"], 3) for r in rounds if r["f1"] >= goal["f1"])
    return {"share_of_tokens": next(shares, None), "random": goal, "rounds": rounds}
