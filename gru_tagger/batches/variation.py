"""Varying the text anew in every epoch, so that the network learns more than its corpus shows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from gru_tagger.batches.arrays import changes, ranges
from gru_tagger.batches.examples import Examples
from gru_tagger.model.tagset import TagSet
from gru_tagger.text.features import lower_case
from gru_tagger.text.tokenizer import DASH_WORD, HYPHEN_WORD
from gru_tagger.tokens import Gap

AS_WRITTEN, LOWER, UPPER, TITLE, ALL_TITLE = CASES = range(5)
_LINE_ODDS = 0.08  # of a break before each token of a wrapped row
_SMALL_WORDS = "a|an|the|and|but|or|of|in|on|at|to|for|by|as|with|from"
_ENDINGS = "s|t|d|m|ll|re|ve"  # of "Ada's" and "don't"


@dataclass(frozen=True)
class Variation:
    """How often each kind of variation is applied."""

    split: float = 0.1  # documents shown a sentence at a time
    joined: float = 0.3  # lone sentences shown with their neighbours, as one document
    run_on: float = 0.3  # rows whose line breaks between sentences become spaces
    wrapped: float = 0.05  # rows with line breaks anywhere
    hyphened: float = 0.15  # rows with hyphens for dashes, as some corpora space every hyphen
    recased: float = 0.025  # rows in lower, upper or title case
    case_odds: tuple[float, ...] = (0.45, 0.3, 0.15, 0.1)  # of each of `CASES` but the first
    swapped: float = 0.2  # names replaced, throughout a row, by another of their label
    # Words that lose their learned vector, as rare words do more often. By default 0.3, or 0.7
    # where frozen vectors cover the text, since those carry over better to new names.
    forgotten: float | None = None
    unseen: float = 0.05  # words that lose their frozen vector too


class Rows(NamedTuple):
    """Some rows end to end, with an entry a token."""

    row: np.ndarray  # from 0, ascending
    source: np.ndarray  # the token's index in the examples
    word: np.ndarray
    case: np.ndarray
    gap: np.ndarray
    tag: np.ndarray

    @classmethod
    def of(cls, examples: Examples, starts: np.ndarray, lengths: np.ndarray) -> "Rows":
        source, row = ranges(starts, lengths), np.repeat(np.arange(len(starts)), lengths)
        gap = np.where(changes(row), Gap.LINE, examples.gap[source])
        case = np.full_like(row, AS_WRITTEN)
        return cls(row, source, examples.word[source], case, gap, examples.tag[source])

    def chosen(self, share: float, random: np.random.Generator) -> np.ndarray:
        """The tokens of a random share of the rows."""
        return (random.random(self.row[-1] + 1) < share)[self.row]


def vary(rows: Rows, examples: Examples, variation: Variation, random: np.random.Generator) -> Rows:
    rows = _run_on(rows, examples.words, variation.run_on, random)
    rows = _swap_names(rows, examples.tagset, variation.swapped, random)
    rows = _wrap(rows, variation.wrapped, random)
    rows = _hyphenate(rows, variation.hyphened, random)
    return _recase(rows, variation.recased, variation.case_odds, random)


def in_case(words: np.ndarray, case: np.ndarray) -> tf.Tensor:
    """Each word in its one of `CASES`."""
    upper = tf.strings.upper(words, encoding="utf-8")
    initial = tf.strings.upper(tf.strings.substr(words, 0, 1, "UTF8_CHAR"), encoding="utf-8")
    title = initial + tf.strings.regex_replace(words, "^.", "", replace_global=False)

    def title_but(pattern: str) -> tf.Tensor:
        return tf.where(tf.strings.regex_full_match(words, pattern), words, title)

    titles = [title_but(f"{_SMALL_WORDS}|{_ENDINGS}"), title_but(_ENDINGS)]
    return tf.gather(tf.stack([words, lower_case(words), upper, *titles], 1), case, batch_dims=1)


def _run_on(rows: Rows, words: np.ndarray, share: float, random: np.random.Generator) -> Rows:
    breaks = np.flatnonzero(
        (rows.gap >= Gap.LINE) & ~changes(rows.row) & rows.chosen(share, random)
    )
    after_stop = np.isin(words[rows.word[breaks - 1]], [b".", b"?", b"!", b'"'])
    gap = rows.gap.copy()
    gap[breaks[after_stop]] = Gap.SPACE
    return rows._replace(gap=gap)


def _wrap(rows: Rows, share: float, random: np.random.Generator) -> Rows:
    breaks = rows.chosen(share, random) & (random.random(len(rows.gap)) < _LINE_ODDS)
    return rows._replace(gap=np.where(breaks & (rows.gap == Gap.SPACE), Gap.LINE, rows.gap))


def _hyphenate(rows: Rows, share: float, random: np.random.Generator) -> Rows:
    dashes = rows.chosen(share, random) & (rows.word == DASH_WORD)
    return rows._replace(word=np.where(dashes, HYPHEN_WORD, rows.word))


def _recase(rows: Rows, share: float, odds: tuple[float, ...], random: np.random.Generator) -> Rows:
    case = random.choice(CASES, rows.row[-1] + 1, p=(0.0, *odds))[rows.row]
    return rows._replace(case=np.where(rows.chosen(share, random), case, AS_WRITTEN))


def _swap_names(rows: Rows, tagset: TagSet, share: float, random: np.random.Generator) -> Rows:
    # A unit is an entity, or one token outside any.
    starts = np.flatnonzero(~tagset.goes_back(rows.tag))
    lengths = np.diff(starts, append=len(rows.tag))
    entities = np.flatnonzero(rows.tag[starts])
    firsts = starts[entities]
    leader, donor = _donors(rows, firsts, lengths[entities], tagset, share, random)
    swapped = donor >= 0
    units, donors = entities[swapped], entities[donor[swapped]]

    new_starts, new_lengths = starts.copy(), lengths.copy()
    new_starts[units], new_lengths[units] = starts[donors], lengths[donors]
    # "Ada Byron ... Byron" keeps its pattern, from which document memory learns.
    short = entities[swapped & (lengths[entities] == 1) & (lengths[entities[leader]] > 1)]
    new_starts[short] += new_lengths[short] - 1
    new_lengths[short] = 1

    taken = Rows(*(column[ranges(new_starts, new_lengths)] for column in rows))
    new_places = np.cumsum(new_lengths) - new_lengths
    taken.tag[new_places[short]] = rows.tag[starts[short]]
    gap = np.minimum(taken.gap, Gap.SPACE)
    is_own = np.repeat(new_starts == starts, new_lengths)
    gap[is_own] = taken.gap[is_own]
    gap[new_places] = rows.gap[starts]
    return taken._replace(row=np.repeat(rows.row[starts], new_lengths), gap=gap)


def _donors(
    rows: Rows,
    firsts: np.ndarray,
    lengths: np.ndarray,
    tagset: TagSet,
    share: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """For each entity: its name's first mention in the row, and the entity to replace it, or -1.

    Entities of one label that end in the same word count as one name.
    """
    label = tagset.label(rows.tag[firsts])
    keys = np.stack([rows.row[firsts], label, rows.word[firsts + lengths - 1]], axis=1)
    _, leaders, name = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    donors = leaders.copy()
    for number in np.unique(label):
        alike = label[leaders] == number
        donors[alike] = random.permutation(leaders[alike])
    donors[random.random(len(leaders)) >= share] = -1
    return leaders[name], donors[name]
