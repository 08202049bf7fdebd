"""What templates are filled with: names, phrases and sentences from the text, and listed names."""

import csv
import lzma
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from english.grammar import Pools, plain_alternatives
from english.labelled import Labelled

NEWS = ("news_current_events", "news_voa_gmb", "wikinews", "onestop_news")
_CONVERSATION = ("dialogue_sgd", "masc", "stackexchange", "chat_ubuntu_irc", "speech_whitehouse")
_FORMAL = ("gov_congress_press", "oanc_government", "finance_reports", "speech_un", *NEWS)

_NAME = re.compile(r"(?!The |THE )[^\W\d_a-z][\w.&'’-]*(?: [\w.&'’-]+){0,4}(?<!['’]s)(?<![-'’])")
_PERSON = re.compile(r"[^\W\da-z][^\W\dA-Z]+ (?:[A-Z]\. |[a-z]{2,3} |\w+ )?[^\W\da-z][\w'’-]+")
_POOL_OF_LABELS = {
    ("PER", "PERSON"): "people",
    ("ORG", "ORG"): "bodies",
    ("LOC", "GPE"): "territories",
    ("LOC", "LOC"): "landforms",
    ("LOC", "FAC"): "facilities",
    ("MISC", "NORP"): "peoples",
    ("MISC", "EVENT"): "events",
    ("MISC", "PRODUCT"): "products",
    ("MISC", "WORK_OF_ART"): "works",
}
_POOL_OF_FINE = {"SportsGRP": "clubs"} | dict.fromkeys(
    ["PublicCorp", "PrivateCorp", "CarManufacturer", "AerospaceManufacturer"], "firms"
)
NO_CLUB = re.compile(r"League|Liga|Serie|Associ|Feder|Confer|Divis|Commit|Cup|eam\b|^[A-Z]+$")
_CONTEST = re.compile(r"\b(Cup|Open|Championships?|Games|Prix|Trophy|Classic|Masters|Tour)\b")
_NATIONALITY = re.compile(r"(?:[A-Z]\w+ )?[A-Z]\w+(?:an|ish|ese|[^s]i|ch|ek|iss)")
_LEGAL_FORM = re.compile(r"(,? (Inc|Corp|Corporation|Ltd|Limited|plc|Co|Holdings?|Group)\.?)+$")
_FUND = re.compile(r"ETF|Fund|Acquisition|Trust|[-(%/] |\d|Shares|Notes|Stock|\(")

_FUNCTION_WORDS = """the and but for with from that this these those which who whom whose was were
are has have had been being not its his her their our your they she than then also very more most
such into onto over under after before about between during against when while where will would can
could may might should must said says all any some each both one two three four five six seven eight
nine ten first second third last next same other only own just there here what how why does did you
them him out off now still since until because through without within among per via day days week
weeks month months year years hour hours today half dozens hundreds thousands millions annual night
morning evening daily weekly"""
_WORD = rf"(?!(?:{'|'.join(_FUNCTION_WORDS.split())})\b)[a-z]{{3,}}"
_PHRASE_END = r"(?<!ed)(?<!ly)(?= (?:of|in|for|on|is|are|was)\b|[.,] )"
_PHRASES = {
    "noun": re.compile(rf" (?:the|its|their) ({_WORD})(?= of )"),
    "phrase": re.compile(rf" (?:the|an?|its|their|of) ((?:{_WORD} ){{1,2}}{_WORD}){_PHRASE_END}"),
    "verb": re.compile(rf" (?:to|will) ({_WORD})(?<!ing)(?= (?:the|an?|its) )"),
}
_PRESENT_VERB = re.compile(rf" ({_WORD}(?<![su])s) (?:an?|the|its|his|her) ")
_SENTENCE = re.compile(r"[A-Z][^\n\"“”]{3,220}[a-z][.?!]")


class Miner:
    """Gathers names, phrases and sentences from labelled documents."""

    def __init__(self, barred: re.Pattern[str]) -> None:
        self._barred = barred
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._words: set[str] = set()
        self._mentions: Counter[str] = Counter()
        self._sentences: defaultdict[tuple[str, bool], list[Labelled]] = defaultdict(list)

    def add(self, genre: str, document: Labelled, held_out: bool) -> None:
        if not genre.startswith(("legal", "chat", "fiction", "oanc_science")) and not held_out:
            self._add_names(document)
        if genre in _FORMAL and not held_out:
            self._add_phrases(genre, document)
        pool = "remark" if genre in _CONVERSATION else "statement" if genre in _FORMAL else None
        if pool and (held_out or len(document.text) % 4 == 0):
            self._sentences[pool, held_out] += (
                sentence
                for sentence in document.sentences()
                if _SENTENCE.fullmatch(sentence.text)
                and (pool == "statement" or len(sentence.text) < 110)
                and not has_barred_name(sentence, self._barred)
            )

    def _add_names(self, document: Labelled) -> None:
        detailed = {end: label for _, end, label in document.detailed}
        fine = {end: label for _, end, label in document.fine}
        for start, end, label in document.label:
            name = document.text[start:end]
            self._mentions[name] += 1
            if pool := _POOL_OF_LABELS.get((label, detailed.get(end, ""))):
                self._counts[pool][name] += 1
                if pool == "bodies" and fine.get(end) in _POOL_OF_FINE:
                    self._counts[_POOL_OF_FINE[fine[end]]][name] += 1

    def _add_phrases(self, genre: str, document: Labelled) -> None:
        self._words.update(re.findall(" ([a-z]+) ", document.text))
        for pool, pattern in _PHRASES.items():
            self._counts[pool].update(pattern.findall(document.text))
        if genre == "news_current_events":  # which is written in the present tense
            after = (_PRESENT_VERB.match(document.text, end) for _, end, _ in document.label)
            self._counts["verbs"].update(match[1] for match in after if match)

    def pools(self, lists: Path, held_out: bool) -> Pools:
        """A tenth of the names of open classes are only in the held-out pools."""
        cities = list(_rows(lists / "world-cities.csv.xz"))
        # Cut from its list, a firm's "Applied" or a town's "Union" is only a word.
        listed = {
            pool: [name for name in found if name.lower() not in self._words]
            for pool, found in _listed(lists, cities).items()
        }
        names = {
            pool: [n for n in found if (zlib.crc32(n.encode()) % 10 == 0) == held_out]
            for pool, found in (self._open_classes(cities) | listed).items()
        }
        return {
            **names,
            "nationalities": [n for n in self._names("peoples", 30) if _NATIONALITY.fullmatch(n)],
            "noun": _weighted(self._counts["noun"], 6),
            "phrase": _weighted(self._counts["phrase"], 2),
            "verb": _weighted(self._counts["verb"], 4),
            "verbs": _weighted(self._counts["verbs"], 2),
            "remark": self._sentences["remark", held_out],
            "statement": self._sentences["statement", held_out],
        }

    def _open_classes(self, cities: list[dict[str, str]]) -> dict[str, list[str]]:
        countries = {row["country"] for row in cities} | plain_alternatives("country")
        towns = {row["name"] for row in cities} - countries
        regions = {row["subcountry"] for row in cities} - countries - towns
        people = [name for name in self._names("people", 1) if _PERSON.fullmatch(name)]
        territories, events = self._names("territories", 2), self._names("events", 1)
        distinct = dict.fromkeys(people)
        surnames = Counter(name.split()[-1] for name in distinct)
        return {
            "people": people,
            "forenames": _weighted(Counter(name.split()[0] for name in distinct), 4),
            "surnames": _weighted(surnames, 1),
            "wordlike_surnames": [n for n in _weighted(surnames, 4) if n.lower() in self._words],
            "towns": [name for name in territories if name in towns],
            "regions": [n for n in territories if n in regions or n.endswith("shire")],
            "clubs": [name for name in self._names("clubs", 1) if not NO_CLUB.search(name)],
            "contests": [name for name in events if _CONTEST.search(name)],
            "events": events,
        } | {
            pool: self._names(pool, 2)
            for pool in ("bodies", "firms", "landforms", "facilities", "products", "works")
        }

    def _names(self, pool: str, fewest: int) -> list[str]:
        """Those that the teacher mostly labels this way."""
        sound = {
            name: count
            for name, count in self._counts[pool].items()
            if count > 0.6 * self._mentions[name] and 2 < len(name) < 40 and _NAME.fullmatch(name)
        }
        return _weighted(Counter(sound), fewest)


def has_barred_name(document: Labelled, barred: re.Pattern[str]) -> bool:
    return any(barred.search(document.text[start:end]) for start, end, _ in document.label)


def _weighted(counts: Counter[str], fewest: int) -> list[str]:
    """Common values come up more often, though less so than in text."""
    return [v for v, n in counts.items() if n >= fewest for _ in range(round((n / fewest) ** 0.5))]


def _listed(lists: Path, cities: list[dict[str, str]]) -> dict[str, list[str]]:
    def column(file: str, name: str) -> list[str]:
        values = (row[name] for row in _rows(lists / f"{file}.csv.xz"))
        return sorted({value for value in values if _NAME.fullmatch(value)})

    companies = {row["Company Name"] for row in _rows(lists / "nasdaq-listed-symbols.csv.xz")}
    firms = sorted(name for name in companies if 2 < len(name) < 45 and not _FUND.search(name))
    brands = [_LEGAL_FORM.sub("", name).strip(" ,&") for name in firms]
    of_country, countries = defaultdict(list), plain_alternatives("country")
    for row in cities:
        if _NAME.fullmatch(row["name"]) and row["name"] not in countries:
            of_country[row["country"]].append(_without_accents(row["name"]))
    return {
        "listed_forenames": column("common-forenames-by-country", "Romanized Name"),
        "listed_surnames": column("common-surnames-by-country", "Romanized Name"),
        "listed_firms": [name.strip() for name in firms],
        "listed_brands": brands,
        "listed_words": sorted(
            {name.split()[0] for name in brands if re.match(r"\w{5,}( |$)", name)}
        ),
        # Thinned, since five countries have nearly half of the list.
        "listed_towns": [
            n for names in of_country.values() for n in names[:: 1 + len(names) // 500]
        ],
    }


def _without_accents(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with lzma.open(path, "rt", encoding="utf-8-sig", newline="") as lines:
        yield from csv.DictReader(lines)
