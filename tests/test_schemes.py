import random

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics.sequence_labeling import get_entities

from gru_tagger.schemes import (
    TokenSpan,
    detect_scheme,
    spans_to_tags,
    split_tag,
    strict_spans,
    tags_to_spans,
)

PREFIXES = {"IOB2": "BI", "IOB1": "BI", "IO": "I", "BIOES": "BIES", "BILOU": "BILU", "BMES": "BMES"}


def random_sentences(scheme):
    rng = random.Random(0)
    tags = ["O", "O", *(f"{p}-{label}" for p in PREFIXES[scheme] for label in ("PER", "a-b"))]
    return [rng.choices(tags, k=rng.randint(1, 8)) for _ in range(1500)]


def as_bioes(tags):
    """seqeval's default mode misreads L- and U-, and neither mode knows M-."""
    return [tag[0].translate(str.maketrans("MLU", "IES")) + tag[1:] for tag in tags]


@pytest.mark.parametrize("scheme", PREFIXES)
def test_lenient_spans_are_those_of_seqevals_default_mode(scheme):
    for tags in random_sentences(scheme):
        expected = [(first, last + 1, label) for label, first, last in get_entities(as_bioes(tags))]
        assert tags_to_spans(tags) == expected, tags


@pytest.mark.parametrize(
    ("scheme", "theirs"),
    [
        ("IOB2", "IOB2"),
        ("IOB1", "IOB1"),
        ("IO", "IOB1"),
        ("BIOES", "IOBES"),
        ("BILOU", "BILOU"),
        ("BMES", "IOBES"),
    ],
)
def test_strict_spans_are_those_of_seqevals_strict_mode(scheme, theirs):
    for tags in random_sentences(scheme):
        given = as_bioes(tags) if scheme == "BMES" else tags
        found = seqeval_schemes.Tokens(given, getattr(seqeval_schemes, theirs)).entities
        assert strict_spans(tags, scheme) == [(e.start, e.end, e.tag) for e in found], tags


def test_spans_survive_a_round_trip_through_tags():
    for tags in random_sentences("BIOES"):
        spans = tags_to_spans(tags)
        assert strict_spans(spans_to_tags(spans, len(tags)), "IOB2") == spans


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("B-X I-X O B-Y", "IOB2"),
        ("B-X O B-X O I-Y I-Y O B-Y", "IOB2"),
        ("I-X B-X O I-Y", "IOB1"),
        ("I-X O " * 9 + "B-X", "IOB1"),
        ("I-X I-X O I-Y", "IO"),
        ("I-X E-X", "IOE"),
        ("S-X B-Y E-Y", "BIOES"),
        ("U-X", "BILOU"),
        ("B-X M-X E-X", "BMES"),
        ("O O", "IOB2"),
    ],
)
def test_detects_the_scheme_despite_a_few_slips(tags, scheme):
    assert detect_scheme([tags.split()]) == scheme


def test_tags_without_a_prefix_keep_their_first_letter():
    assert split_tag("LOC") == ("", "LOC")
    assert tags_to_spans(["LOC", "LOC", "O"]) == [TokenSpan(0, 2, "LOC")]
