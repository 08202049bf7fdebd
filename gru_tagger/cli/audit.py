"""`gru-tagger audit`: list the annotations that are likeliest to be wrong."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from gru_tagger.cli.options import label_options, reading_options, report, seed_option
from gru_tagger.cli.output import print_findings
from gru_tagger.cli.startup import import_tensorflow
from gru_tagger.corpus import read_corpus, relabel
from gru_tagger.documents import Entity
from gru_tagger.errors import InputError
from gru_tagger.evaluation.excerpts import excerpt, line_at
from gru_tagger.training.options import Options

if TYPE_CHECKING:
    from gru_tagger.annotating.auditing import Finding

_SHOWN = 50


@click.command("audit")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as one JSON object.")
@click.option(
    "--count",
    type=click.IntRange(min=1),
    help=f"How many findings to print.  [default: {_SHOWN}; with --json, all]",
)
@click.option(
    "--init",
    metavar="NAME|DIR|none",
    help="Where its models start. It must not have learned from these files.  [default: english]",
)
@seed_option
@reading_options
@label_options
def command(
    files: tuple[str, ...],
    as_json: bool,
    count: int | None,
    init: str | None,
    seed: int,
    reading: dict[str, Any],
    mapping: dict[str, str],
    ignore: tuple[str, ...],
) -> None:
    """List the annotations that are likeliest to be wrong.

    Each text is judged by a model that was trained on the others, so this takes about as long as
    train does.
    """
    from gru_tagger.display import Display

    options = Options(init, seed=seed).with_init_read()
    corpus = relabel(read_corpus(*files, **reading), mapping, ignore)
    report(corpus.notes)
    if not corpus.labels:
        raise InputError(f"{', '.join(files)}: found no entity to audit.")
    import_tensorflow()
    from gru_tagger.annotating.auditing import audit

    with Display() as display:
        findings = audit(corpus, options, display)
    listed = [_as_dict(each) for each in findings[: count or (None if as_json else _SHOWN)]]
    print_findings({"findings": listed}, _describe(listed, len(findings)), as_json)


def _as_dict(finding: "Finding") -> dict[str, Any]:
    document, sides = finding.document, (finding.annotated, finding.suggested)
    focus = [entity for entity in sides if entity]
    return {
        "path": document.path,
        "line": line_at(document, focus[0].start),
        "kind": finding.kind.value,
        "score": round(finding.score, 2),
        "annotated": _span(finding.annotated),
        "suggested": _span(finding.suggested),
        "context": "".join(piece.text for piece in excerpt(document.text, (), focus)),
    }


def _span(entity: Entity | None) -> dict[str, Any] | None:
    return dict(zip(Entity._fields[:4], entity, strict=False)) if entity else None


def _describe(listed: list[dict[str, Any]], total: int) -> Iterator[str]:
    def shown(span: dict[str, Any] | None) -> str:
        return f"[{span['text']} {span['label']}]" if span else "nothing"

    for finding in listed:
        annotated, suggested = shown(finding["annotated"]), shown(finding["suggested"])
        yield (
            f"{finding['path']}:{finding['line']}: {finding['kind'].replace('_', ' ')}: "
            f"marks {annotated}, where the model finds {suggested}"
        )
        yield f"    {finding['context']}"
    if total > len(listed):
        yield f"and {total - len(listed):,} less likely ones; see --count and --json"
    if not total:
        yield "The models agree with every annotation."
