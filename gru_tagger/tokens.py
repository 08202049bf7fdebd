"""What turns text into numbers: the token pattern, the words' features, and their versions.

Tokens are fine-grained on purpose. Nearly all punctuation stands alone and spaces are not a
feature, so "Paris-based" and "Oslo's" give the same tokens whether or not a corpus split them.
Patterns are in the syntax that RE2 and the `regex` library read alike.
"""

from dataclasses import dataclass
from enum import IntEnum

import regex

from gru_tagger.errors import InputError

# Listed by range as well, since one engine's Unicode tables may be older than another's.
_PICTURE = (
    "\\p{So}\u2400-\u243f\u2b96\u31c0-\u31ef\ufbc3-\ufbd2\ufd90\ufd91\ufdc8-\ufdce"
    "\U00010ec9-\U00010ed8\U0001cc00-\U0001ceff\U0001d1eb-\U0001d27f\U0001f110-\U0001fbef\U0001fbfa"
)
_SYMBOL = (
    f"\\p{{P}}\\p{{S}}{_PICTURE}\u1b4e\u1b4f\u1b7f\u20a0-\u20cf\u2e30-\u2e7f\U00010d6e\U00010d8e"
    "\U00010d8f\U000113d4-\U000113d8\U00011be1\U00016d6d-\U00016d6f\U0001db00-\U0001db1c\U0001e5ff"
)
# Scripts written without spaces, or with particles joined to names, get a token a character.
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    "\U000116d0-\U000116ff\U00016ff0-\U00016fff\U0001b000-\U0001b16f\U00020000-\U0003ffff"
)
_BLANK = r"\p{Z}\p{Cc}\p{Cf}"
_LETTER = f"[^{_BLANK}{_SYMBOL}{_UNSPACED}]"
_JOINERS = "[\u00ad\u200c\u200d]+"  # soft hyphen, zero-width non-joiner and joiner
_MODIFIER = "[\\p{M}\U0001f3fb-\U0001f3ff]"  # combining marks and skin tones

# HTML's character references: those of accented letters belong to a word, and others stand alone.
_LETTER_REFERENCE = (
    "&(?:[A-Za-z](?:acute|grave|uml|circ|tilde|cedil|ring|slash|caron)|(?:sz|ae|oe|AE|OE)lig|shy"
    "|#0?(?:173|19[2-9]|[2-9][0-9][0-9])|#[xX]0*(?:[Aa][Dd]|(?:[C-Fc-f]|[1-3][0-9A-Fa-f])[0-9A-Fa-f]));"
)
_SIGN_REFERENCE = (
    "&(?:amp|quot|apos|[lg]t|[nm]dash|[lr][sd]quo|[lr]aquo|hellip|euro|pound|yen|cent|copy|reg"
    "|trade|deg|sect|middot|bull|times|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
)
LINE_END_HYPHEN = "[-\u00ad]\r?\n"

GAP_PATTERN = f"[{_BLANK}]*"  # what lies between tokens
LINE_BREAK_PATTERN = "[\n\r\v\f\x85\u2028\u2029]"


def _token_pattern(*words: str) -> str:
    return "|".join(
        [
            r"https?://[!#-;=?-~]*[0-9A-Za-z/]",
            r"[A-Z](?:\.[A-Z])+\.",
            rf"[0-9]+(?:[.,:][0-9]+)+{_LETTER}*",
            *words,
            r"\.\.\.+|--+",
            f"[^{_BLANK}]{_MODIFIER}*(?:\u200d[{_PICTURE}]{_MODIFIER}*)*",
        ]
    )


_SPELLED = f"(?:{_LETTER}|{_LETTER_REFERENCE})"
# Version 2 keeps character references whole, and a word that is broken at a line's end.
_TOKEN_PATTERNS = {
    1: _token_pattern(f"{_LETTER}+(?:{_JOINERS}{_LETTER}+)*"),
    2: _token_pattern(
        f"{_SPELLED}(?:{_SPELLED}|{_JOINERS}{_LETTER}|{LINE_END_HYPHEN}\\p{{Ll}})*", _SIGN_REFERENCE
    ),
}

HIDDEN = "\x01"  # stands in for each character of markup, so that offsets stay true


class Gap(IntEnum):
    """The widest thing between a token and the one before it."""

    NONE = 0
    SPACE = 1
    TAB = 2
    LINE = 3
    BLANK_LINE = 4


# A gap is of the last kind whose pattern matches all of it.
GAP_PATTERNS = {
    Gap.SPACE: f"(?s).*[^{HIDDEN}].*",
    Gap.TAB: "(?s).*\t.*",
    Gap.LINE: f"(?s).*{LINE_BREAK_PATTERN}.*",
    Gap.BLANK_LINE: "(?s).*(?:\n.*\n|\u2029).*",
}

# A zero byte, the word, and zeros after it. A longer word keeps its first and last EDGE_BYTES.
EDGE_BYTES = 7
SPELLING_BYTES = 2 * EDGE_BYTES + 2

# Spaces are no feature, but "Oslo - Bergen" is not "Oslo-Bergen": such a hyphen reads as a dash.
HYPHEN, DASH = "-", "\u2013"

# A token's shape has bit i set if pattern i matches all of it. The bits after those tell its gap.
SHAPE_PATTERNS = (r"\p{Lu}.*", r".+\p{Lu}.*", r".*\p{Ll}.*", r".*\p{N}.*", r"[\p{P}\p{S}].*")
LINE_START, AFTER_TAB, AFTER_BLANK_LINE = (1 << len(SHAPE_PATTERNS) + n for n in range(3))


@dataclass(frozen=True)
class TextRules:
    """How a model reads text. Each model records its own, so a change here needs a new value.

    Attributes:
        pattern_version: Which token pattern it learned on.
        shape_bits: How many bits of a token's shape it knows.
        normalise: Hide markup, and read each word in its plain form.
    """

    pattern_version: int = 2
    shape_bits: int = AFTER_BLANK_LINE.bit_length()
    normalise: bool = True

    def __post_init__(self) -> None:
        if self.pattern_version not in _TOKEN_PATTERNS or self.shape_bits > TextRules.shape_bits:
            raise InputError(f"this release cannot read text by {self}. Upgrade gru-tagger.")

    @property
    def token_pattern(self) -> str:
        return _TOKEN_PATTERNS[self.pattern_version]

    @property
    def gap_bits(self) -> list[int]:
        """What each kind of `Gap` adds to the shape of the token after it."""
        bits = [0, 0, AFTER_TAB, LINE_START, LINE_START | AFTER_BLANK_LINE]
        return [value % 2**self.shape_bits for value in bits]


_PLAIN_TOKEN = regex.compile(_TOKEN_PATTERNS[1])
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")


def token_offsets(text: str) -> list[tuple[int, int]]:
    """The start and end of each token in code points, with markup read as any other text."""
    return [match.span() for match in _PLAIN_TOKEN.finditer(text)]


def lower_words(text: str) -> tuple[str, ...]:
    """The same tokens as strings, to compare without regard to case."""
    return tuple(map(str.casefold, _PLAIN_TOKEN.findall(text)))


def is_token(text: str) -> bool:
    """Whether the text is exactly one token."""
    match = _PLAIN_TOKEN.match(text)
    return match is not None and match.end() == len(text)


def has_unspaced_script(text: str) -> bool:
    """Whether the text holds a script whose every character is a token, such as Chinese."""
    return _UNSPACED_CHARACTER.search(text) is not None
