"""Gives labelled prose the structure of other documents, a function a kind."""

import re
from collections.abc import Callable
from itertools import islice

from english.grammar import Filler
from english.headlines import headline_of, styled
from english.labelled import Labelled, join
from english.pools import NO_CLUB

Rewrite = Callable[[Labelled, Filler], Labelled]

_AT_A_NAME = re.compile(r" (?:at|of|from|with) $")


def article(document: Labelled, fill: Filler) -> Labelled:
    """Under a headline, and often a byline and a dateline."""
    cut = (headline_of(sentence, fill.random) for sentence in islice(document.sentences(), 6))
    headline = styled(next(filter(None, cut), None) or fill("headline"), fill.random)
    if fill.random.random() < 0.5:
        document = join(document.sentences(), fill.random.choice(["\n", "\n", "\n\n"]))
    return join([headline, fill("below_headline"), document, fill("below_article")])


def markdown(document: Labelled, fill: Filler) -> Labelled:
    """As sections of paragraphs, bullets and quotes."""
    random, sentences, blocks = fill.random, list(document.sentences()), []
    while sentences:
        size = random.randint(1, 5)
        block, sentences = sentences[:size], sentences[size:]
        if random.random() < 0.5:
            names = [block[0].cut(a, b) for a, b, _ in block[0].names("PER", "ORG", "LOC")]
            title = random.choice([*names[:1], fill("heading"), fill("heading")])
            blocks.append(join([fill("heading_mark"), title]))
        mark = random.choice(["", "", "> ", "> > ", "- ", "* ", "• ", "+ ", "- [ ] "])
        blocks.append(join((join([mark, line]) for line in block), "\n" if mark else " "))
    return join(blocks, random.choice(["\n", "\n\n"]))


def letter(document: Labelled, fill: Filler) -> Labelled:
    return join([fill("letter_top"), document, fill("letter_end")])


def transcript(document: Labelled, fill: Filler) -> Labelled:
    """With a speaker before most sentences."""
    turns = [
        join([fill("turn_start"), sentence]) if fill.random.random() < 0.8 else sentence
        for sentence in document.sentences()
    ]
    return join(turns, fill("turn_gap").text)


def handles(document: Labelled, fill: Filler) -> Labelled:
    """With a handle after people's names, and "@" for the word before a firm's."""
    edits = [
        (end, end, fill("handle_beside").text)
        for _, end, name in document.names("PER")
        if " " in name and document.text[end : end + 1] in " ," and fill.random.random() < 0.6
    ]
    for start, _, _ in document.names("ORG"):
        if word := _AT_A_NAME.search(document.text, max(start - 6, 0), start):
            edits.append((*word.span(), " @ "))
    free = (e for e in edits if not any(map(document.splits_a_span, range(e[0], e[1] + 1))))
    return document.edited(sorted(free))


def formal_names(document: Labelled, fill: Filler) -> Labelled:
    """With initials for forenames, or surnames in capitals."""
    initials, edits = fill.random.random() < 0.6, []
    for start, end, name in document.names("PER"):
        if name.count(" ") == 1:
            first, last = name.split(" ")
            new = f"{first[0]}. {last}" if initials else f"{first} {last.upper()}"
            edits.append((start, end, new))
    return document.edited(edits)


def towns_for_teams(document: Labelled, fill: Filler) -> Labelled:
    """With a town's name for each club's; it stays an ORG."""
    clubs = {end for _, end, label in document.fine if label == "SportsGRP"}
    towns: dict[str, str] = {}
    return document.edited(
        [
            (start, end, towns.setdefault(name, fill("town_team").text))
            for start, end, name in document.names("ORG")
            if end in clubs
            and not NO_CLUB.search(name)
            and document.text[max(start - 4, 0) : start].lower() != "the "
            and start > 0  # where an article's subject is defined
        ]
    )


# The share of a genre's documents that each rewrite takes, by the start of the genre's name.
_SHARES: dict[tuple[str, ...], dict[Rewrite, float]] = {
    ("news", "wikinews", "onestop"): {
        article: 0.45,
        markdown: 0.03,
        handles: 0.02,
        formal_names: 0.02,
    },
    ("wikipedia",): {
        towns_for_teams: 0.25,
        markdown: 0.03,
        article: 0.01,
        formal_names: 0.015,
        handles: 0.005,
    },
    ("dialogue", "chat"): {transcript: 0.3},
    ("stackexchange", "masc"): {letter: 0.25, markdown: 0.1, transcript: 0.05},
    ("gov", "speech", "oanc", "finance"): {
        letter: 0.04,
        markdown: 0.04,
        transcript: 0.02,
        article: 0.02,
        handles: 0.02,
    },
}
REWRITES = list(dict.fromkeys(rewrite for shares in _SHARES.values() for rewrite in shares))


def rewrite_for(genre: str, draw: float) -> Rewrite | None:
    """The rewrite, if any, that a draw between 0 and 1 gives a document of this genre."""
    shares = next((shares for start, shares in _SHARES.items() if genre.startswith(start)), {})
    for rewrite, share in shares.items():
        draw -= share
        if draw < 0:
            return rewrite
    return None
