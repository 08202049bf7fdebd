import gc
import random

import pytest

from gru_tagger import InputError
from gru_tagger.corpus import read_corpus, read_predictions

ROWS = [("Inés", "B-PER"), ("Roy", "I-PER"), ("saw", "O"), ("Lund", "B-LOC")]
EXPECTED = [("Inés Roy", "PER"), ("Lund", "LOC")]


def rows(template, head=""):
    return head + "".join(template.format(n=n, w=w, t=t) for n, (w, t) in enumerate(ROWS, 1))


LAYOUTS = {
    "spaces": rows("{w} {t}\n"),
    "aligned": rows("  {w:8} {t}  \n"),
    "windows": rows("{w}\t{t}\r\n", "\ufeff"),
    "old mac": rows("{w}\t{t}\r"),
    "doubled returns": rows("{w}\t{t}\r\r\n"),
    "padded cells": rows("{w} \t {t}\t\n"),
    "mixed separators": "Inés\tB-PER\nRoy I-PER\nsaw\t\tO\nLund\tB-LOC\n",
    "tag first": rows("{t}\t{w}\n"),
    "tag in the middle": rows("{n}\t{w}\t{t}\t-\n", "# a remark\n# id = 7\n"),
    "ragged": "1\tInés\tB-PER\tme\n2\tRoy\tI-PER\n3\tsaw\tO\n4\tLund\tB-LOC\n",
    "chunks": rows("{w} NNP I-NP {t}\n", "-DOCSTART- -X- O\n"),
    "document ids": rows("story 0 {n} {w} {t}\n"),
    "spellings": "Inés b-PER\nRoy I_PER\nsaw o\nLund LOC-B\n",
    "header": rows("{w} {t}\n", "Word Tag\n"),
    "csv": rows("1,{w},NN,{t}\n", "Sentence #,Word,POS,Tag\n"),
    "csv without a header": rows("{w},{t}\n"),
    "csv in French": rows("{w};{t}\n", "mot;étiquette\n"),
    "csv with a title": rows("{t};{w}\n", "Batch 2;\n;\n LABEL ;Token\n") + ";\n",
    "csv all quoted": rows('"{w}", "{t}"\n', '"token", "tag"\n'),
    "data frame": rows("{n}\t{w}\t{t}\n", "\twords\tlabels\n"),
    "conll-u": rows("{n}\t{w}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NE={t}\n"),
    "conll-u plus": rows("{t}\t{w}\t{w}\n", "# global.columns = MY:NER LEMMA FORM\n"),
    "iob": rows("{w}|NN|{t} "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_alike(save, layout):
    (document,) = read_corpus(save(LAYOUTS[layout]))
    assert document.text == "Inés Roy saw Lund"
    assert [(e.text, e.label) for e in document.entities] == EXPECTED


@pytest.mark.parametrize("separator", ["\t", " "])
def test_awkward_tokens_are_kept_with_their_lines(save, separator):
    awkward = ["#", "#win", "=", '"', ",", ";", "|", "O", "I", "-", "_", "{", "[", "e-mail", "7"]
    rng = random.Random(0)
    for _ in range(150):
        sentences = [["Lund", *rng.choices(awkward, k=rng.randint(0, 3)), "x1"] for _ in range(4)]
        for words in sentences:
            rng.shuffle(words)
        lines = [
            w and f"{w}{separator}{rng.choice(['O', 'B-X'])}" for s in sentences for w in [*s, ""]
        ]
        corpus = read_corpus(save("\n".join(lines)))
        assert [document.words for document in corpus] == sentences, lines
        for document in corpus:
            assert [lines[n - 1].split()[0] for n in document.token_lines] == document.words


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("aa O\n\nbb O\n", ["aa", "bb"]),
        ("aa\tO\n\t\nbb\tO\n", ["aa", "bb"]),
        ("-DOCSTART- O\n\naa O\n\nbb O\n", ["aa", "bb"]),
        ("-DOCSTART- O\naa O\n\nbb O\n-DOCSTART- O\ncc O\n", ["aa\nbb", "cc"]),
        ("# newdoc\naa O\n\nbb O\n\n# newdoc id = 2\ncc O\n", ["aa\nbb", "cc"]),
        ("doc_id,sent_id,word,tag\n1,1,aa,O\n1,2,bb,O\n2,1,cc,O\n", ["aa\nbb", "cc"]),
        ('Sentence,Word,Tag\ns1,NA,O\n,",",O\n,,\n,null,O\ns2,None,O\n', ["NA , null", "None"]),
        ("1,aa,O\n1,bb,O\n2,cc,O\n2,dd,O\n", ["aa bb", "cc dd"]),
        ('word\ttag\n"\tO\nhi\tO\n"\tO\n', ['" hi "']),
        ('word\ttag\n""""\tO\nhi\tO\n', ['" hi']),
        ("# text = Hi, you\nHi\tO\n,\tO\nyou\tO\n", ["Hi, you"]),
        ("# text = Hi there, you\nHi\tO\n,\tO\nyou\tO\n", ["Hi , you"]),
        ("东 B-LOC\n京 E-LOC\n1 O\n9 O\n", ["东京19"]),
    ],
)
def test_documents_and_their_texts(save, content, texts):
    assert [document.text for document in read_corpus(save(content))] == texts


def test_tokens_may_hold_spaces(entities):
    assert entities("New Lund\tB-LOC\nwon\tO\n") == [("New Lund", "LOC")]
    assert entities("New Lund B-LOC\nwon O\nit O\n") == [("New Lund", "LOC")]


def test_empty_tokens_and_odd_tags_are_reported(save):
    corpus = read_corpus(save("Ada\tI-PER\n\tO\nBo\tI-PER\nran\tB-O\n"))
    assert [entity.text for entity in corpus[0].entities] == ["Ada", "Bo"]
    assert set(corpus.notes) == {
        "data:2: skipped an empty token.",
        "data:4: read the tag 'B-O' as O.",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ada B-PER\nran\nhome O\n", "data:2: the row has no tag"),
        ("Ada B-PER\n#run\nhome O\n", "data:2: the row has no tag"),
        ("Ada B-PER\nran O\nLund LOC\n", "data:3: 'LOC' is not a tag"),
        ("Ada\tB-PER\nran\tO\nLund\tO\tB-LOC\n", "data:3: the row has 3 cells"),
        ("Ada PER\nran VERB\n", "data:1: .*--token-classes.*--outside-tag"),
        ("Ada 1\nran 0\n", "data:1: .*--labels"),
        ("Ada B-PER B-PER\nran O O\n", "data:1: .*--tag-column 2"),
        ('word,tag\nAda,B-PER\n",O\nran,O\n",O\n', "data:3: a quotation mark"),
        ("Ada|B-PER ran home|O now|O\n", "data:1: 'ran' has no tag"),
        ("Ada\nran\n", "data:1: expected a token and its tag"),
        ("sentence_id,tag\n1,O\n1,B-X\n", "--token-column"),
        ("\n\n", "data: no annotated text"),
    ],
)
def test_bad_rows_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(save(content))
    assert gc.isenabled()


def test_prefixless_tags_mean_what_the_user_says(entities):
    content = "Ada PER\nRoy PER\nran Other\n"
    assert entities(content, outside_tag="OTHER") == [("Ada Roy", "PER")]
    assert entities(content, token_classes=True) == [
        ("Ada", "PER"),
        ("Roy", "PER"),
        ("ran", "Other"),
    ]
    with pytest.raises(InputError, match="no token has the --outside-tag"):
        entities(content, outside_tag="O")


def test_a_contraction_has_the_part_of_speech_of_its_first_word(entities):
    words = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "es", "AUX")]
    content = "".join(f"{n}\t{w}\t_\t{pos}\tx\t_\t_\t_\t_\t_\n" for n, w, pos in words)
    assert entities(content, token_classes=True) == [("del", "ADP")]


def test_columns_can_be_chosen(entities):
    content = "mot,lemme,fin,large\nLunds,Lund,B-CITY,B-LOC\n"
    assert entities(content, token_column="Lemme", tag_column=-2) == [("Lund", "CITY")]
    with pytest.raises(InputError, match="no column 9"):
        entities(content, tag_column=9)


def test_gold_and_predicted_columns(save):
    path = save("Ada NNP B-NP B-PER I-PER\nran VBD B-VP O O\n")
    assert [len(corpus[0].entities) for corpus in read_predictions(path)] == [1, 1]
    assert [len(corpus[0].entities) for corpus in read_predictions(path, strict=True)] == [1, 0]
    gold, predicted = read_predictions(save("we PRON PRON\nrun VERB NOUN\n"), token_classes=True)
    assert (gold[0].entities[1].label, predicted[0].entities[1].label) == ("VERB", "NOUN")


def test_predictions_that_found_nothing_are_still_predictions(save):
    gold, predicted = read_predictions(save("Ada B-PER O\nran O O\n"))
    assert (len(gold[0].entities), len(predicted[0].entities)) == (1, 0)


@pytest.mark.parametrize("content", [LAYOUTS["chunks"], LAYOUTS["iob"], '{"text": "x"}'])
def test_other_files_hold_no_predictions(save, content):
    assert read_predictions(save(content)) is None


def test_strict_reading_follows_the_files_own_scheme(entities):
    slip = "aa B-X\nbb O\ncc I-X\ndd O\nee B-X\n"
    assert entities(slip, strict=True) == [("aa", "X"), ("ee", "X")]
    assert len(entities(slip)) == 3
    assert len(entities("aa I-X\nbb B-X\ncc O\ndd I-X\n", strict=True)) == 3
    assert entities("aa I-X\nbb O\n", strict=True, scheme="IOB2") == []


@pytest.mark.parametrize("template", ["{} {}", "{} -X- _ {}", "7 {} {} -"])
def test_labels_may_hold_spaces_even_in_most_rows(entities, template):
    pairs = [
        ("Ada", "B-First Name"),
        ("at", "O"),
        ("Old", "B-Address Line 1"),
        ("Lane", "I-Address Line 1"),
        ("Bo", "B-First Name"),
    ]
    content = "\n".join(template.format(*pair) for pair in pairs)
    assert entities(content) == [
        ("Ada", "First Name"),
        ("Old Lane", "Address Line 1"),
        ("Bo", "First Name"),
    ]


def test_labels_may_hold_spaces_in_every_row(entities):
    assert entities("Ada B-First Name\nRoy B-Last Name\n")[1] == ("Roy", "Last Name")


def test_types_without_prefixes_are_read_if_most_tokens_are_outside(entities):
    assert entities("Ada\tperson-poet\nran\tO\nto\tO\n") == [("Ada", "person-poet")]
    with pytest.raises(InputError, match="data:1: either the token or the tag has spaces"):
        entities("New Lund LOC\nis O\nfar O\n")


@pytest.mark.parametrize("comment", ["# id 7\tdomain=en", "#id=7\tdomain=en"])
@pytest.mark.parametrize("separator", ["\t", " _ _ "])
def test_a_comment_may_hold_a_tab(save, comment, separator):
    (document,) = read_corpus(save(rows(f"{{w}}{separator}{{t}}\n", comment + "\n")))
    assert document.text == "Inés Roy saw Lund"


@pytest.mark.parametrize(
    ("contraction", "tags", "expected"),
    [
        ("do", "B-X I-X I-X E-X", "Vila do Sul"),
        ("do", "O O B-X I-X", "Sul"),
        ("do", "O O B-X O", "do"),
        ("deo", "O O B-X I-X", "o Sul"),
    ],
)
def test_contractions_stay_as_they_are_written(save, contraction, tags, expected):
    words = list(zip("1234", ["Vila", "de", "o", "Sul"], tags.split(), strict=True))
    words.insert(1, ("2-3", contraction, "_"))
    lines = [f"{n}\t{w}\t_\tX\t_\t_\t_\t_\t_\t{tag}\n" for n, w, tag in words]
    (document,) = read_corpus(save("".join([f"# text = Vila {contraction} Sul\n", *lines])))
    assert (document.text, document.entities[0].text) == (f"Vila {contraction} Sul", expected)


def test_bad_sentences_can_be_left_out(save):
    path = save("aa\tB-X\nbb\n\ncc\tB-X\ndd\tO\n\nee\tX\nff\tO\n\ngg\tO\tB-X\n")
    with pytest.raises(InputError, match=r"(?s)data:2.*data:7.*data:10.*3 faults in 3 records"):
        read_corpus(path)
    assert [document.text for document in read_corpus(path, skip_bad=True)] == ["cc dd"]


def test_gold_and_predictions_lose_the_same_sentences(save):
    corpora = read_predictions(save("aa B-X ?\n\nbb B-X B-X\ncc O O\n\ndd ? O\n"), skip_bad=True)
    assert [[document.text for document in corpus] for corpus in corpora] == [["bb cc"]] * 2
