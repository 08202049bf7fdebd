"""Signs of trouble in annotated data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, groupby, pairwise
from unicodedata import normalize

from gru_tagger.documents import Document

RARE_BELOW = 10
_SHORTEST_RUN = 20
_PRIOR = 0.2
_BY_CHANCE = 1e-12


def unlabelled_runs(corpus: Iterable[Document]) -> list[str]:
    """Warnings on long runs of records with no label, which were probably never annotated."""
    warnings = []
    for path, group in groupby(corpus, key=lambda document: document.path):
        runs = [list(run) for _, run in groupby(group, key=lambda d: bool(d.entities))]
        empty_runs = [run for run in runs if not run[0].entities]
        short = [len(run) for run in empty_runs if len(run) < _SHORTEST_RUN]
        # Real corpora have stretches without names, so a run must be far longer than the
        # file's short runs would explain, given how often those go on for one more record.
        goes_on = (sum(short) - len(short) + _PRIOR) / (sum(short) + 1)
        for run in empty_runs:
            if len(run) >= _SHORTEST_RUN and goes_on ** len(run) < _BY_CHANCE:
                warnings.append(
                    f"{path}:{run[0].line}: {len(run):,} records in a row, up to line "
                    f"{run[-1].line}, have no label. If they were never annotated, remove them: "
                    "they teach a model to miss entities."
                )
    return warnings


def rare_labels(counts: Counter[str]) -> dict[str, int]:
    """The labels with too few entities to learn or to score."""
    return {label: count for label, count in sorted(counts.items()) if count < RARE_BELOW}


def similar_labels(labels: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs that differ only by case, punctuation, a typing slip or an abbreviation."""
    spellings = {
        label: "".join(filter(str.isalnum, normalize("NFKC", label).casefold()))
        for label in sorted(labels)
    }
    usual = {"per": "person", "pers": "person", "loc": "location", "org": "organization"}
    spellings = {label: usual.get(plain, plain) for label, plain in spellings.items()}
    pairs = combinations(list(spellings)[:1000], 2)
    return [(a, b) for a, b in pairs if _are_alike(spellings[a], spellings[b])]


def _are_alike(first: str, second: str) -> bool:
    if first == second:
        return bool(first)
    if min(len(first), len(second)) < 6 or not (first + second).isalpha():
        return False
    return not _with_one_deleted(first).isdisjoint(_with_one_deleted(second))


def _with_one_deleted(word: str) -> set[str]:
    word = word[:100]
    return {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}


def conflicting_texts(documents: Iterable[Document]) -> list[dict]:
    """Sentences or records that occur again with other entities."""
    seen: dict[str, dict[tuple, str]] = defaultdict(dict)
    for document in documents:
        for text, entities, line in _passages(document):
            seen[text].setdefault(entities, f"{document.path}:{line}")
    return [
        {"text": text, "places": list(readings.values())}
        for text, readings in seen.items()
        if len(readings) > 1
    ]


def conflicting_names(documents: Iterable[Document]) -> list[dict]:
    """Entity texts that have several labels, the most disputed first."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for entity in document.entities:
            labels[entity.text][entity.label] += 1
    disputed = [(text, counts) for text, counts in labels.items() if len(counts) > 1]
    disputed.sort(key=lambda item: max(item[1].values()) - item[1].total())
    return [{"text": text, "labels": dict(counts.most_common())} for text, counts in disputed]


def overlaps(groups: Mapping[str, Sequence[Document]]) -> list[dict]:
    """For each two inputs, how many of the second's sentences or records the first has too."""
    texts = {
        name: [" ".join(text.split()) for d in documents for text, _, _ in _passages(d)]
        for name, documents in groups.items()
    }
    found = []
    for first, second in combinations(texts, 2):
        known = set(texts[first])
        if shared := [text for text in texts[second] if text and text in known]:
            counts = {"shared": len(shared), "of": len(texts[second])}
            found.append({"files": [first, second], **counts, "example": max(shared, key=len)})
    return found


def _passages(document: Document) -> list[tuple[str, tuple, int]]:
    """The text, entities and line of each sentence, or of a whole record without sentences."""
    if not document.sentence_starts:
        return [(document.text, tuple(e[:3] for e in document.entities), document.line)]
    found, entities = [], list(reversed(document.entities))
    for first, stop in sentence_ranges(document):
        start, end = document.tokens[first][0], document.tokens[stop - 1][1]
        inside = []
        while entities and entities[-1].start < end:
            entity = entities.pop()
            inside.append((entity.start - start, entity.end - start, entity.label))
        found.append((document.text[start:end], tuple(inside), document.token_lines[first]))
    return found


def sentence_ranges(document: Document) -> Iterable[tuple[int, int]]:
    """Each sentence's first token and the one after its last."""
    return pairwise([*document.sentence_starts, len(document.tokens)])
