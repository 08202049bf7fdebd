from gru_tagger import Document, Entity
from gru_tagger.teaching.leaks import hiding, texts_to_label

SENTENCE = "The Grey Seal left Riga with barley for New York"


def labelled(text, *names):
    starts = [text.index(name) for name in names]
    found = (Entity(a, a + len(name), "X", name) for a, name in zip(starts, names, strict=True))
    return Document(text, tuple(found))


def test_each_text_is_labelled_once_and_none_that_is_annotated():
    texts = ["Ada ran.", " ", "Bob ran.", "bob  ran .", "Cy ran."]
    assert texts_to_label(texts, [Document("ADA ran .")]) == ["Bob ran.", "Cy ran."]


def test_a_long_file_is_labelled_in_parts_that_lose_nothing():
    text = "".join(f"This is line {number}.\n" for number in range(5000))
    found = texts_to_label([text], [])
    assert len(found) > 1 and "".join(found) == text


def test_dev_is_hidden_inside_a_longer_text_with_any_entity_that_it_touches():
    text = f"Ada saw this. {SENTENCE.upper()} City, and Bob too"
    (hidden,) = hiding([Document(SENTENCE)], [labelled(text, "Ada", "RIGA", "YORK City", "Bob")])
    assert [entity.text for entity in hidden.entities] == ["Ada", "Bob"]
    assert [text[a:b] for a, b in hidden.unannotated] == [f"{SENTENCE.upper()} City"]


def test_a_short_line_of_dev_is_hidden_only_as_a_whole_line():
    whole, within = labelled("Ada ran\nRiga\nBob", "Ada", "Riga"), labelled("to Riga now", "Riga")
    first, second = hiding([Document("Riga\nand more")], [whole, within])
    assert first.unannotated == ((8, 12),) and len(first.entities) == 1
    assert second == within


def test_a_short_sentence_of_dev_is_hidden_inside_a_paragraph():
    text = "It rained. Anna Berg flew home. Bob did not."
    (hidden,) = hiding([Document("Anna Berg flew home .")], [labelled(text, "Anna Berg", "Bob")])
    assert [text[a:b] for a, b in hidden.unannotated] == ["Anna Berg flew home."]


def test_a_few_chinese_words_in_common_hide_nothing():
    other = labelled("李四现任本公司董事会秘书兼总经理", "李四")
    assert list(hiding([Document("张三现任本公司董事会秘书和财务总监")], [other])) == [other]
