"""Forms of a test text that should not change what a model finds in it."""

import re
from collections.abc import Callable
from functools import partial

from english.labelled import Labelled

_LONG_WORD = re.compile(r"[^\W\d_]{6,}")


def marked_names(document: Labelled, before: str, after: str) -> Labelled:
    edges = (((start, before), (end, after)) for start, end, _ in document.label)
    return document.edited([(at, at, mark) for pair in edges for at, mark in pair])


def broken_words(document: Labelled, mark: str, only_names: bool) -> Labelled:
    """With a mark in the middle of each word of six letters or more."""
    parts = document.label if only_names else [(0, len(document.text), "")]
    words = (word for a, b, _ in parts for word in _LONG_WORD.finditer(document.text, a, b))
    middles = ((word.start() + word.end()) // 2 for word in words)
    return document.edited([(middle, middle, mark) for middle in middles])


DISGUISES: dict[str, Callable[[Labelled], Labelled]] = {
    "bold": partial(marked_names, before="**", after="**"),
    "underscores": partial(marked_names, before="_", after="_"),
    "HTML links": partial(marked_names, before='<a href="/page/1">', after="</a>"),
    "Markdown links": partial(marked_names, before="[", after="](https://example.org/page)"),
    "soft hyphens": partial(broken_words, mark="\u00ad", only_names=False),
    "hyphenated line ends": partial(broken_words, mark="-\n", only_names=True),
    "Title Case": partial(Labelled.titled, small_words=True),
    "Title Case, acronyms too": lambda text: text.recased(str.lower).titled(small_words=True),
    "lower case": partial(Labelled.recased, case=str.lower),
    "upper case": partial(Labelled.recased, case=str.upper),
}
