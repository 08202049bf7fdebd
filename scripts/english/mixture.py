"""Writes the bundled models' training and dev data as JSON Lines.

    PYTHONPATH=scripts python -m english.mixture DATA --out work/train.jsonl

DATA holds `taught/`, `corpora/` and `names/`. `dev.jsonl` and `dev_structure.jsonl` are written
beside --out. A record has `text`, `source`, and spans under `label`, `detailed` and `fine`, or null
where they are not known. Gold records also have `repeat`, how often to show them, and may have
`unmarked`, labels that a word outside every span may still have.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from english import sources
from english.grammar import Filler
from english.headlines import headline_of, styled
from english.labelled import Labelled
from english.pools import NEWS, Miner, has_barred_name
from english.rewrites import REWRITES, rewrite_for
from english.tables import table
from gru_tagger.tokens import token_offsets

Record = dict[str, Any]

GOLD_REPEAT = 8
HEADLINE_SHARE = 0.5  # of the news sentences that make one
DEV_SHARE = 0.015  # of the count of each kind of template
# How many documents of each kind. All but "table" are rules in `templates/`.
TEMPLATES = {
    "results": 6400,
    "match_report": 2800,
    "markets": 2400,
    "table": 10_000,
    "list": 4500,
    "headline": 30_000,
    "email": 9000,
    "conversation": 4000,
    "address_block": 9000,
    "mention": 4500,
    "query": 12_000,
    "legal": 4000,
    "place_pair": 3500,
    "name_sentence": 9000,
    "firm_sentence": 7000,
    "plain_sentence": 3500,
}


def write_mixture(data: Path, out: Path, seed: int = 0) -> Counter[str]:
    """Writes the three files, and returns the training file's count of tokens by source."""
    barred = sources.barred_names(data.parent / "hard_texts.jsonl")
    miner, held_out = Miner(barred), []
    for genre, document, is_held_out in sources.taught(data):
        miner.add(genre, sources.mended(document), is_held_out)
        if is_held_out:
            held_out.append((genre, document))

    def fillers(dev: bool) -> Callable[[], Filler]:
        return partial(Filler, miner.pools(data / "names", dev), barred, Random(f"{seed} {dev}"))

    _write(out.with_name("dev.jsonl"), (_record(*pair) for pair in held_out))
    _write(out.with_name("dev_structure.jsonl"), _dev_structure(held_out, fillers(dev=True)))
    return _write(out, _training(data, fillers(dev=False)))


def made_up(kind: str, fill: Filler) -> Labelled:
    if kind == "table":
        return table(fill)
    return styled(fill(kind), fill.random) if kind == "headline" else fill(kind)


def _training(data: Path, new_filler: Callable[[], Filler]) -> Iterator[Record]:
    seen_headlines: set[str] = set()
    for genre, taught, is_held_out in sources.taught(data):
        if is_held_out:
            continue
        document, fill = sources.mended(taught), new_filler()
        rewrite = rewrite_for(genre, fill.random.random())
        if rewrite and (rewritten := rewrite(document, fill)).text != document.text:
            yield _record(f"{genre}+{rewrite.__name__}", rewritten)
        else:
            yield _record(genre, document)
        if genre in NEWS:
            yield from _cut_headlines(document, fill, seen_headlines)
    for name, corpus in sources.GOLD.items():
        extra = {"repeat": GOLD_REPEAT} | ({} if corpus.marks_all_misc else {"unmarked": ["MISC"]})
        for document in sources.gold(data / "corpora" / corpus.path):
            yield _record(name, document) | {"detailed": None, "fine": None} | extra
    yield from _templates(new_filler, 1)


def _dev_structure(
    held_out: Iterable[tuple[str, Labelled]], new_filler: Callable[[], Filler]
) -> Iterator[Record]:
    for genre, taught in held_out:
        document, fill = sources.mended(taught), new_filler()
        rewrite = fill.random.choice(REWRITES)
        if len(document.text) < 1200 and (new := rewrite(document, fill)).text != document.text:
            yield _record(f"{genre}+{rewrite.__name__}", new)
        if genre in NEWS:
            yield from _cut_headlines(document, fill, set())
    yield from _templates(new_filler, DEV_SHARE)


def _cut_headlines(document: Labelled, fill: Filler, seen: set[str]) -> Iterator[Record]:
    for sentence in document.sentences():
        headline = fill.random.random() < HEADLINE_SHARE and headline_of(sentence, fill.random)
        if headline and headline.text not in seen and not has_barred_name(headline, fill.barred):
            seen.add(headline.text)
            yield _record("cut_headline", styled(headline, fill.random))


def _templates(new_filler: Callable[[], Filler], share: float) -> Iterator[Record]:
    for kind, count in TEMPLATES.items():
        for _ in range(round(count * share)):
            yield _record(f"template:{kind}", made_up(kind, new_filler())) | {"fine": None}


def _record(source: str, document: Labelled) -> Record:
    return {"source": source, **document._asdict()}


def _write(path: Path, records: Iterable[Record]) -> Counter[str]:
    """The file appears only when it is whole."""
    tokens: Counter[str] = Counter()
    unfinished = path.with_name(path.name + ".part")
    path.parent.mkdir(parents=True, exist_ok=True)
    with unfinished.open("w", encoding="utf-8") as file:
        for record in records:
            tokens[record["source"]] += len(token_offsets(record["text"]))
            print(json.dumps(record, separators=(",", ":")), file=file)
    unfinished.replace(path)
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not (arguments.data / "taught").is_dir():
        parser.error(f"{arguments.data} has no folder named taught")
    tokens = write_mixture(arguments.data, arguments.out, arguments.seed)
    for source, count in [*sorted(tokens.items()), ("all", tokens.total())]:
        print(f"{count:>12,} tokens  {source}")


if __name__ == "__main__":
    main()
