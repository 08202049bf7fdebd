import json

import pytest

from gru_tagger.corpus import format_corpus, read_corpus

GOLD = "Ada B-PER\nLovelace I-PER\n's O\ncat O\n\nIn O\nOslo B-LOC\n. O\n"
SCORE = "gold --predictions output"


def spans(text, *entities):
    found = [
        {"start": text.index(name), "end": text.index(name) + len(name), "label": label}
        for name, label in entities
    ]
    return json.dumps({"text": text, "entities": found}) + "\n"


NAMES = ("Ada Lovelace", "PER"), ("Oslo", "LOC")


@pytest.mark.parametrize(
    "other",
    [
        "-DOCSTART- O\n\n" + GOLD.replace("\n\n", "\n\n-DOCSTART- O\n\n"),
        "-DOCSTART- O\n\n" + GOLD,
        "# text = Ada Lovelace's cat\n" + GOLD.replace("In O", "# text = In Oslo.\nIn O"),
        "# text = Ada Lovelace\u200b's cat\n" + GOLD,
        spans("Ada Lovelace 's cat", NAMES[0]) + spans("In Oslo .", NAMES[1]),
        spans("  Ada Lovelace's\u00a0cat\r\nIn Oslo.\n", *NAMES),
    ],
)
def test_the_same_text_lines_up_in_any_layout(evaluate_json, other):
    assert evaluate_json(SCORE, gold=GOLD, output=other)["correct"] == 2
    assert evaluate_json(SCORE, gold=other, output=GOLD)["correct"] == 2


def test_an_entity_across_gold_documents_is_split(evaluate_json):
    output = spans("Ada Lovelace's cat In Oslo.", ("cat In", "X"))
    assert evaluate_json(SCORE, gold=GOLD, output=output)["predicted"] == 2


def test_tokenizing_mistakes_count_against_gold_spans(evaluate_json):
    gold = spans("A Paris-based firm", ("Paris", "LOC"))
    result = evaluate_json(SCORE, gold=gold, output="A O\nParis-based B-LOC\nfirm O\n")
    assert (result["f1"], result["errors"]["wrong_boundary"]) == (0, 1)


@pytest.mark.parametrize(
    ("output", "gold_side", "output_side"),
    [
        ("\n" + GOLD.replace("Oslo", "Bergen"), "gold:7 has 'Oslo'", "output:8 has 'Bergen'"),
        (GOLD.replace("In O\n", ""), "gold:6 has 'In'", "output:6 has 'Oslo'"),
        (GOLD.replace("\n\n", "\n"), "gold:4 ends the sentence", "output:5 has 'In'"),
        (GOLD.replace("'s O", "' O\ns O"), 'gold:3 has "\'s"', 'output:3 has "\'"'),
        (GOLD.split("\n\n")[0], "gold:6 has 'In'", "ends at output:4"),
        (GOLD + "\nMore O\n", "ends at gold:8", "output:10 has 'More'"),
        (spans("Ada Lovelace's cat") + spans("In Osaka."), "gold:7 has 'Oslo", "output:2 has 'Osa"),
        (spans("Ada Lovelace's cat", NAMES[0]), "gold:6 has 'In", "ends at output:1"),
    ],
)
def test_a_mismatch_names_both_lines(evaluate, output, gold_side, output_side):
    result = evaluate(SCORE, gold=GOLD, output=output)
    assert (result.exit_code, result.stdout) == (2, "")
    assert gold_side in result.stderr
    assert output_side in result.stderr


@pytest.mark.parametrize("name", ["uner_en_pud/test.iob2", "zh_resume/test.txt", "wnut17/dev.txt"])
@pytest.mark.parametrize("to", ["jsonl", "conll"])
def test_a_real_corpus_agrees_with_its_conversion(evaluate_json, shared, name, to):
    path = shared / "data/corpora" / name
    output = "".join(format_corpus(read_corpus(path), to))
    result = evaluate_json(SCORE, gold=path.read_text(encoding="utf-8"), output=output)
    assert result["f1"] == 1
