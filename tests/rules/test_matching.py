import random
import re

import pytest

from gru_tagger import InputError
from gru_tagger.rules.matching import NO_ENTITY, Matcher
from gru_tagger.rules.reading import read_rules
from gru_tagger.tagger.graphs import trace
from gru_tagger.text.tokenizer import code_points, encode, tokenize
from gru_tagger.tokens import TextRules


def finder(*records):
    matcher = Matcher(read_rules({"label": "X"} | each for each in records), TextRules(), ["PER"])

    def run(texts):
        tokens = tokenize(texts, TextRules())
        matches, _ = matcher(tokens)
        return tokens.document, matches, tokens.offsets(matches.first, matches.last, code_points)

    graph, label_of_rule = trace(run), matcher.label_of_rule.numpy()

    def find(*texts):
        document, matches, (starts, ends) = graph(encode(texts))
        found = [[] for _ in texts]
        columns = (x.numpy() for x in (matches.first, starts, ends, matches.rule))
        for first, start, end, rule in sorted(zip(*columns, strict=True)):
            row, label = int(document[first]), label_of_rule[rule]
            name = "O" if label == NO_ENTITY else matcher.labels[label]
            found[row].append((texts[row][start:end], name))
        return found

    return find


def names(find, *texts):
    return [name for found in find(*texts) for name, _ in found]


def test_a_phrase_takes_whole_tokens_across_any_white_space():
    find = finder({"pattern": "Dune Runner 4"}, {"pattern": "O'Hara"}, {"pattern": "北京"})
    same = ["Dune\tRunner\u00a04", "Dune\r\n  Runner 4", "Du\u00adne <b>Runner</b> ４", "O’Hara"]
    assert names(find, *(f"A {text}, too" for text in same), "在北京市") == [*same, "北京"]
    others = ["Dune Runner 40", "Dune Runner 4.5", "Sanddune Runner 4", "dune runner 4"]
    assert names(find, *others, "Dune", "Runner 4", "") == []
    assert find() == []


def test_initials_and_units_match_however_they_are_spaced():
    find = finder({"pattern": "u.s. steel", "ignore_case": True}, {"pattern": "J.P. 16 GB"})
    texts = ["U.S. Steel", "u.s. steel", "U. S. STEEL", "J. P. 16GB", "J.P. 16 GB"]
    assert names(find, *texts, "j.p. 16 GB") == texts


def test_a_rule_may_ignore_case_and_then_loses_to_an_exact_one():
    find = finder(
        {"pattern": "große Straße", "ignore_case": True},
        {"pattern": "Apple", "ignore_case": True, "label": "per"},
        {"pattern": "apple", "label": "O"},
        {"regex": "kb-[0-9]", "ignore_case": True, "label": "x"},
    )
    assert find("GROSSE STRASSE, APPLE, apple, KB-1") == [
        [("GROSSE STRASSE", "X"), ("APPLE", "PER"), ("apple", "O"), ("KB-1", "X")]
    ]


@pytest.mark.parametrize(
    ("regex", "text", "expected"),
    [
        ("KB-[0-9]{5}", "é KB-12345, KB-123456, XKB-12345 (KB-54321)", ["KB-12345", "KB-54321"]),
        ("^KB-[0-9]$", "KB-1 and KB-2", ["KB-1", "KB-2"]),
        ("^KB-[0-9]", "KB-1 and KB-2", ["KB-1"]),
        (r"[\w.+-]+@\w+(\.\w+)+", "To a.b+c@example.org.", ["a.b+c@example.org"]),
        (r"^KB-\d$|^RMA-\d$", "see KB-1 and RMA-2 now", ["KB-1", "RMA-2"]),
        (r"\d{2}|\d{2}-\d", "12-3, 45", ["12-3", "45"]),
        ("x|'.*?'", "'a' and 'b'", ["'a'", "'b'"]),
        ("cat|category", "a category of cat", ["category", "cat"]),
        (r"\d\d \d\d", "123 45 67", ["45 67"]),
        (r"order +#\d", "order\n\n#1, order\u2003 #2", ["order\n\n#1", "order\u2003 #2"]),
        (r"[a b]{3}\Q c\E", "a b c", ["a b c"]),
        ("Re: .*", "Re: the quay\nHello", ["Re: the quay"]),
        (r"\s*x*\b", "a x", ["x"]),
        ("(a+)+b", "a" * 5000, []),
    ],
)
def test_an_expression_takes_whole_tokens(regex, text, expected):
    assert names(finder({"regex": regex}), "", text, " ") == expected


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"regex": "(a"}, r"missing \)"),
        ({"regex": "a(?=b)"}, "look-ahead"),
        ({"pattern": "<b>"}, "no word or sign"),
    ],
)
def test_a_rule_that_cannot_run_is_named(record, cause):
    with pytest.raises(InputError, match=f"record 1: .*{cause}"):
        finder({"pattern": "a"}, record)


def test_a_long_chain_of_overlaps_is_taken_from_the_left():
    assert names(finder({"pattern": "ha ha"}), "ha " * 20_001) == ["ha ha"] * 10_000


@pytest.mark.parametrize("seed", range(4))
def test_the_longest_match_wins_as_in_a_plain_search(seed):
    draw = random.Random(seed)

    def words(most):
        return " ".join(draw.choices(["a", "b", "A", "ab"], k=draw.randint(1, most)))

    rules = [{"pattern": words(4), "ignore_case": n > 7, "label": f"L{n}"} for n in range(12)]

    def plainly(text):
        tokens, found, taken = text.split(), [], set()
        candidates = sorted(
            (-len(rule["pattern"].split()), first, number)
            for number, rule in enumerate(rules)
            for first in range(len(tokens))
            if re.match(f"{rule['pattern']}( |$)", " ".join(tokens[first:]), re.I * (number > 7))
        )
        for minus_length, first, number in candidates:
            own = range(first, first - minus_length)
            if taken.isdisjoint(own):
                taken.update(own)
                found.append((first, " ".join(tokens[first : own.stop]), f"L{number}"))
        return [each[1:] for each in sorted(found)]

    texts = [words(40) for _ in range(60)]
    assert finder(*rules)(*texts) == list(map(plainly, texts))
