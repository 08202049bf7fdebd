"""A simulated annotator, who labels what `suggest` picks until the model is as good as one that
1,000 random sentences give. Both begin with the same 100.
"""

import json
import random
from pathlib import Path
from typing import Any

from gru_tagger import read_corpus
from trials.steps import command, f1, write_gold, write_texts

FIRST, RANDOM, A_ROUND = 100, 1000, 100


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
    while rounds[-1]["f1"] < goal["f1"] and rounds[-1]["tokens"] < goal["tokens"]:
        chosen = command("suggest", texts, "--model", model, "--labelled", gold, "--count", A_ROUND)
        labelled += [json.loads(line)["id"] for line in chosen.split("\n")[:-1]]
        rounds.append(learn(labelled))
    is_reached = rounds[-1]["f1"] >= goal["f1"]
    share = round(rounds[-1]["tokens"] / goal["tokens"], 3) if is_reached else None
    return {"share_of_tokens": share, "random": goal, "rounds": rounds}
