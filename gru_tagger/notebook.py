"""Entities in colour, for a notebook."""

import zlib
from collections.abc import Iterable
from html import escape

_TEXT_STYLE = "white-space: pre-wrap; line-height: 2; margin-bottom: 1em"
_MARK_STYLE = "color: inherit; padding: 0.15em 0.3em; border-radius: 0.3em"


def marked_html(text: str, entities: Iterable[tuple]) -> str:
    """The text with each entity marked. Its label chooses the hue, on a light or a dark page."""
    pieces, position = [], 0
    for start, end, label, *_ in entities:
        hue = zlib.crc32(label.encode(errors="replace")) % 360
        pieces += [
            _as_text(text[position:start]),
            f'<mark style="background: hsla({hue}, 80%, 55%, 0.35); {_MARK_STYLE}">',
            f"{_as_text(text[start:end])} <small><b>{_as_text(label)}</b></small></mark>",
        ]
        position = end
    pieces.append(_as_text(text[position:]))
    # The classes keep a notebook from typesetting what stands between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="{_TEXT_STYLE}">{"".join(pieces)}</div>'
    )


def _as_text(text: str) -> str:
    return escape(text.encode(errors="replace").decode())
