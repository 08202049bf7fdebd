"""From the files that a user names to an analysis."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gru_tagger.corpus import read_corpus
from gru_tagger.documents import Corpus, labels_of
from gru_tagger.evaluation.analysis import Analysis, analyse
from gru_tagger.evaluation.inputs import read_gold, read_output, rereadable
from gru_tagger.evaluation.systems import LabelRules, System
from gru_tagger.evaluation.tables import unknown_labels_sentence


class SystemPaths(NamedTuple):
    """A model and further rules for it, or a file of predictions and the column of its tags."""

    model: str | None = None
    predictions: Path | None = None
    column: str | None = None
    rule_files: Sequence[str] = ()

    @property
    def is_given(self) -> bool:
        return self.model is not None or self.predictions is not None or bool(self.rule_files)


class Evaluation(NamedTuple):
    """An analysis, and what it compared. `sources` names each side, for a report."""

    analysis: Analysis
    gold: Corpus
    system: System
    sources: dict[str, str]


def evaluate(
    gold_paths: Sequence[Path],
    system_paths: SystemPaths,
    baseline_paths: SystemPaths,
    train_paths: Sequence[Path],
    *,
    reading: dict[str, Any],
    rules: LabelRules,
    run_model: Callable[[SystemPaths, Corpus, LabelRules], System],
    report: Callable[[Iterable[str]], None],
) -> Evaluation:
    """Scores a system. If none is given, that is the gold's second tag column or the default model.

    Args:
        reading: The options of `read_corpus`, for every file.
        run_model: Tags the gold with a model, which is the default one if none is named.
        report: Takes notes as they arise, since they may explain an error that follows.
    """
    gold_name = ", ".join(map(str, gold_paths))

    def system_of(paths: SystemPaths) -> System:
        if paths.predictions is None:
            return run_model(paths, gold, rules)
        output = read_output(paths.predictions, gold_files, reading, paths.column)
        report(output.notes)
        if reading.get("skip_bad"):
            output = _without_skipped(output, gold)
        return System.from_output(str(paths.predictions), output, gold, rules)

    with ExitStack() as stack:
        gold_files = [stack.enter_context(rereadable(path)) for path in gold_paths]
        if system_paths.is_given:
            annotated, beside_gold = read_corpus(gold_files, **reading), None
        else:
            annotated, beside_gold = read_gold(gold_files, reading)
        gold = rules.apply(annotated)
        train = read_corpus(train_paths, **reading) if train_paths else None
        report(note for corpus in (gold, beside_gold, train) if corpus for note in corpus.notes)
        if beside_gold is None:
            system = system_of(system_paths)
        else:
            system = System.from_output(gold_name, beside_gold, gold, rules)
        baseline = system_of(baseline_paths) if baseline_paths.is_given else None

    known = system.labels if system.is_model else labels_of(train) if train else None
    analysis = analyse(
        gold,
        system.predictions,
        baseline=baseline.predictions if baseline else None,
        train=rules.apply(train) if train else None,
        known_labels=None if known is None else {rules.mapping.get(x, x) for x in known},
    )
    in_use = {*labels_of(annotated), *system.labels, *(baseline.labels if baseline else ())}
    report(_label_notes(analysis, rules, in_use))
    sources = {
        "Gold": gold_name + " (strict)" * reading.get("strict", False),
        "System": system.name,
    }
    sources |= {"Baseline": baseline.name} if baseline else {}
    return Evaluation(analysis, gold, system, sources)


def _without_skipped(output: Corpus, gold: Corpus) -> Corpus:
    """The output less the records that the gold lost as bad, if that leaves one for each."""
    texts = {"".join(document.text.split()) for document in gold}
    kept = tuple(document for document in output if "".join(document.text.split()) in texts)
    return replace(output, documents=kept) if len(kept) == len(gold) else output


def _label_notes(analysis: Analysis, rules: LabelRules, in_use: set[str]) -> Iterator[str]:
    for label in sorted({*rules.mapping, *rules.ignore} - in_use - {*rules.mapping.values()}):
        yield f"Neither side has the label {label!r}, so its option changes nothing."
    if analysis.unknown_labels:
        yield unknown_labels_sentence(analysis)
    if not analysis.scores.support:
        yield "The gold has no entities, so every score is 0."
    elif extra := [label for label, row in analysis.scores.labels.items() if not row.support]:
        yield (
            f"Predicted labels that the gold lacks count as wrong: {', '.join(extra)}. "
            "See --map-label and --ignore-label."
        )
