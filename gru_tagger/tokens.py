"""The token pattern, in the syntax that RE2 and the `regex` library read alike.

Tokens are fine-grained on purpose. Nearly all punctuation stands alone and spaces are not a
feature, so "Paris-based" and "Oslo's" give the same tokens whether or not a corpus split them.
"""

import regex

_BLANK = r"\p{Z}\p{Cc}\p{Cf}"
# Scripts written without spaces, or with particles joined to names, get a token a character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[^{_BLANK}\p{{P}}\p{{S}}{_UNSPACED}]"
_VISIBLE = rf"[^{_BLANK}]"
_JOINER = "[\u00ad\u200c\u200d]"  # soft hyphen, zero-width non-joiner and joiner
_MODIFIER = "[\\p{M}\U0001f3fb-\U0001f3ff]"  # combining marks and skin tones

GAP_PATTERN = f"[{_BLANK}]*"  # what lies between tokens
LINE_BREAK_PATTERN = "[\n\r\v\f\x85\u2028\u2029]"
TOKEN_PATTERN = "|".join(
    [
        r"https?://[!#-;=?-~]*[0-9A-Za-z/]",
        r"[A-Z](?:\.[A-Z])+\.",
        rf"[0-9]+(?:[.,:][0-9]+)+{_LETTER}*",
        rf"{_LETTER}+(?:{_JOINER}+{_LETTER}+)*",
        r"\.\.\.+|--+",
        f"{_VISIBLE}{_MODIFIER}*(?:\u200d\\p{{So}}{_MODIFIER}*)*",
    ]
)

_TOKEN = regex.compile(TOKEN_PATTERN)
_UNSPACED_CHARACTER = regex.compile(f"[{_UNSPACED}]")


def token_offsets(text: str) -> list[tuple[int, int]]:
    """The start and end of each token in code points, without TensorFlow."""
    return [match.span() for match in _TOKEN.finditer(text)]


def is_token(text: str) -> bool:
    """Whether the text is exactly one token."""
    match = _TOKEN.match(text)
    return match is not None and match.end() == len(text)


def has_unspaced_script(text: str) -> bool:
    """Whether the text holds a script whose every character is a token, such as Chinese."""
    return _UNSPACED_CHARACTER.search(text) is not None
