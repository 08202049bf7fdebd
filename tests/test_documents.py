import pytest

from gru_tagger import InputError
from gru_tagger.documents import Corpus, Document, Entity, join_words, labels_of, snap_to_tokens
from gru_tagger.schemes import TokenSpan


def test_a_document_from_words_has_offsets_into_its_text():
    document = Document.from_words(["Inés", "Roy", "won"], [TokenSpan(0, 2, "PER")])
    assert document.entities == (Entity(0, 8, "PER", "Inés Roy"),)
    assert document.words == ["Inés", "Roy", "won"]


def test_only_characters_of_an_unspaced_script_are_joined_without_spaces():
    assert join_words(list("19年"))[0] == "19年"
    assert join_words(list("abc"))[0] == "a b c"
    assert join_words(["東京", "へ"]) == ("東京 へ", [(0, 2), (3, 4)])


def test_a_slice_of_a_corpus_is_a_corpus():
    documents = tuple(Document.from_words(["x"], [TokenSpan(0, 1, label)]) for label in "CBA")
    part = Corpus(documents, token_classes=True)[1:]
    assert part.token_classes
    assert labels_of(part) == ["A", "B"]


def test_a_token_goes_to_the_first_entity_that_touches_it():
    first, second = Entity(1, 2, "A", "b"), Entity(2, 3, "B", "c")
    assert snap_to_tokens([first, second], [(0, 3)]) == [(TokenSpan(0, 1, "A"), first)]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([(4, 9)], "no stretch"),
        ([(-1, 2)], "no stretch"),
        ([(2, 2)], "no stretch"),
        ([(2, 5), (0, 3)], "overlaps"),
    ],
)
def test_a_span_past_the_text_or_over_another_is_refused(spans, message):
    with pytest.raises(InputError, match=f"a.jsonl:3: .*{message}"):
        Document(
            "Ada ran", tuple(Entity(*span, "PER", "") for span in spans), path="a.jsonl", line=3
        )
