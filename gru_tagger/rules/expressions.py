"""Finding regular expressions with RE2, as runs of whole tokens."""

import re
from collections.abc import Sequence

import tensorflow as tf

from gru_tagger.errors import InputError
from gru_tagger.rules.phrases import Matches
from gru_tagger.rules.rule import Rule
from gru_tagger.text.ranges import indices, spread
from gru_tagger.text.tokenizer import Tokens
from gru_tagger.tokens import Gap

MAX_EXPRESSIONS = 2000
_RETRIED_TOKENS = 12  # the longest match that is still found behind another
_BLANK_FOR = {Gap.NONE: "", Gap.SPACE: " ", Gap.TAB: " ", Gap.LINE: "\n", Gap.BLANK_LINE: "\n"}
_EDGE = "\x02"  # a control character, so in no token
# The parts of an expression: a run of spaces, a quotation, an escape, a class, or a character.
_PART = re.compile(
    r"(?:\\? |\\t)+|\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]\\])*\]|[*+]\?|.", re.S
)
_SPACES = (" ", "\\ ", "\\t")


class Expressions:
    """They see the tokens as written, with one space or one line break for each gap."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        if len(rules) > MAX_EXPRESSIONS:
            raise InputError(
                f"{rules[MAX_EXPRESSIONS].place}: past the limit of {MAX_EXPRESSIONS:,} "
                "expressions. Names need none: give each as a pattern."
            )
        self._patterns = [_checked_pattern(rule) for rule in rules]
        self._may_stop_early = [_may_stop_early(pattern) for pattern in self._patterns]

    def __call__(self, tokens: Tokens) -> Matches:
        every = tf.range(tf.size(tokens.word))
        opens_text = tf.equal(tf.gather(tokens.first_token, tokens.document), every)
        gap = tf.where(opens_text, Gap.NONE.value, tokens.gap)
        pieces = tf.gather([_BLANK_FOR[kind] for kind in Gap], gap)
        pieces += tf.gather(tokens.words, tokens.word)
        texts = tf.strings.unsorted_segment_join(
            pieces, tokens.document, tf.size(tokens.first_token) - 1
        )
        # Offsets count bytes through all the texts.
        ends = tf.cumsum(tf.strings.length(pieces))
        starts = ends - tf.gather(tf.strings.length(tokens.words), tokens.word)

        start, end, rule = self._search(texts)
        first, last = tf.searchsorted(ends, start, side="right"), tf.searchsorted(starts, end) - 1
        touching = indices((first <= last) & (start < end))
        found = Matches(first, last, rule).at(touching)
        is_whole = tf.gather(starts, found.first) >= tf.gather(start, touching)
        is_whole &= tf.gather(ends, found.last) <= tf.gather(end, touching)

        # RE2 knows nothing of tokens, so a match that splits one may have hidden a whole one.
        is_sure = is_whole & ~tf.gather(self._may_stop_early, found.rule)

        def retried() -> Matches:
            runs = _runs_starting_in(found.at(indices(~is_sure)), tokens)
            start = tf.gather(starts, runs.first)
            length = tf.gather(ends, runs.last) - start
            written = tf.strings.substr(tf.strings.reduce_join(texts), start, length)
            parts = tf.dynamic_partition(written, runs.rule, len(self._patterns))
            fits = list(map(tf.strings.regex_full_match, parts, self._patterns))
            return runs.at(indices(tf.concat(fits, 0)))  # runs are in the order of their rules

        hidden = tf.cond(tf.reduce_all(is_sure), Matches.none, retried)
        return found.at(indices(is_whole)).plus(hidden)

    def _search(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The start, end and rule of each expression's matches, in the order of the rules."""
        edges: list[tf.Tensor] = []
        for pattern in self._patterns:
            with tf.control_dependencies(edges[-1:]):  # one copy of the texts at a time
                marked = tf.strings.regex_replace(texts, pattern, rf"{_EDGE}\0{_EDGE}")
            joined = tf.strings.reduce_join(marked, 0, keepdims=True)
            parts = tf.raw_ops.StringSplitV2(input=joined, sep=_EDGE).values
            edges.append(tf.cumsum(tf.strings.length(parts))[:-1])
        start, end = tf.unstack(tf.reshape(tf.concat(edges, 0), [-1, 2]), axis=1)
        return start, end, spread(tf.concat(tf.shape_n(edges), 0) // 2)[0]


def _runs_starting_in(matches: Matches, tokens: Tokens) -> Matches:
    """Every short run of tokens that starts within one of the matches."""
    owner, offset = spread(matches.last - matches.first + 1)
    first, rule = tf.gather(matches.first, owner) + offset, tf.gather(matches.rule, owner)
    # One token may hold many matches of one expression.
    distinct = tf.unique(tf.bitcast(tf.stack([first, rule], axis=1), tf.int64)).y
    first, rule = tf.unstack(tf.bitcast(distinct, tf.int32), axis=1)
    owner, offset = spread(tf.minimum(tokens.text_stop(first) - first, _RETRIED_TOKENS))
    first = tf.gather(first, owner)
    return Matches(first, first + offset, tf.gather(rule, owner))


def _may_stop_early(expression: str) -> bool:
    """RE2 takes the first alternative that fits, not the longest. A lazy one is meant to."""
    parts = set(_PART.findall(expression))
    return "|" in parts and parts.isdisjoint(["*?", "+?", "^", "$"])


def _rewritten(expression: str) -> str:
    parts = _PART.findall(expression)
    if {"^", "$"} <= set(parts) and not re.search(r"\(\?[isU]*m", expression):
        parts = [part for part in parts if part not in ("^", "$")]  # every rule means as much
    return "".join(r"\s" if part.startswith(_SPACES) else part for part in parts)


def _checked_pattern(rule: Rule) -> str:
    pattern = "(?i)" * rule.ignore_case + _rewritten(rule.text)
    try:
        tf.strings.regex_full_match("", pattern)
    except tf.errors.InvalidArgumentError as error:
        cause = error.message.rpartition(", error: ")[2].partition(" [Op:")[0]
        raise InputError(
            f"{rule.place}: not a regular expression that RE2 can run: {cause}. RE2 has no "
            r"look-ahead, look-behind or back-references, and writes \u00e9 as \x{e9}."
        ) from error
    return pattern
