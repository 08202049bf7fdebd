"""F1 against speed."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    """`points` maps a name to words a second and F1. The first is the one to stand out."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for index, (name, point) in enumerate(points.items()):
        colour = "#c2410c" if index == 0 else "#475569"
        axes.scatter(*point, color=colour, s=60, zorder=2)
        axes.annotate(name, point, (0, 8), textcoords="offset points", ha="center", color=colour)
    axes.set(
        xlabel="words a second on one core",
        ylabel="test F1, trained on CoNLL-2003 alone",
    )
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(0.15)
    axes.set_xlim(left=0)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)
