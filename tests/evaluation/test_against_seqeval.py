import random

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report

LABELS = ["PER", "LOC", "creative-work"]
# The prefixes of a lone token, then of a span's first, inner and last ones.
SPELLINGS = {
    "IOB2": "BBII",
    "IOB1": "IIII",
    "IO": "IIII",
    "BIOES": "SBIE",
    "BILOU": "UBIL",
    "BMES": "SBME",
}
STRICT = {"IOB2": "IOB2", "IOB1": "IOB1", "IO": "IOB1"}
AS_BIOES = {"U": "S", "L": "E", "M": "I"}


def random_sentence(rng, scheme):
    lone, first, inner, last = SPELLINGS[scheme]
    tags = []
    for _ in range(rng.randint(1, 6)):
        label, length = rng.choice(LABELS), rng.randint(0, 3)
        prefixes = [lone] if length == 1 else [first, *inner * (length - 2), last]
        if scheme == "IOB1" and tags and tags[-1][2:] == label:
            prefixes[0] = "B"
        tags += [f"{prefix}-{label}" for prefix in prefixes] if length else ["O"]
    return tags


def corrupt(rng, sentences, scheme, rate):
    prefixes = "BI" if scheme == "IOB1" else SPELLINGS[scheme]
    choices = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in LABELS)]
    return [[rng.choice(choices) if rng.random() < rate else t for t in s] for s in sentences]


def column_file(*sides):
    return "\n".join(
        "".join(f"w{i} {' '.join(tags)}\n" for i, tags in enumerate(zip(*rows, strict=True)))
        for rows in zip(*sides, strict=True)
    )


def reference(gold, predicted, scheme, strict):
    # seqeval misreads U-, L- and M- in its default mode, so they get their BIOES names.
    sides = [[[AS_BIOES.get(t[0], t[0]) + t[1:] for t in s] for s in x] for x in (gold, predicted)]
    mode = {"mode": "strict", "scheme": getattr(seqeval_schemes, STRICT.get(scheme, "IOBES"))}
    return classification_report(*sides, output_dict=True, **mode if strict else {})


@pytest.mark.parametrize("layout", ["gold --predictions predicted", "both"])
@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("scheme", SPELLINGS)
@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_seqevals(evaluate_json, seed, scheme, strict, layout):
    rng = random.Random(seed)
    clean = [random_sentence(rng, scheme) for _ in range(80)]
    gold, predicted = corrupt(rng, clean, scheme, 0.03), corrupt(rng, clean, scheme, 0.2)
    result = evaluate_json(
        layout + " --strict" * strict,
        gold=column_file(gold),
        predicted=column_file(predicted),
        both=column_file(gold, predicted),
    )
    expected = reference(gold, predicted, scheme, strict)
    del expected["weighted avg"]
    rows = result["labels"] | {"micro avg": result, "macro avg": result["macro"]}
    assert rows.keys() == expected.keys()
    for name, row in expected.items():
        figures = [rows[name][figure] for figure in ("precision", "recall", "f1")]
        assert figures == pytest.approx([row["precision"], row["recall"], row["f1-score"]])
    assert result["support"] == expected["micro avg"]["support"]


def test_the_seqeval_report_is_seqevals_own(evaluate):
    rng = random.Random(0)
    gold = [random_sentence(rng, "IOB2") for _ in range(50)]
    predicted = corrupt(rng, gold, "IOB2", 0.2)
    result = evaluate("both --seqeval", both=column_file(gold, predicted))
    assert result.stdout == classification_report(gold, predicted, digits=4)


@pytest.mark.parametrize(
    ("gold", "predicted", "default", "strict"),
    [
        ("B-X L-X", "U-X U-X", 0, 0),
        ("B-X I-X O", "I-X I-X O", 1, 0),
        ("S-X O", "B-X O", 1, 0),
        ("I-X I-X O", "B-X I-X O", 1, 1),
        ("B-X M-X E-X", "B-X M-X E-X", 1, 1),
        ("O O", "O O", 0, 0),
    ],
)
def test_small_cases(evaluate_json, gold, predicted, default, strict):
    files = {"gold": column_file([gold.split()]), "output": column_file([predicted.split()])}
    assert evaluate_json("gold --predictions output", **files)["f1"] == default
    assert evaluate_json("gold --predictions output --strict", **files)["f1"] == strict


def test_strict_mode_compares_files_in_different_schemes(evaluate_json):
    gold, output = (column_file([tags.split()] * 30) for tags in ("B-X I-X O", "I-X I-X O"))
    arguments = "gold --predictions output --strict"
    assert evaluate_json(arguments, gold=gold, output=output)["f1"] == 1
    assert evaluate_json(f"{arguments} --scheme IOB2")["f1"] == 0


def test_the_seqeval_report_survives_having_no_entities(evaluate):
    assert "No entities" in evaluate("both --seqeval", both="Hello O O\n").stdout
