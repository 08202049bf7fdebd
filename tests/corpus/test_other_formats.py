"""Sentence rows, Python, parallel files, WebAnno, PubTator, Parquet, spaCy, and what is refused."""

import csv
import io
import json
import random
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from gru_tagger import InputError
from gru_tagger.cli import main
from gru_tagger.corpus import read_corpus

TEXT, TAGS = "Inés Roy saw Lund", "B-PER I-PER O B-LOC"
SPANS = [(0, 8, "PER"), (13, 17, "LOC")]
EXPECTED = [("Inés Roy", "PER"), ("Lund", "LOC")]
PAIRS = list(zip(TEXT.split(), TAGS.split(), strict=True))
FRAME = pd.DataFrame({"tokens": [TEXT.split()], "ner_tags": [TAGS.split()]})


def found(corpus):
    return [(e.text, e.label) for document in corpus for e in document.entities]


def table(*rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


FILES = {
    "tags with spaces": table(["text", "labels"], [TEXT, TAGS]),
    "tags with commas": table(["sentence", "word_labels"], [TEXT, TAGS.replace(" ", ",")]),
    "no header": f"{TEXT}\t{TAGS}\n",
    "tags first": f"{TAGS}\t{TEXT}\n",
    "header in French": table(["n", "phrase", "étiquettes"], [1, TEXT, TAGS], delimiter=";"),
    "title": table(["Batch 2", "May"], [], ["Text", "Tags"], [TEXT, TAGS], ["", ""]),
    "bare types": table(["text", "tags"], [TEXT, "PER PER O LOC"]),
    "kaggle": table(
        ["Sentence #", "Sentence", "POS", "Tag"], ["s 1", TEXT, list("NNVN"), TAGS.split()]
    ),
    "spans": table(["id", "text", "entities"], [1, "[deleted]", []], [2, TEXT, SPANS]),
    "spacy's spans": table(["text", "annotation"], [TEXT, {"entities": SPANS}]),
    "spans with no header": table([TEXT, json.dumps(SPANS)]),
    "pandas' columns": FRAME.to_json(),
    "pandas' index": FRAME.to_json(orient="index"),
    "lists with no header": FRAME.to_csv(sep="\t", header=False, index=False),
    "arrays with no header": FRAME.map(np.array).to_csv(header=False, index=False),
    "dygie": json.dumps(
        {
            "doc_key": 1,
            "sentences": [["Inés", "Roy"], ["saw", "Lund"]],
            "ner": [[[0, 1, "PER"]], [[3, 3, "LOC"]]],
        }
    ),
    "fenced": json.dumps({"input": TEXT, "output": f"```json\n{json.dumps(EXPECTED)}\n```"}),
    "pandas' split": FRAME.to_json(orient="split"),
    "a json pair a line": json.dumps([TEXT.split(), TAGS.split()]),
    "json spans a line": json.dumps([TEXT, SPANS]),
    "json tokens a line": json.dumps(PAIRS),
    "json token objects": json.dumps([{"tokens": [{"text": w, "ner": t} for w, t in PAIRS]}]),
    "json token rows": json.dumps([{"sent_id": 1, "word": w, "tag": t} for w, t in PAIRS]),
    "python list": repr([(TEXT, {"entities": SPANS})]),
    "python line": repr((TEXT, {"entities": SPANS})) + ",\n",
    "python dict": repr({"text": TEXT, "label": SPANS}),
    "python tokens": f"sentences = [\n{PAIRS},\n]",
    "python in double quotes": repr([[TEXT, {"entities": SPANS}]]).replace("'", '"'),
    "script": f'import os\nL = ["PER"]\nD: list = [({TEXT!r}, {SPANS})]\nos.mkdir("ran")',
    "pubtator": "7|t|Inés Roy\n7|a|saw Lund\n7\t0\t8\tInés Roy\tPER\n"
    "7\t13\t17\tLund\tLOC\tQ1\n7\tCID\ta\tb\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_reads_alike(save, name):
    corpus = read_corpus(save(FILES[name]))
    assert (corpus[-1].text, found(corpus)) == (TEXT, EXPECTED)
    assert not Path("ran").exists()


@pytest.mark.parametrize("spell", [list, np.array, json.dumps, " ".join])
@pytest.mark.parametrize("delimiter", [",", "\t", ";"])
def test_awkward_tokens_survive_in_a_cell(save, spell, delimiter):
    rng = random.Random(0)
    awkward = ["'", '"', "it's", "\\", ",", ";", "[", "]", "...", "O", "é", "7", "nan", "#", "|"]
    for _ in range(10):
        sentences = [["Lund", *rng.choices(awkward, k=rng.randint(1, 25))] for _ in range(5)]
        rows = [(spell(s), spell(rng.choices(["O", "B-X"], k=len(s)))) for s in sentences]
        corpus = read_corpus(save(table(["tokens", "tags"], *rows, delimiter=delimiter)))
        assert [document.words for document in corpus] == sentences


def test_a_tsv_file_may_ignore_the_rules_for_quotes(entities):
    content = f'text\ttags\n{TEXT}\t{TAGS}\n" Go " Lund\tO O O B-LOC\n" Go\tO O\n'
    assert entities(content) == [*EXPECTED, ("Lund", "LOC")]


def test_rows_of_numbers_characters_and_classes(entities):
    numbers = table(["tokens", "ner_tags"], [np.array(["in", "Lund"]), np.array([0, 1])])
    assert entities(numbers, labels="O,B-LOC") == [("Lund", "LOC")]
    assert entities("去东京\tO B-LOC I-LOC\n") == [("东京", "LOC")]
    assert entities("we go\tPRON VERB\n", token_classes=True) == [("we", "PRON"), ("go", "VERB")]


@pytest.mark.parametrize("names", [("seq.in", "seq.out"), ("text_dev.txt", "labels_dev.txt")])
@pytest.mark.parametrize("separator", [" ", "\n"])
def test_parallel_files_are_found_from_either_or_their_folder(save, names, separator):
    paths = [
        save((line.replace(" ", separator) + "\n" + separator.strip(" ")) * 2, f"in/{name}")
        for line, name in zip((TEXT, TAGS), names, strict=True)
    ]
    for given in (*paths, paths, "in"):
        corpus = read_corpus(given)
        assert (len(corpus), found(corpus)) == (2, EXPECTED * 2)
    assert CliRunner().invoke(main, ["convert", paths[0], "--out", paths[1]]).exit_code == 2


def test_parallel_files_out_of_step_are_named(save):
    save(f"{TEXT}\nGo home\n{TEXT}\n", "a.words.txt")
    with pytest.raises(InputError, match=r"a\.tags\.txt:2: 1 tags, but .* has 2 tokens"):
        read_corpus(save(f"{TAGS}\nO\n{TAGS}\n", "a.tags.txt"))
    with pytest.raises(InputError, match=r"has 2 lines, but a\.words\.txt has 3"):
        read_corpus(save(f"{TAGS}\n{TAGS}\n", "a.tags.txt"))


def test_column_files_with_such_names_are_no_pair(save):
    assert (
        len(read_corpus(save("Ada B-PER\nran O\n", "in.txt"), save("Bo O\nran O\n", "out.txt")))
        == 2
    )


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("anything.txt", "O\nB-LOC\n"),
        ("tag2id.txt", "B-LOC 1\nO 0\n"),
        ("label.json", '{"B-LOC": 1, "O": 0}'),
        ("classes.json", '[\n"O",\n"B-LOC"\n]'),
    ],
)
def test_a_list_of_labels_beside_the_data_names_its_tags(save, name, names):
    save(names, f"set/{name}")
    save([{"tokens": ["in", "Lund"], "tags": [0, 1]}], "set/labelled.json")
    assert found(read_corpus("set")) == [("Lund", "LOC")]
    save("B-LOC\nO\n", "set/other_tags.txt")
    with pytest.raises(InputError, match="the tags are numbers"):
        read_corpus("set")


WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue|coarseValue
#T_SP=webanno.custom.Span|label
#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Span


#Text=🦊 Inés
#Text=Roy saw Lundby
1-1	0-2	🦊	X	*	_	_	_
1-2	3-7	Inés	N	*	A\\_PER[1]|FIRST[2]	_	_
1-3	8-11	Roy	N	*	A\\_PER[1]	met	1-5
1-4	12-15	saw	V	*	*	_	_
1-5	16-22	Lundby	N	*	_	_	_
1-5.1	16-20	Lund	_	_	LOC	_	_

#Text=a\\\\_b Bo
2-1	23-27	a\\\\\\_b	X	*	_	_	_
2-2	28-30	Bo	N	*	PER	_	_
"""


def test_webanno_with_stacked_spans_parts_of_tokens_and_escapes(save):
    (document,) = corpus = read_corpus(save(WEBANNO))
    assert document.text == "🦊 Inés\nRoy saw Lundby\na\\_b Bo"
    assert found(corpus) == [("Inés\nRoy", "A_PER"), ("Lund", "LOC"), ("Bo", "PER")]
    assert found(read_corpus("data", token_classes=True))[:2] == [("🦊", "X"), ("Inés", "N")]


def test_webanno_asks_which_of_two_layers_to_read(entities):
    content = WEBANNO.replace(
        "de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos", "webanno.custom"
    )
    with pytest.raises(InputError, match=r"--tag-column, one of: POS\.PosValue, Span\.label"):
        entities(content)
    assert entities(content, tag_column="span")[-1] == ("Bo", "PER")


def test_parquet(save):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    names = {"names": ["O", "B-PER", "I-PER", "B-LOC"], "_type": "ClassLabel"}
    described = {"info": {"features": {"ner_tags": {"feature": names, "_type": "Sequence"}}}}
    columns = {"tokens": [TEXT.split()], "ner_tags": [[1, 2, 0, 3]]}
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(described)}), "a.parquet")
    assert found(read_corpus("a.parquet")) == EXPECTED
    assert found(read_corpus(save(Path("a.parquet").read_bytes()))) == EXPECTED
    with pytest.raises(InputError, match="the Parquet file is damaged"):
        read_corpus(save(Path("a.parquet").read_bytes()[:-20], "b.parquet"))


def test_spacy(save):
    spacy = pytest.importorskip("spacy")
    marked, grouped, untouched = (spacy.blank("xx")(TEXT) for _ in range(3))
    marked.ents = [marked.char_span(*span) for span in SPANS]
    grouped.spans["sc"] = [grouped.char_span(*span) for span in SPANS]
    data = spacy.tokens.DocBin(docs=[marked, grouped, untouched]).to_bytes()
    corpus = read_corpus(save(data, "a.spacy"))
    assert (len(corpus), found(corpus)) == (2, EXPECTED * 2)
    with pytest.raises(InputError, match="damaged"):
        read_corpus(save(data[:-20], "b.spacy"))


@pytest.mark.parametrize(("module", "extra"), [("pyarrow", "parquet"), ("spacy.tokens", "spacy")])
def test_a_missing_extra_is_named(save, monkeypatch, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf"\.\[{extra}\]"):
        read_corpus(save(b"x", f"a.{extra}"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<?xml version="1.0"?>\n<doc>\n<s id="1">Ada ran</s>\n</doc>\n', "XML"),
        ('So <ENAMEX TYPE="PER">Ada</ENAMEX> ran\n', "inline XML"),
        ("nlu:\n- intent: go\n  examples: |\n    - fly to [Lund](city)\n", "Rasa's YAML"),
        ("1\tAda\t_\tX\t_\t_\t0\troot\t_\tEntity=(1-person)\n", "'Entity=' brackets"),
        ("Ada (PERSON*\nRoy *)\nran *\n", "brackets"),
        ("Ada ran to Lund, then home again.\nShe stayed there for a week.\n", "plain text"),
        (table(["text", "label"], [TEXT, "news"]), "the rows hold sentences"),
        ("Ada ran home\nBo sat down\n", "text without annotations"),
        ([{"text": TEXT, "label": "[[0, 8, 'PER']"}], "must be a list of spans"),
        ([{"text": TEXT, "marks": [{"b": 0, "e": 8, "label": "PER"}]}], "is not a span"),
        (f"{TAGS}\n{TAGS}\n", "tags without their words"),
        ("Ada\tB-PER|B-ORG\nran\tO\n", "several tags"),
        (table(["tokens", "tags"], [np.array(["a"] * 1001), np.array(["O"] * 1001)]), "cut short"),
        (f"A = [({TEXT!r}, {SPANS})]\nB = [({TEXT!r}, {SPANS})]", "a second list"),
        (f"A = [(open('x').read(), {SPANS})]", "code, which is never run"),
        ("A = [(" + "(" * 5000, "not valid Python"),
        (FILES["pubtator"] + "7\t0\tx\n", "data:6: .* is no span"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_read_is_named_and_no_option_is_advised(save, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read_corpus(save(content))
    assert "--" not in str(caught.value)


def test_damaged_files_are_read_or_refused_but_never_crash(save):
    rng, outcomes = random.Random(0), set()
    for content in [*FILES.values(), WEBANNO] * 30:
        at = rng.randrange(len(content))
        inserted = rng.choice(["", "\n", "\t", ",", '"', "'", "[", "]", "{}", "0", "\\", "\0", " "])
        try:
            corpus = read_corpus(save(content[:at] + inserted + content[at + rng.randint(0, 9) :]))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(d.text[e.start : e.end] == e.text for d in corpus for e in d.entities)
    assert outcomes == {"read", "refused"}
