"""Headlines cut from labelled sentences."""

import re
from random import Random

from english.labelled import Labelled

_TOPIC = re.compile(r"[^:.]{3,70}: (?=[A-Z])")
_CLAUSE_END = re.compile(
    r"[,;] |\.$| \(| (?=(?:after|which|who|while|following|amid|due|because|when|where|during) )"
)
_NO_START = re.compile(
    r"(He|She|It|They|We|I|This|These|That|There|But|And|However|In|On|At|As|If|For|By|With|His|"
    r"Her|Their|After|Meanwhile|According|Also|Since|Although|While|When|During|Earlier|Last)\b"
)
_UNFINISHED = re.compile(r"[\"“”()\[\]]|\b(?:of|in|to|that|and|the|an?|by|for|with|on|is|said)$")
_HEADLINE_GRAMMAR = [
    (re.compile(pattern), new)
    for pattern, new in {
        r"\b(?:will|(?:is|are) (?:set|expected|going) to)\b": "to",
        r"\b(?:said|has said|announces|states|announced)(?: that)?\b": "says",
        r"\b(?:[Tt]he|[Aa]n?|is|are|was|were|has|have|been|Mr\.|At least) ": "",
    }.items()
]


def headline_of(sentence: Labelled, random: Random) -> Labelled | None:
    """The first clause of a sentence, as a headline would put it, if it makes one."""
    topic = _TOPIC.match(sentence.text)
    start = topic.end() if topic else 0
    ends = (match.start() for match in _CLAUSE_END.finditer(sentence.text, start))
    end = next((end for end in ends if not sentence.splits_a_span(end)), start)
    clause = sentence.cut(start, end)
    if not clause.text[:1].isupper() or _NO_START.match(clause.text):
        return None
    for pattern, new in _HEADLINE_GRAMMAR:
        clause = clause.substituted(pattern, new)
    if random.random() < 0.7:
        people = clause.names("PER")
        clause = clause.edited([(a, b, n.split()[-1]) for a, b, n in people if n.count(" ") == 1])
    plain_words = len(re.findall(r" [a-z]{3,}", clause.text))
    if clause.text.count(" ") > 13 or plain_words < 2 or _UNFINISHED.search(clause.text):
        return None
    return clause.capitalised()


def styled(headline: Labelled, random: Random) -> Labelled:
    """In Title Case of either sort, in capitals, or as it is."""
    draw = random.random()
    if draw < 0.55:
        return headline.titled(small_words=draw < 0.15)
    return headline.recased(str.upper) if draw < 0.72 else headline
