"""Self-contained HTML pages: no scripts, nothing to fetch, and users' text stays text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, repeat

import jinja2

from gru_tagger.documents import Document
from gru_tagger.evaluation import tables
from gru_tagger.evaluation.analysis import Analysis
from gru_tagger.evaluation.excerpts import pieces
from gru_tagger.terminal import printable

_FIRST_HUE = 210
_GOLDEN_ANGLE = 137.5  # keeps hues apart however many labels follow


class _Hues(dict[str, int]):
    """Gives each label a hue when it is first asked for."""

    def __missing__(self, label: str) -> int:
        self[label] = round(_FIRST_HUE + _GOLDEN_ANGLE * len(self)) % 360
        return self[label]


def entity_page(documents: Iterable[Document], captions: Iterable[str] = ()) -> Iterator[str]:
    """Streams a page that shows each document's entities in its text, below any caption."""
    label_counts: Counter[str] = Counter()

    def counted() -> Iterator[tuple[Document, str]]:
        for document, caption in zip(documents, chain(captions, repeat("")), strict=False):
            label_counts.update(entity.label for entity in document.entities)
            yield document, caption

    template = _environment().get_template("entities.html")
    return template.generate(
        documents=counted(), label_counts=label_counts, pieces=pieces, hues=_Hues()
    )


def report_page(analysis: Analysis, sources: Mapping[str, str]) -> str:
    """The evaluation report. `sources` names what was scored, as in `{"Gold": "test.conll"}`."""
    template = _environment().get_template("report.html")
    return template.render(analysis=analysis, sources=sources, tables=tables, hues=_Hues())


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("gru_tagger.evaluation"),
        autoescape=True,
        finalize=_displayable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _displayable(value: object) -> object:
    # Markup, a subclass of str, is a macro's output and has been through here already.
    return printable(value.replace("\r\n", "\n")) if type(value) is str else value
