import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from gru_tagger.text.tokenizer import code_points, encode, tokenize
from gru_tagger.text.windows import OVERLAP, STRIDE, UNCUT_TOKENS, cut_windows, pack_rows
from gru_tagger.tokens import token_offsets

AWKWARD = [
    *"aZé9.,:-'/ \t\n\0\x1f\x85\xa0\u3000\u200b\u200d\xad\ufeff\u2028\u0301\ufe0f高はก한क्🎉🏽",
    *["\r\n", "👩‍🚀", "U.S.", "3.5", "http://a.b/c", "...", "Oslo"],
]
TEXTS = st.lists(st.lists(st.sampled_from(AWKWARD), max_size=25).map("".join), max_size=4)


def tokens_of(texts):
    return tokenize(tf.constant(encode(texts), tf.string))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS)
def test_graph_offsets_count_code_points_and_equal_the_hosts(texts):
    tokens = tokens_of(texts)
    every = tf.range(len(tokens.piece))
    start, end = tokens.offsets(every, every, code_points)
    found = np.stack([tokens.document, start, end], axis=1).tolist()
    assert found == [[i, *span] for i, text in enumerate(texts) for span in token_offsets(text)]
    words = [word.decode() for word in tf.gather(tokens.words, tokens.piece).numpy()]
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


def test_windows_cover_each_document_and_depend_on_it_alone():
    random = np.random.default_rng(0)
    sizes = [0, 1, UNCUT_TOKENS, UNCUT_TOKENS + 1, 0, 300, 2500, 40]
    words, odds = ["Ada", "and", ",", ".", "\nIt"], [0.3, 0.64, 0.03, 0.02, 0.01]
    texts = [" ".join(random.choice(words, size, p=odds)) for size in sizes]
    together = np.stack(cut_windows(tokens_of(texts))[:4], axis=1)
    alone = [np.stack(cut_windows(tokens_of([text]))[:4], axis=1) for text in texts]
    origins = np.cumsum([0, *sizes[:-1]])
    assert (
        together.tolist()
        == np.vstack([w + o for w, o in zip(alone, origins, strict=True)]).tolist()
    )
    assert [len(windows) for windows in alone[:4]] == [0, 1, 1, 2]
    start, stop, core_start, core_stop = together.T
    assert [0, *core_stop] == [*core_start, sum(sizes)]
    assert set(core_start - start) == {0, OVERLAP}
    assert (stop - start).max() <= 2 * (STRIDE + OVERLAP)


@pytest.mark.parametrize("count", [1, 3, 700])
def test_packed_windows_never_share_a_cell(count):
    lengths = np.random.default_rng(count).integers(1, 60, count).astype("int32")
    row, step, shape = (x.numpy() for x in pack_rows(tf.constant(lengths)))
    grid = np.zeros(shape, int)
    for index, length in enumerate(lengths):
        grid[step[index] : step[index] + length, row[index]] += 1
    assert grid.max() == 1 and grid.sum() == lengths.sum()
    assert count < 700 or grid.mean() > 0.9
