import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from gru_tagger.settings import Windowing
from gru_tagger.text.normalising import PlainForms
from gru_tagger.text.tokenizer import code_points, encode, tokenize
from gru_tagger.text.windows import cut_windows
from gru_tagger.tokens import Gap, TextRules, token_offsets

PLAIN = TextRules(pattern_version=1, normalise=False)
MARKUP = [
    "**",
    "_",
    "[",
    "](",
    ")",
    '<a b="',
    '">',
    "</td>",
    "<p>",
    "&amp;",
    "&eacute;",
    "&nbsp;",
    "-\n",
]

AWKWARD = [
    *"aZé9.,:-'/ \t\n\0\x1f\x85\xa0\u3000\u200b\u200d\xad\ufeff\u2028\u0301\ufe0f高はก한क्🎉🏽",
    *["\r\n", "👩‍🚀", "U.S.", "3.5", "http://a.b/c", "...", "Oslo"],
]
TEXTS = st.lists(st.lists(st.sampled_from(AWKWARD), max_size=25).map("".join), max_size=4)


def tokens_of(texts, rules=PLAIN):
    return tokenize(encode(texts), rules)


def offsets_of(tokens, measure=code_points):
    every = tf.range(len(tokens.word))
    return np.stack([tokens.document, *tokens.offsets(every, every, measure)], axis=1).tolist()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS)
def test_graph_offsets_count_code_points_and_equal_the_hosts(texts):
    tokens = tokens_of(texts)
    found = offsets_of(tokens)
    assert found == [[i, *span] for i, text in enumerate(texts) for span in token_offsets(text)]
    words = [word.decode() for word in tf.gather(tokens.words, tokens.word).numpy()]
    assert words == [texts[row][start:end] for row, start, end in found]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("the U.S. and Oslo's", "the U.S. and Oslo ' s"),
        ("Paris-based, A320: $3.50", "Paris - based , A320 : $ 3.50"),
        ("高勇1963年", "高 勇 1963 年"),
        ("Zoe\u0308\xa0👩‍🚀 (https://a.org/b?c=1).", "Zoe\u0308 👩‍🚀 ( https://a.org/b?c=1 ) ."),
    ],
)
def test_tokens(text, words):
    assert [text[start:end] for start, end in token_offsets(text)] == words.split(" ")


@pytest.mark.parametrize("size", [Windowing(), Windowing(120, 60, across_sentences=True)])
def test_windows_cover_each_document_and_depend_on_it_alone(size):
    random = np.random.default_rng(0)
    sizes = [0, 1, size.uncut_tokens, size.uncut_tokens + 1, 0, 300, 2500, 40]
    words, odds = ["Ada", "and", ",", ".", "\nIt"], [0.3, 0.64, 0.03, 0.02, 0.01]
    texts = [" ".join(random.choice(words, n, p=odds)) for n in sizes]
    together = np.stack(cut_windows(tokens_of(texts), size)[:4], axis=1)
    alone = [np.stack(cut_windows(tokens_of([text]), size)[:4], axis=1) for text in texts]
    origins = np.cumsum([0, *sizes[:-1]])
    assert (
        together.tolist()
        == np.vstack([w + o for w, o in zip(alone, origins, strict=True)]).tolist()
    )
    assert [len(windows) for windows in alone[:4]] == [0, 1, 1, 2]
    start, stop, core_start, core_stop = together.T
    assert [0, *core_stop] == [*core_start, sum(sizes)]
    assert set(core_start - start) == {0, size.overlap}
    assert (stop - start).max() <= 2 * (size.stride + size.overlap)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(AWKWARD + MARKUP * 3), max_size=25).map("".join), max_size=3)
)
def test_offsets_stay_true_around_markup(texts):
    tokens = tokens_of(texts, TextRules())
    words = tf.gather(tokens.words, tokens.word).numpy().tolist()
    assert words == [texts[row][start:end].encode() for row, start, end in offsets_of(tokens)]
    assert words == [
        texts[row].encode()[a:b] for row, a, b in offsets_of(tokens, tf.strings.length)
    ]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("**Ada Byron**, *Oslo*, __Eve__ and _Bo_ ***Al***", "Ada Byron , Oslo , Eve and Bo Al"),
        ("https://a.b/St._Mary_(O)x &shy;", "https://a.b/St._Mary_(O)x &shy;"),
        ("a_b_c 2*3*4\n* one * two", "a _ b _ c 2 * 3 * 4 * one * two"),
        ('[Ada](http://a.b/x_(y) "Her") [1] (a)', "Ada [ 1 ] ( a )"),
        ('<P class="é 北 😀">Ada<br/>ran <ada@b.c> <a b c>', "Ada ran < ada @ b . c > < a b c >"),
        ("Ren&eacute;e&nbsp;AT&amp;T O&#39;Neil &#xE9; R&D;", "Renée AT & T O ' Neil é R & D ;"),
        (
            "Mitsu-\nbishi Paris-\nbased 5-\nyear Nord-\nEst",
            "Mitsubishi Paris - based 5 - year Nord - Est",
        ),
        ("Chris\u00adtopher Pﬁzer Ｏｓｌｏ", "Christopher Pfizer Oslo"),
    ],
)
def test_what_the_network_reads(text, read):
    tokens = tokens_of([text], TextRules())
    assert b" ".join(tf.gather(PlainForms()(tokens.words), tokens.word).numpy()).decode() == read


def test_a_gap_is_its_widest_part():
    tokens = tokens_of(["a b,\t c \n d\r\n\r\ne<i>-</td>f</tr>g\n \nh\n\n", "i"], TextRules())
    expected = "LINE SPACE NONE TAB LINE BLANK_LINE NONE TAB LINE BLANK_LINE LINE"
    assert " ".join(Gap(gap).name for gap in tokens.gap.numpy()) == expected


def test_the_newest_emoji_and_ideographs_are_tokens_of_their_own_everywhere():
    points = [*range(0x1F300, 0x1FB00), *range(0x20A0, 0x20D0), 0x2B73A, 0x323B0]
    texts = [f"Oslo{chr(point)}a" for point in points]
    found = offsets_of(tokens_of(texts, TextRules()))
    assert found == [[i, *span] for i, text in enumerate(texts) for span in token_offsets(text)]
    assert len(found) == 3 * len(texts)
