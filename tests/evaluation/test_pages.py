from html.parser import HTMLParser
from io import StringIO
from itertools import islice, repeat

import pytest
from rich.console import Console

from gru_tagger import Document, Entity
from gru_tagger.evaluation.analysis import analyse
from gru_tagger.evaluation.console import print_report
from gru_tagger.evaluation.pages import entity_page, report_page

MARKUP = '"><script>[red]x[/b]:smile:{{7*7}}'
AWKWARD = f"{MARKUP}\x1b[2J\ud800"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source.encode().decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def whole(text, label, score=1.0):
    return (Entity(0, len(text), label, text, score),)


@pytest.fixture
def awkward_analysis():
    gold = [Document(AWKWARD, whole(AWKWARD, AWKWARD), path=AWKWARD, line=1)]
    return analyse(gold, [whole(AWKWARD, "X", 0.5)], baseline=[()], train=gold, known_labels=["X"])


def test_the_entity_page_shows_text_label_and_score(marked):
    text = Page("".join(entity_page([marked("Hi [Ada PER 0.876],\r\nbye")]))).text
    assert "Hi AdaPER 0.88,\nbye" in text
    assert "1 entity" in text


def test_the_entity_page_streams(marked):
    endless = repeat(marked("[Ada PER]"))
    assert "Ada" in "".join(islice(entity_page(endless), 200))


def test_users_text_stays_text_in_pages(awkward_analysis):
    entities = "".join(entity_page([Document(AWKWARD, whole(AWKWARD, AWKWARD), path=AWKWARD)]))
    for page in map(Page, [entities, report_page(awkward_analysis, {"Gold": AWKWARD})]):
        assert MARKUP in page.text
        assert "\x1b" not in page.text
        assert not page.tags & {"script", "link", "img"}
        assert not page.attributes & {"src", "href"}


def test_users_text_stays_text_on_a_terminal(awkward_analysis):
    output = StringIO()
    print_report(awkward_analysis, Console(file=output, width=200))
    assert f"{MARKUP}\\x1b[2J\\ud800" in output.getvalue()
    assert "\x1b" not in output.getvalue()


def test_the_report_is_bounded_in_size():
    gold = [Document(f"name{n}", whole(f"name{n}", f"L{n % 200}")) for n in range(3000)]
    predicted = [whole(d.text, f"L{n % 199}", 0.7) for n, d in enumerate(gold)]
    page = report_page(analyse(gold, predicted), {})
    assert "the 40 labels with the most errors" in page
    assert "Reliability curve" in page
    assert len(page) < 200_000


def test_a_report_without_entities_renders():
    assert "F1 0.00" in report_page(analyse([Document("Hi")], [()]), {})
