"""Headlines, lists and tables for the bundled model, whose other text is nearly all prose.

Templates are filled with names that the teacher found, so the labels follow from the slots.
As in CoNLL-2003, a town that stands for its team is an ORG, and a country is a LOC.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random

from gru_tagger import Document, Entity

_COUNTRIES = """Albania Algeria Angola Argentina Armenia Australia Austria Bangladesh Belarus
Belgium
Bolivia Brazil Britain Bulgaria Cameroon Canada Chile China Colombia Costa_Rica Croatia Cuba Cyprus
Czech_Republic Denmark Ecuador Egypt England Estonia Ethiopia Fiji Finland France Germany Ghana
Greece Hong_Kong Hungary Iceland India Indonesia Iran Iraq Ireland Israel Italy Ivory_Coast Jamaica
Japan Kazakhstan Kenya Kuwait Latvia Lithuania Malaysia Malta Mexico Morocco Netherlands New_Zealand
Nigeria Northern_Ireland Norway Pakistan Paraguay Peru Philippines Poland Portugal Qatar Romania
Russia Saudi_Arabia Scotland Senegal Serbia Singapore Slovakia Slovenia South_Africa South_Korea
Spain Sri_Lanka Sweden Switzerland Syria Taiwan Thailand Tunisia Turkey U.S. UAE UK USA Uganda
Ukraine United_States Uruguay Uzbekistan Venezuela Vietnam Wales West_Indies Zambia Zimbabwe"""

_WORDS = {
    "sport": "soccer|football|tennis|cricket|rugby|golf|athletics|cycling|baseball|basketball|"
    "ice hockey|skiing|swimming|rowing|boxing|volleyball|handball|motor racing|badminton",
    "day": "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday",
    "month": "January|February|March|April|May|June|July|August|September|October|Nov|Dec",
    "stage": "Final|Semifinals|Quarterfinals|First round|Group A|Group B|Men's singles|Women|"
    "Overall|Division One|Division Two|Second leg|Results|Fixtures|Standings|Table|Scorers",
    "job": "Director|Senior Analyst|Sales Manager|Editor|Professor|Engineer|Chief Executive|"
    "Treasurer|Chair|Vice President|Counsel|Head of Research|Coach|Correspondent",
    "item": "Revenue|Net profit|Total|Exports|Imports|Sales|Costs|Volume|Dividend|Wheat|Crude oil|"
    "Gold|Tax|Shipping|Subtotal|Price|Average|Attendance|Halftime|Amount|Status|Coupon|Maturity",
    "beat": "beat|defeated|lost to|drew with|def.|vs.|v",
}

_OPENINGS = [
    "{CITY} {date}",
    "{CITY}, {country} {date}",
    "{city}, {month} {n}",
    "By {person}\n{CITY} {date}",
    "{person}\n{city} {date}",
    "",
]
_TEAM_ROWS = [
    ["{side} {d} {side} {d}"],
    ["{side} {d} {side} {d}", "{side} {d} {side} {d} (halftime {d}-{d})"],
    ["{side} {d}-{d} {side}"],
    ["{side} {d} ({surname} {n}, {surname} {n}) {side} {d} ({person} {n})", "{item}: {big}"],
    ["{side} {n} {d} {d} {d} {n} {n} {n}"],
    ["{team} ({country}) {d} {team} ({country}) {d}"],
    ["{rank}. {side} {n} {d} {d} {n}"],
    ["{SIDE} {n} {n} .{n}{d} {d}", "{SIDE} {n} {n} .{n}{d} {d} 1/2"],
    ["{SIDE} {n} {n} {d} {n} {n} {n}"],
    ["{SIDE} {d} {side} {d}", "{side} {n} {SIDE} {n}"],
    ["{SIDE} AT {CITY}"],
    ["{month} {n} v {side} (at {city})", "{side} of {country} {beat} {side} of {country} {n}-{n}"],
    ["{side} {beat} {side}", "{side} {beat} {side} {d}-{d}"],
    ["{side}: {n}-{person}, {n}-{person}, {n}-{person} ({n}-{person}, {n}th), {n}-{person}"],
    ["{side} - {person}, {person}, {surname}, {person} (captain), {person}, {surname}."],
    ["At {city}: {side} {n} ({person} {n}, {initialled} {d}-{n}), {side} {n}."],
]
_OTHER_ROWS = [
    ["{rank}. {person} ({country}) {decimal}"],
    ["{rank}. {person} ({country}) {team} {d}:{n}.{n}", "{person} ({country}), {org}, {decimal}"],
    ["{rank}. {country} {big}", "{rank}. {country} ({person}, {person}) {decimal}"],
    ["{person} ({country}) {beat} {person} ({country}) {d}-{d} {d}-{d}"],
    ["{d}-{person} ({country}) {beat} {person} / {person} ({country}) {d}-{d} {d}-{d} ({d}-{d})"],
    ["{n} {person} ({country}) {n} {n}, {person} {n} {n}", "{n} {person}, {person} ({country})"],
    [
        "{person} c {surname} b {surname} {n}",
        "{initialled} lbw b {surname} {d}",
        "{person} not out {n}",
    ],
    ["{surname} {n}-{d}-{n}-{d}, {person} {n}-{d}-{n}-{d}, {surname} {d}-{d}-{n}-{d}"],
    ["{n} - {person} ({team}), {person} ({team})"],
    ["{org} {decimal} +{decimal}", "{org} {decimal} -{decimal} {big}"],
    ["{item} {decimal} vs {decimal}", "{ITEM}: {big} {ITEM}: {decimal}", "{item} {big} {big}"],
    ["{country} {decimal} {decimal} {big}", "{item} {big}"],
    ["{city} {decimal} {big}", "{city}, {country} {n}"],
    ["| {person} | {org} | {city} |"],
    ["{person}\t{job}\t{org}\t{country}"],
    ["{person},{org},{city},{big}"],
    ["- {person}, {job}, {org}", "- {person} ({org})"],
    ["* {city}, {country}", "* {country}"],
    ["{COUNTRY} - {item} rose {decimal}, as did {org}, {org} and {org}."],
    ["• {org}", "• {org}, {city}"],
    ["{month} {n}: {city}", "{day} {n} {month} {city} to {city}"],
    ["Name: {person}\nCompany: {org}\nCity: {city}\n{item}: {big}"],
    ["From: {person}\nTo: {person}; {person}\nDate: {day}, {month} {n}"],
    ["Regards,\n{person}\n{job}\n{org}\n{city}, {country}", "-- {city} office +{n} {n} {big}"],
]
_SLOT = re.compile(r"\{(\w+)\}")
_SPORTING = re.compile(r"\b(football|soccer|basketball|hockey|baseball|rugby|cricket)\b")
_CLUB_BEFORE = re.compile(r"\b(for|joined|against|to|with|club|side) (the )?$")
_TOWN_BEFORE = re.compile(r"\b(born in|died in|town of|city of|based in|held in|near) $")
_DROPPED_IN_HEADLINES = re.compile(r"\b(?:[Tt]he|an?|is|was|were|has|have|been) |[.]$")

Filler = Callable[[], str]


def tables(labelled: Sequence[Document], count: int, random: Random) -> Iterator[Document]:
    """Documents of a heading and a few runs of similar rows."""
    slots = _slots(labelled, random)
    for _ in range(count):
        national = random.random() < 0.2
        slots["side"] = slots["country" if national else "team"]
        sporting = random.random() < 0.55
        heading = "{SPORT} - {STAGE}." if sporting else "{item}, {month}"
        lines = [heading, random.choice(_OPENINGS)]
        if sporting:
            lines.append(random.choice(["{stage} of {sport} matches played on {day}:", "{stage}"]))
        for _ in range(random.randint(1, 3)):
            rows = random.choice(_TEAM_ROWS if sporting else _OTHER_ROWS)
            lines += random.choices(rows, k=random.randint(1, 9))
            lines.append(
                random.choice(["{stage}", "{STAGE}", "W L T PTS", "{DAY}, {MONTH} {n}", ""])
            )
        yield _fill("\n".join(line for line in lines if line), slots)


def with_headline(document: Document, random: Random) -> Document:
    """The document under a headline cut from one of its sentences, and often a dateline."""
    text = document.text
    clauses = re.finditer(r"(?:^|(?<=\. )|(?<=\n))[A-Z][^.,;\n()]{20,90}(?=[.,])", text)
    inside = [
        (match, [e for e in document.entities if e.start < match.end() and e.end > match.start()])
        for match in clauses
    ]
    whole = [
        (match, found)
        for match, found in inside
        if found and found[0].start >= match.start() and found[-1].end <= match.end()
    ]
    if not whole:
        return document
    match, found = random.choice(whole)
    styles: list[Callable[[str], str]] = [str.upper, str.upper, str.title, str]
    style = random.choice(styles)
    pieces, position = [], match.start()
    for entity in [*found, None]:
        between = text[position : entity.start if entity else match.end()]
        pieces.append((style(_DROPPED_IN_HEADLINES.sub("", between)), ""))
        if entity:
            pieces.append(
                (entity.text.upper() if style is str.upper else entity.text, entity.label)
            )
            position = entity.end
    pieces.append((random.choice(["\n", ".\n"]), ""))
    places = [entity.text for entity in document.entities if entity.label == "LOC"]
    if places and random.random() < 0.5:
        date = random.choice([f" {_date(random)}\n", " - ", ", May 4 — "])
        pieces += [(random.choice(places).upper(), "LOC"), (date, "")]
    position = 0
    for entity in document.entities:
        pieces += [(text[position : entity.start], ""), (entity.text, entity.label)]
        position = entity.end
    return _document([*pieces, (text[position:], "")])


def _slots(labelled: Sequence[Document], random: Random) -> dict[str, tuple[Filler, str]]:
    countries = [name.replace("_", " ") for name in _COUNTRIES.split()]
    found: dict[str, Counter[str]] = {k: Counter() for k in ("person", "org", "city", "club")}
    for document in labelled:
        sporting = _SPORTING.search(document.text[:300])
        for start, _, label, name, _ in document.entities:
            before = document.text[max(start - 16, 0) : start]
            if name in countries or not name[0].isupper() or not 3 < len(name) < 32:
                continue
            if label == "PER" and name.count(" ") in (1, 2):
                found["person"][name] += 1
            elif label == "LOC" and _TOWN_BEFORE.search(before):
                found["city"][name] += 1
            elif label == "ORG":
                is_club = sporting and _CLUB_BEFORE.search(before)
                found["club" if is_club else "org"][name] += 1
    # Common names come up more often, though less so than in text.
    pools = {
        kind: [name for name, n in counts.items() for _ in range(round(n**0.7))]
        for kind, counts in found.items()
    }

    def pick(names: Sequence[str]) -> Filler:
        return lambda: random.choice(names)

    person = pick(pools["person"])
    slots: dict[str, tuple[Filler, str]] = {
        "person": (person, "PER"),
        "surname": (lambda: person().split()[-1], "PER"),
        "initialled": (lambda: f"{person()[0]}. {person().split()[-1]}", "PER"),
        "org": (pick(pools["org"]), "ORG"),
        "team": (lambda: random.choice(pools[random.choice(["club", "city"])]), "ORG"),
        "city": (pick(pools["city"]), "LOC"),
        "country": (pick(countries), "LOC"),
        "date": (lambda: _date(random), ""),
        "d": (lambda: str(random.randint(0, 7)), ""),
        "rank": (lambda: str(random.randint(1, 20)), ""),
        "n": (lambda: str(random.randint(1, 99)), ""),
        "big": (lambda: f"{random.randint(100, 99_999):,}", ""),
        "decimal": (lambda: f"{random.uniform(0, 120):.2f}", ""),
    }
    return slots | {name: (pick(words.split("|")), "") for name, words in _WORDS.items()}


def _date(random: Random) -> str:
    return f"{random.randint(1980, 2026)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"


def _fill(template: str, slots: dict[str, tuple[Filler, str]]) -> Document:
    """A slot named in capitals is filled in capitals."""
    pieces = []
    for index, part in enumerate(_SLOT.split(template)):
        if index % 2:
            fill, label = slots[part.lower()]
            pieces.append((fill().upper() if part.isupper() else fill(), label))
        else:
            pieces.append((part, ""))
    return _document(pieces)


def _document(pieces: list[tuple[str, str]]) -> Document:
    entities, start = [], 0
    for text, label in pieces:
        if label:
            entities.append(Entity(start, start + len(text), label, text))
        start += len(text)
    return Document("".join(text for text, _ in pieces), tuple(entities))
