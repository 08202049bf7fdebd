import re

from hypothesis import given, settings
from hypothesis import strategies as st

from english.labelled import Labelled, join
from english.sources import mended

PARTS = st.lists(
    st.tuples(st.text("aßİé😀.", min_size=1, max_size=4), st.sampled_from(["", "PER", "LOC"])),
    max_size=8,
)
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def spaced(parts):
    return join((Labelled(t, [(0, len(t), label)] if label else []) for t, label in parts), " ")


def named(document):
    return [(document.text[start:end], label) for start, end, label in document.label]


@seeded
@given(PARTS, st.data())
def test_replaced_words_keep_their_labels_and_deleted_ones_lose_them(parts, data):
    document = spaced(parts)
    new = [data.draw(st.sampled_from([text, "", "x", "longer one"])) for text, _ in parts]
    words = re.finditer(r"\S+", document.text)
    edited = document.edited([(*word.span(), text) for word, text in zip(words, new, strict=True)])
    assert edited.text == " ".join(new)
    assert named(edited) == [(t, x) for t, (_, x) in zip(new, parts, strict=True) if t and x]


@seeded
@given(PARTS)
def test_text_put_at_the_edge_of_a_span_stays_outside(parts):
    document = spaced(parts)
    edges = [edge for start, end, _ in document.label for edge in (start, end)]
    assert named(document.edited([(edge, edge, "**") for edge in edges])) == named(document)


@seeded
@given(PARTS)
def test_a_change_of_case_moves_nothing(parts):
    document = spaced(parts)
    for changed in document.recased(str.upper), document.recased(str.lower), document.titled():
        assert [len(word) for word in changed.text.split()] == [len(text) for text, _ in parts]


def test_an_edit_across_an_edge_clips_the_span():
    document = Labelled("at the Louvre now", detailed=[(3, 13, "FAC")])
    assert document.edited([(0, 7, "in ")]).detailed == [(3, 9, "FAC")]
    assert document.cut(6, 10).detailed == [(1, 4, "FAC")]


def test_sentences_never_split_a_name_or_follow_a_title():
    document = Labelled("Sen. Ito saw Yahoo! News today. It was late.", [(13, 24, "ORG")])
    first, second = document.sentences()
    assert (named(first), second.text) == ([("Yahoo! News", "ORG")], "It was late.")


def test_the_teachers_habits_are_mended():
    spans = [(0, 10, "LOC"), (12, 13, "MISC"), (16, 26, "ORG"), (27, 34, "ORG")]
    document = mended(Labelled("Oslo-based D-IL ACME\n\nBANK Big\nOil", spans))
    assert [text for text, _ in named(document)] == ["Oslo", "ACME", "BANK", "Big\nOil"]
