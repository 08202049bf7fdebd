"""`gru-tagger inspect`: describe annotation files and point out likely mistakes."""

from collections.abc import Iterator
from typing import Any

import click

from gru_tagger.cli.options import label_options, reading_options
from gru_tagger.cli.output import print_findings
from gru_tagger.corpus.checks import RARE_BELOW
from gru_tagger.corpus.inspection import inspect_files
from gru_tagger.corpus.notes import quote

_SHOWN = 10
_COUNTS = ("documents", "sentences", "tokens", "entities")
_LENGTHS = {
    "document_tokens": "tokens a document",
    "sentence_tokens": "tokens a sentence",
    "entity_characters": "characters an entity",
}


@click.command("inspect")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print every finding, as one JSON object.")
@reading_options
@label_options
def command(
    files: tuple[str, ...],
    as_json: bool,
    reading: dict[str, Any],
    mapping: dict[str, str],
    ignore: tuple[str, ...],
) -> None:
    """Describe annotation files and point out likely mistakes.

    Give the training, dev and test files together to see what they share.
    """
    result = inspect_files(files, mapping, ignore, **reading)
    print_findings(result, _describe(result), as_json)


def _describe(result: dict[str, Any]) -> Iterator[str]:
    for summary in result["files"]:
        yield from _describe_file(summary)
    findings = {title: lines for title, lines in _findings(result).items() if lines}
    for title, lines in findings.items():
        yield f"{title} ({len(lines):,})"
        yield from (f"  {line}" for line in lines[:_SHOWN])
        if len(lines) > _SHOWN:
            yield f"  and {len(lines) - _SHOWN:,} more; --json lists them all"
        yield ""
    if not findings:
        yield "No problems found."


def _describe_file(summary: dict[str, Any]) -> Iterator[str]:
    yield f"{summary['file']} ({summary['scheme']})"
    for name in _COUNTS:
        if summary[name] or name == "entities":
            yield f"  {summary[name]:>9,}  {name}"
    for label, count in summary["labels"].items():
        yield f"  {count:>9,}    {label} ({count / summary['entities']:.1%})"
    for key, name in _LENGTHS.items():
        if spread := summary[key]:
            yield f"  {spread['median']:>9,g}  {name} (median; {spread['min']} to {spread['max']})"
    yield ""


def _findings(result: dict[str, Any]) -> dict[str, list[str]]:
    return {
        "Changed or inferred while reading": result["notes"],
        "Illegal tag sequences": [
            f"{item['file']}:{item['line']}: {quote(item['tags'])} in {item['scheme']}"
            for item in result["illegal_sequences"]
        ],
        "Near-identical labels, which --map-label can merge": [
            f"{first} and {second}" for first, second in result["similar_labels"]
        ],
        f"Rare labels, with under {RARE_BELOW} entities": [
            f"{label}: {count}" for label, count in result["rare_labels"].items()
        ],
        "Runs of records with no label": result["unlabelled_runs"],
        "The same text labelled in different ways": [
            f"{quote(item['text'])} at {' and '.join(item['places'][:3])}"
            for item in result["conflicting_texts"]
        ],
        "Names with several labels, which may well be right": [
            f"{quote(item['text'])}: {', '.join(f'{k} {n}' for k, n in item['labels'].items())}"
            for item in result["conflicting_names"]
        ],
        "Overlap between files": [
            f"{item['shared']:,} of the {item['of']:,} sentences or records in {item['files'][1]} "
            f"are also in {item['files'][0]}, such as {quote(item['example'])}"
            for item in result["overlaps"]
        ],
    }
