"""The report on a terminal. Users' text goes in as `Text`, which rich never reads as markup."""

from collections.abc import Iterator

import rich.table
from rich import box
from rich.console import Console, Group, RenderableType
from rich.text import Text

from gru_tagger.evaluation import tables
from gru_tagger.evaluation.analysis import Analysis, FrequentMistake
from gru_tagger.evaluation.excerpts import Piece
from gru_tagger.evaluation.tables import NO_ENTITY, Table, percent
from gru_tagger.terminal import printable

_MISTAKES = 5
_CONFUSIONS = 8


def print_report(analysis: Analysis, console: Console) -> None:
    """Prints the scores, the kinds of error and the commonest mistakes."""
    for index, section in enumerate(_sections(analysis, console)):
        if index:
            console.print()
        console.print(section, soft_wrap=isinstance(section, Text))


def _sections(analysis: Analysis, console: Console) -> Iterator[RenderableType]:
    yield _draw(tables.label_table(analysis))
    if analysis.comparison:
        yield _draw(tables.comparison_table(analysis, analysis.comparison))
    if analysis.novelty:
        yield _draw(tables.novelty_table(analysis.novelty))
    if analysis.examples:
        if not analysis.scores.token_classes:
            yield _draw(tables.error_table(analysis))
            yield _draw(tables.partial_match_table(analysis))
        yield _draw(_confusions(analysis, console.width))
        yield Text("Most frequent mistakes", style="bold")
        yield from map(_example, analysis.examples[:_MISTAKES])
    yield _summary(analysis)  # last, where it stays on the screen


def _summary(analysis: Analysis) -> Text:
    scores = analysis.scores
    summary = Text()
    if scores.accuracy is not None:
        summary.append(f"Accuracy {percent(scores.accuracy)}\n", style="bold")
    summary.append(f"F1 {percent(scores.f1)}", style="bold")
    summary.append(f" ({tables.interval_sentence(analysis)})")
    if analysis.calibration:
        summary.append(f"\nExpected calibration error {analysis.calibration.error:.3f}")
    if analysis.comparison:
        summary.append(f"\n{tables.comparison_sentence(analysis.comparison)}")
    return summary


def _confusions(analysis: Analysis, width: int) -> Table:
    """The matrix if it fits the terminal, or else its largest cells off the diagonal."""
    if len(analysis.scores.labels) < width // 5:
        matrix = tables.confusion_table(analysis, len(analysis.scores.labels))
        header = ("Gold \\ predicted", *(label or NO_ENTITY for label, _ in matrix))
        rows = [
            (label or NO_ENTITY, *(f"{n:,}" if n else "." for n in row)) for label, row in matrix
        ]
        if sum(max(map(len, column)) + 3 for column in zip(header, *rows, strict=True)) <= width:
            return Table(header, rows)
    largest: list[tuple[str, ...]] = [
        (f"{gold or NO_ENTITY} -> {predicted or NO_ENTITY}", f"{count:,}")
        for (gold, predicted), count in analysis.confusion.most_common()
        if gold != predicted
    ]
    return Table(("Gold -> predicted", "Count"), largest[:_CONFUSIONS])


def _draw(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False)
    for index, title in enumerate(table.header):
        drawn.add_column(_text(title), justify="right" if index else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_text, row))
    drawn.add_section()
    for row in table.totals:
        drawn.add_row(*map(_text, row))
    return drawn


def _example(example: FrequentMistake) -> Group:
    mistake = example.mistake
    title = Text(f"{example.occurrences} x {mistake.kind.description}  ")
    title.append(_text(example.place, "dim"))
    sides = rich.table.Table.grid(padding=(0, 1))
    sides.add_column(style="dim", no_wrap=True)
    sides.add_column(overflow="fold")
    sides.add_row("  gold", _context(example.gold_context, example, "green"))
    sides.add_row("  predicted", _context(example.predicted_context, example, "red"))
    return Group(title, sides)


def _context(pieces: list[Piece], example: FrequentMistake, colour: str) -> Text:
    line = Text()
    for text, entity in pieces:
        if entity and example.involves(entity):
            line.append(_text(f"[{text} {entity.label}]", f"bold {colour}"))
        else:
            line.append(_text(text))
    return line


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text.replace("\r", " ").replace("\n", " ")), style=style)
