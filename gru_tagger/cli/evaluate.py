"""`gru-tagger evaluate`: score a model or a file of predictions."""

import json
import math
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gru_tagger.cli.options import (
    label_options,
    model_option,
    reading_options,
    report,
    rules_option,
)
from gru_tagger.cli.output import open_output
from gru_tagger.cli.startup import load_tagger
from gru_tagger.documents import Corpus
from gru_tagger.terminal import printable

if TYPE_CHECKING:
    from gru_tagger.evaluation.procedure import Evaluation, SystemPaths
    from gru_tagger.evaluation.systems import LabelRules, System

_PATH = click.Path(path_type=Path)


def _check_share(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and (math.isnan(value) or not 0 <= value <= 1):
        raise click.BadParameter("give a number from 0 to 1, such as 0.85.")
    return value


@click.command("evaluate")
@click.argument("gold_paths", metavar="GOLD...", nargs=-1, required=True, type=_PATH)
@model_option
@rules_option
@click.option("--predictions", type=_PATH, metavar="FILE", help="Score this file, not a model.")
@click.option("--predictions-column", metavar="COLUMN", help="Its tags, if not as in the gold.")
@click.option("--baseline-model", metavar="NAME|DIR", help="Test against this model.")
@click.option("--baseline-predictions", type=_PATH, metavar="FILE", help="Or against this file.")
@click.option(
    "--train",
    "train_paths",
    type=_PATH,
    metavar="FILE",
    multiple=True,
    help="Training data, for recall on seen and unseen entities. May be repeated.",
)
@click.option("--strict", is_flag=True, help="Drop ill-formed spans, as seqeval's strict mode.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole analysis as one object.")
@click.option("--seqeval", is_flag=True, help="Print seqeval's own classification report.")
@click.option("--html", type=_PATH, metavar="FILE", help="Also write the report as a web page.")
@click.option(
    "--min-f1",
    type=float,
    metavar="0..1",
    callback=_check_share,
    help="Exit with status 1 if F1 is lower.",
)
@label_options
@reading_options
def command(
    gold_paths: tuple[Path, ...],
    model: str | None,
    rule_files: tuple[str, ...],
    predictions: Path | None,
    predictions_column: str | None,
    baseline_model: str | None,
    baseline_predictions: Path | None,
    train_paths: tuple[Path, ...],
    strict: bool,
    as_json: bool,
    seqeval: bool,
    html: Path | None,
    min_f1: float | None,
    mapping: dict[str, str],
    ignore: tuple[str, ...],
    reading: dict[str, Any],
) -> None:
    """Score a model or a file of predictions, and explain the errors.

    GOLD is any annotation file. If it has conlleval's gold and predicted columns, and no system
    is named, those predictions are scored.
    """
    from gru_tagger.evaluation.procedure import SystemPaths, evaluate
    from gru_tagger.evaluation.systems import LabelRules

    _refuse_both(model, predictions, "--model or --predictions")
    _refuse_both(rule_files, predictions, "--rules or --predictions")
    _refuse_both(baseline_model, baseline_predictions, "one baseline")
    _refuse_both(as_json, seqeval, "--json or --seqeval")
    if predictions_column and not (predictions or baseline_predictions):
        raise click.UsageError("--predictions-column needs --predictions.")
    inputs = [*gold_paths, *train_paths, predictions, baseline_predictions, reading.get("labels")]
    with open_output(html, [*inputs, *rule_files]) if html else nullcontext() as page:
        result = evaluate(
            gold_paths,
            SystemPaths(model, predictions, predictions_column, rule_files),
            SystemPaths(baseline_model, baseline_predictions, predictions_column),
            train_paths,
            reading=reading | {"strict": strict},
            rules=LabelRules(mapping, ignore),
            run_model=_run_model,
            report=report,
        )
        if page:
            from gru_tagger.evaluation.pages import report_page

            page.write(report_page(result.analysis, result.sources))

    _print(result, as_json, seqeval)
    if min_f1 is not None and (f1 := result.analysis.scores.f1) < min_f1:
        raise click.ClickException(f"F1 is {f1:.6g}, below --min-f1 {min_f1:g}.")


def _refuse_both(first: object, second: object, choice: str) -> None:
    if first and second:
        raise click.UsageError(f"Give {choice}, not both.")


def _run_model(paths: "SystemPaths", gold: Corpus, rules: "LabelRules") -> "System":
    from rich.console import Console

    from gru_tagger.evaluation.systems import System

    with Console(stderr=True).status(f"Tagging {len(gold):,} documents"):
        name = " with ".join([paths.model or "the bundled English model", *paths.rule_files])
        return System.from_model(name, load_tagger(paths.model, paths.rule_files), gold, rules)


def _print(result: "Evaluation", as_json: bool, seqeval: bool) -> None:
    analysis, gold, system, _ = result
    with open_output(None) as stream:
        if as_json:
            stream.write(json.dumps(analysis.as_dict(), indent=2) + "\n")
        elif seqeval:
            from gru_tagger.evaluation.reference import seqeval_report

            stream.write(printable(seqeval_report(gold, system.predictions)))
        else:
            from rich.console import Console

            from gru_tagger.evaluation.console import print_report

            print_report(analysis, Console(file=stream))
