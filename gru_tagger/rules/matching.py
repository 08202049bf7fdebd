"""Which of the rules' matches stand, inside the graph."""

from collections.abc import Sequence

import tensorflow as tf

from gru_tagger.rules.expressions import Expressions
from gru_tagger.rules.phrases import Matches, Phrases
from gru_tagger.rules.rule import Rule, merged_labels
from gru_tagger.schemes import OUTSIDE
from gru_tagger.text.ranges import indices
from gru_tagger.text.tokenizer import Tokens
from gru_tagger.tokens import TextRules

NO_ENTITY = -1


class Matcher(tf.Module):
    """The longest match wins, then the leftmost, then the most exact rule, then the first.

    Attributes:
        labels: The network's labels, then the rules' own.
        label_of_rule: Each rule's index in `labels`, or `NO_ENTITY`.
    """

    def __init__(self, rules: Sequence[Rule], text_rules: TextRules, labels: Sequence[str]) -> None:
        super().__init__()
        self.labels, meant = merged_labels(labels, rules)
        rules = sorted(rules, key=lambda rule: (rule.is_regex, rule.ignore_case))
        phrases = [rule for rule in rules if not rule.is_regex]
        self._phrase_count, expressions = len(phrases), rules[len(phrases) :]
        self._expressions = Expressions(expressions) if expressions else None
        self.phrases = Phrases(phrases, text_rules) if phrases else None
        number = {label: n for n, label in enumerate(self.labels)} | {OUTSIDE: NO_ENTITY}
        self.label_of_rule = tf.constant([number[meant[rule.label]] for rule in rules])

    def __call__(self, tokens: Tokens) -> tuple[Matches, tf.Tensor]:
        """The matches that stand, in no order, and whether each token is in one."""
        found = Matches.none() if self.phrases is None else self.phrases(tokens)
        if self._expressions is not None:
            first, last, rule = self._expressions(tokens)
            found = found.plus(Matches(first, last, rule + self._phrase_count))
        return _longest_first(found, tf.size(tokens.word), tf.size(self.label_of_rule))


def touches(first: tf.Tensor, last: tf.Tensor, taken: tf.Tensor) -> tf.Tensor:
    """Whether each range of tokens holds one that is taken."""
    before = tf.cumsum(tf.pad(tf.cast(taken, tf.int32), [[1, 0]]))
    return tf.gather(before, last + 1) > tf.gather(before, first)


def _longest_first(found: Matches, count: tf.Tensor, rules: tf.Tensor) -> tuple[Matches, tf.Tensor]:
    lengths = found.last - found.first + 1

    def take(length: tf.Tensor, kept: Matches, taken: tf.Tensor) -> tuple:
        own = found.at(indices(tf.equal(lengths, length)))
        own = own.at(indices(~touches(own.first, own.last, taken)))
        rule_at = tf.math.unsorted_segment_min(own.rule, own.first, count)
        first = indices(rule_at < rules)
        first = tf.gather(first, _leftmost_apart(first, length))
        opened = tf.math.unsorted_segment_sum(tf.ones_like(first), first, count + 1)
        closed = tf.math.unsorted_segment_sum(tf.ones_like(first), first + length, count + 1)
        taken |= tf.cumsum(opened - closed)[:-1] > 0
        kept = kept.plus(Matches(first, first + length - 1, tf.gather(rule_at, first)))
        return tf.reduce_max(tf.where(lengths < length, lengths, 0)), kept, taken

    vector = tf.TensorShape([None])
    return tf.while_loop(
        lambda length, *_: length > 0,
        take,
        (tf.reduce_max(lengths), Matches.none(), tf.zeros([count], tf.bool)),
        (tf.TensorShape([]), Matches(vector, vector, vector), vector),
    )[1:]


def _leftmost_apart(first: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    """Of ranges of one length in order, the indices of those that a scan from the left takes.

    Each points to the next that it does not overlap. Doubling those steps follows a chain as in
    "ha ha ha ha" in a few rounds.
    """
    count = tf.size(first)
    following = tf.searchsorted(first, tf.concat([first + length, [tf.int32.max]], 0))
    # One that overlaps none before it is surely taken.
    is_clear = tf.concat([[-length], first], 0)[:-1] + length <= first
    taken = tf.concat([tf.cast(is_clear, tf.int32), [1]], 0)

    def spread_on(_: tf.Tensor, taken: tf.Tensor, following: tf.Tensor) -> tuple:
        more = tf.maximum(taken, tf.math.unsorted_segment_max(taken, following, count + 1))
        return tf.reduce_any(more > taken), more, tf.gather(following, following)

    first_round = (~tf.reduce_all(is_clear), taken, following)
    return indices(tf.while_loop(lambda grew, *_: grew, spread_on, first_round)[1][:-1] > 0)
