import re

import pytest

from english.disguises import DISGUISES
from english.labelled import Labelled

TEXT = Labelled(
    "Straße: Amundsen left Tromsø-Bergen today", [(8, 16, "PER"), (22, 28, "LOC"), (29, 35, "LOC")]
)


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguise_changes_the_text_and_keeps_the_names(name):
    document = DISGUISES[name](TEXT)
    names = [re.sub("\u00ad|-\n", "", document.text[a:b]).lower() for a, b, _ in document.label]
    assert document.text != TEXT.text
    assert names == ["amundsen", "tromsø", "bergen"]


def test_marks_lie_outside_names_that_touch():
    document = DISGUISES["Markdown links"](Labelled("AB", [(0, 1, "PER"), (1, 2, "PER")]))
    assert re.fullmatch(r"\[A\]\(\S+\)\[B\]\(\S+\)", document.text)
    assert [document.text[start:end] for start, end, _ in document.label] == ["A", "B"]
