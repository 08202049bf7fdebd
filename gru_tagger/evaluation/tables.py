"""The wording and tables that the terminal report and the HTML report share."""

from typing import NamedTuple

from gru_tagger.evaluation.analysis import Analysis, Comparison
from gru_tagger.evaluation.scores import Counts

NO_ENTITY = "(none)"
_RATIOS = ("Precision", "Recall", "F1")
_PARTIAL_MATCH = {
    "exact": "same span, any label",
    "type": "overlap, same label",
    "partial": "any label, half for overlap",
}


class Table(NamedTuple):
    """Rows of text, each led by its name."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    totals: tuple[tuple[str, ...], ...] = ()


def percent(share: float) -> str:
    """A share from 0 to 1 as conlleval prints it."""
    return f"{100 * share:.2f}"


def _ratios(counts: Counts) -> tuple[str, ...]:
    return percent(counts.precision), percent(counts.recall), percent(counts.f1)


def _label_row(name: str, counts: Counts) -> tuple[str, ...]:
    return name, *_ratios(counts), f"{counts.support:,}", f"{counts.predicted:,}"


def label_table(analysis: Analysis) -> Table:
    """Each label's scores, then the averages."""
    scores = analysis.scores
    macro = ("macro average", *map(percent, scores.macro.values()), "", "")
    return Table(
        ("Label", *_RATIOS, "Gold", "Predicted"),
        [_label_row(label, counts) for label, counts in scores.labels.items()],
        (_label_row("micro average", scores), macro),
    )


def error_shares(analysis: Analysis) -> list[float]:
    """Each kind's share of all errors."""
    total = max(sum(analysis.errors.values()), 1)
    return [count / total for count in analysis.errors.values()]


def error_table(analysis: Analysis) -> Table:
    """The errors of each kind."""
    rows = zip(analysis.errors.items(), error_shares(analysis), strict=True)
    return Table(
        ("Error", "Count", "Share"),
        [(kind.description, f"{count:,}", f"{share:.1%}") for (kind, count), share in rows],
    )


def partial_match_table(analysis: Analysis) -> Table:
    """The scores under looser rules of matching."""
    rows = [(_PARTIAL_MATCH[name], *_ratios(row)) for name, row in analysis.partial_match.items()]
    return Table(("Partial match", *_RATIOS), rows)


def novelty_table(novelty: dict[str, Counts]) -> Table:
    """Recall on what training did and did not show."""
    return Table(
        ("In training", "Recall", "Gold"),
        [
            (name, percent(row.recall) if row.support else "-", f"{row.support:,}")
            for name, row in novelty.items()
        ],
    )


def threshold_table(analysis: Analysis) -> Table:
    """What keeping only the entities above each score would give."""
    rows, correct, kept = [], 0, 0
    for row in reversed(analysis.calibration.bins if analysis.calibration else []):
        correct, kept = correct + round(row.entities * row.precision), kept + row.entities
        counts = Counts(correct, kept, analysis.scores.support)
        rows.append((f"{row.low:.1f}", *_ratios(counts), f"{kept:,}"))
    return Table(("Minimum score", *_RATIOS, "Kept"), rows[::-1])


def comparison_table(analysis: Analysis, comparison: Comparison) -> Table:
    """Both systems' F1 on each label."""

    def row(name: str, system: Counts, baseline: Counts) -> tuple[str, ...]:
        return name, percent(system.f1), percent(baseline.f1), _points(system.f1 - baseline.f1)

    ours, theirs, absent = analysis.scores.labels, comparison.baseline.labels, Counts(0, 0, 0)
    return Table(
        ("Label", "System F1", "Baseline F1", "Difference"),
        [row(x, ours.get(x, absent), theirs.get(x, absent)) for x in sorted({*ours, *theirs})],
        (row("micro average", analysis.scores, comparison.baseline),),
    )


def _points(difference: float) -> str:
    return f"{100 * difference:+.2f}"


def interval_sentence(analysis: Analysis) -> str:
    """The confidence interval of F1."""
    low, high = map(percent, analysis.interval)
    return f"95% interval {low} to {high}, resampling {analysis.resampled}"


def unknown_labels_sentence(analysis: Analysis) -> str:
    """The warning about gold labels that the system cannot know."""
    labels = ", ".join(f"{label} ({count:,})" for label, count in analysis.unknown_labels.items())
    return f"Gold labels that training lacks count as missed: {labels}."


def comparison_sentence(comparison: Comparison) -> str:
    """The verdict of the paired test."""
    verdict = "No significant difference from the baseline"
    if comparison.significant:
        verdict = f"{'Better' if comparison.difference > 0 else 'Worse'} than the baseline"
    low, high = map(_points, comparison.interval)
    p_value = "p < 0.001" if comparison.p_value < 0.001 else f"p = {comparison.p_value:.3f}"
    return f"{verdict}: {_points(comparison.difference)} F1 ({low} to {high}), {p_value}"


def confusion_table(analysis: Analysis, most_labels: int) -> list[tuple[str | None, list[int]]]:
    """A row for each gold label, with columns in the same order; None, for no entity, is last.

    Past `most_labels`, the labels with the most errors are kept.
    """
    rows = analysis.scores.labels
    errors = {label: row.support + row.predicted - 2 * row.correct for label, row in rows.items()}
    kept = sorted(rows, key=errors.__getitem__, reverse=True)[:most_labels]
    labels: list[str | None] = [*sorted(kept)]
    if any(None in pair for pair in analysis.confusion):
        labels.append(None)
    return [(gold, [analysis.confusion[gold, other] for other in labels]) for gold in labels]
