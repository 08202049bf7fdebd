"""The markup that the network does not see, as patterns for the graph and for a device alike.

Every rewrite keeps a text's length in bytes and in code points, so offsets stay true.
"""

from html.entities import html5

from gru_tagger.tokens import HIDDEN, LINE_END_HYPHEN

_BLOCKS = "p|br|hr|div|li|ul|ol|dl|dt|dd|tr|table|h[1-6]|title|blockquote|pre|section|article"
_OTHERS = (
    "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|mark|code|cite|abbr|time|q|img|td|th|thead"
    "|tbody|tfoot|caption|center|html|head|body|meta|link|header|footer|nav|main|figure|figcaption"
)
# Each attribute has a value, or "<a b c>" in prose would be taken for a tag.
_ATTRIBUTES = r"""(?:\s+[-:\w]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>"""
_TARGET = r"""\]\((?:[^\s()]|\([^\s()]*\))+(?: "[^"\n()]*")?\)"""
_NOT_IN_A_PATH = r"(^|[^\w./=])"

# Only a text that holds one of these can hold markup.
TRIGGER_PATTERN = r"(?s).*(?:[<*_]|\]\(|&nbsp;|&#160;|-\r?\n).*"

# First, the bracket that opens a Markdown link.
LINK_REWRITE = (rf"\[([^\[\]]*{_TARGET})", rf"{HIDDEN}\1")
# Then tags and the targets of links are found, and each is rewritten until all of it is blank.
HIDDEN_PATTERN = rf"</?(?i:{_BLOCKS}|{_OTHERS}){_ATTRIBUTES}|{_TARGET}"
HIDDEN_REWRITES = (
    (rf"^<(/?(?i:{_BLOCKS})\b)", "\n\\1"),
    (r"^<(/(?i:td|th)\b)", "\t\\1"),
    ("[ -~]", HIDDEN),
    ("[\x80-\u07ff]", "\x80"),
    ("[\u0800-\uffff]", "\u200b"),
    ("[\U00010000-\U0010ffff]", "\U000e0001"),
)
# Last, in the whole text: emphasis, hard spaces, and hyphens that break no word at a line's end.
TEXT_REWRITES = (
    (r"\*\*([^\s*](?:[^*]*[^\s*])?)\*\*", rf"{HIDDEN * 2}\1{HIDDEN * 2}"),
    (rf"{_NOT_IN_A_PATH}__([^\s_](?:[^_]*[^\s_])?)__\b", rf"\1{HIDDEN * 2}\2{HIDDEN * 2}"),
    (r"\B\*([^\s*](?:[^*\n]*[^\s*])?)\*\B", rf"{HIDDEN}\1{HIDDEN}"),
    (rf"{_NOT_IN_A_PATH}_([^\s_](?:[^_\n]*[^\s_])?)_\b", rf"\1{HIDDEN}\2{HIDDEN}"),
    ("&nbsp;|&#160;", " " * 6),
    (r"([0-9]-\r?)\n", "\\1\v"),
    (r"(-\r?)\n((?:based|born|led|backed|owned|bound|held|run|made|controlled)\b)", "\\1\v\\2"),
)

# A word's plain form has its references decoded, these removed, and is then put in NFKC.
REFERENCE_PATTERN = "&#?[0-9A-Za-z]+;"
REMOVED_PATTERN = f"{LINE_END_HYPHEN}|\u00ad"


def references() -> dict[str, str]:
    """HTML's named references, and the numeric ones of European letters and common signs."""
    characters = {f"&{name}": value for name, value in html5.items() if name.endswith(";")}
    for point in (*range(0x21, 0x7F), *range(0xA1, 0x400), *range(0x2010, 0x2027), 0x20AC, 0x2122):
        for form in ("d", "03d", "x", "X", "04x", "04X"):
            characters[f"&#{'' if 'd' in form else 'x'}{point:{form}};"] = chr(point)
    return {name: value for name, value in characters.items() if not value.isspace()}
