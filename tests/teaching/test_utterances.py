import random

import pytest

from gru_tagger.teaching.utterances import utterances
from gru_tagger.tokens import token_offsets

LINE = "the ship that had left on Monday reached New"


def spoken(text):
    return [" ".join(words) for words in utterances(text, token_offsets(text))]


@pytest.mark.parametrize("seed", range(20))
def test_utterances_hold_every_token_once(seed):
    pieces = ["word ", "Mr. ", ". ", "\n", "\n\n", "語", "。", LINE]
    text = "".join(random.Random(seed).choices(pieces, [9, 1, 2, 2, 1, 2, 1, 2], k=300))
    assert " ".join(spoken(text)).split() == [text[a:b] for a, b in token_offsets(text)]


def test_a_wrapped_sentence_is_read_whole_and_other_lines_apart():
    assert spoken(f"News\n{LINE}\nYork.\n{LINE}\n\nEnd") == ["News", f"{LINE} York .", LINE, "End"]


def test_a_long_line_is_cut_at_a_sentence_end_but_not_after_a_title():
    assert [len(each.split()) for each in spoken("so " * 50 + "Mr. Li left. Then")] == [55, 1]
    assert [len(each.split()) for each in spoken("語" * 50 + "。語")] == [51, 1]
