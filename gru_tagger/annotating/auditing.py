"""Ranking the annotations that a model, trained on the rest of the corpus, disagrees with."""

from math import exp, log
from typing import NamedTuple

from gru_tagger.annotating.consistency import Consistency
from gru_tagger.annotating.opinions import opinions_of
from gru_tagger.display import Display
from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.evaluation.mistakes import Kind, find_mistakes
from gru_tagger.evaluation.snapping import snap
from gru_tagger.training.options import Options

_LEAST_CHANCE = 1e-6


class Finding(NamedTuple):
    """A likely mistake. Its kind says what the annotation did: it missed an entity, for one."""

    score: float
    kind: Kind
    document: Document
    annotated: Entity | None
    suggested: Entity | None


def audit(corpus: Corpus, options: Options, display: Display) -> list[Finding]:
    """Every disagreement, the likeliest mistake first."""
    opinions = opinions_of(corpus, options, display)
    snapped = snap(corpus, [opinion.entities for opinion in opinions])
    # The model's entities take the place of gold, so that the kinds speak of the annotations.
    believed = [Document(d.text, tuple(own)) for d, own in zip(corpus, snapped, strict=True)]
    mistakes = find_mistakes(believed, [document.entities for document in corpus])
    consistency = Consistency(corpus, (e for mistake in mistakes for e in mistake.entities))

    findings = []
    for mistake in mistakes:
        kind, index, suggested, annotated = mistake
        start, end = min(e.start for e in mistake.entities), max(e.end for e in mistake.entities)
        supports = consistency.support(annotated, True), consistency.support(suggested, False)
        score = _score(*opinions[index].chances(start, end), *supports)
        findings.append(Finding(score, kind, corpus[index], annotated, suggested))
    return sorted(findings, key=lambda finding: -finding.score)


def _score(
    annotated_chance: float,
    suggested_chance: float,
    annotated_support: float,
    suggested_support: float,
) -> float:
    """From 0 to 1. The weights lie between those of two logistic regressions, on the dev
    splits of CoNLL-2003 and BC5CDR with planted mistakes.

    Most disagreements are the model's own errors on names that it has not seen, however sure of
    them it is. So how the corpus marks the name elsewhere counts for most.
    """
    log_odds = (
        -2.4
        - 0.15 * log(annotated_chance + _LEAST_CHANCE)
        + 1.5 * log(suggested_chance + _LEAST_CHANCE)
        - 6 * annotated_support
        + 3 * suggested_support
    )
    return 1 / (1 + exp(-log_odds))
