"""Finding any number of phrases at once, by walking a tree of their words from every token."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf
import tensorflow_text

from gru_tagger.errors import InputError
from gru_tagger.rules.rule import Rule
from gru_tagger.text.normalising import PlainForms
from gru_tagger.text.ranges import indices
from gru_tagger.text.tokenizer import Tokens, encode, tokenize
from gru_tagger.tokens import TextRules

_AS_WRITTEN, _ANY_CASE = 1, 2  # the tree's roots; node 0 and word 0 are none
_LOOK_ALIKES = {"'": "[\u2018\u2019]", '"': "[\u201c\u201d]", "-": "[\u2010\u2013]"}
_INITIALS = re.compile(r"\b[A-Za-z]\.(?: ?[A-Za-z]\.)+")
_BEFORE_UNIT = re.compile(r"(?<=[0-9]) (?=[A-Za-z])")


class Matches(NamedTuple):
    """Inclusive ranges of tokens, each with the number of its rule."""

    first: tf.Tensor
    last: tf.Tensor
    rule: tf.Tensor

    @classmethod
    def none(cls) -> "Matches":
        return cls(*[tf.zeros([0], tf.int32)] * 3)

    def plus(self, other: "Matches") -> "Matches":
        return Matches(*(tf.concat(pair, 0) for pair in zip(self, other, strict=True)))

    def at(self, places: tf.Tensor) -> "Matches":
        return Matches(*(tf.gather(column, places) for column in self))


class Phrases(tf.Module):
    """Phrases are cut into tokens as a text is, and compared in their plain form."""

    def __init__(self, rules: Sequence[Rule], text_rules: TextRules) -> None:
        super().__init__()
        self.plain_forms = PlainForms()
        spelled = [(n, text) for n, rule in enumerate(rules) for text in sorted(_spellings(rule))]
        owner = np.array([number for number, _ in spelled])
        ignores_case = np.array([rule.ignore_case for rule in rules])[owner]
        self._roots = [_AS_WRITTEN, _ANY_CASE] if ignores_case.any() else [_AS_WRITTEN]
        tokens = tokenize(encode(text for _, text in spelled), text_rules)
        edges = tokens.first_token.numpy()
        if len(empty := np.flatnonzero(np.diff(edges) == 0)):
            raise InputError(f"{rules[owner[empty[0]]].place}: the pattern holds no word or sign.")

        words, word_of_form = tf.unique(tf.reshape(self._forms(tokens.words), [-1]))
        form = tokens.word.numpy() + len(tokens.words) * ignores_case[tokens.document.numpy()]
        self._word_count = len(words) + 1
        self.words = _table(words, np.arange(1, self._word_count))
        roots = np.where(ignores_case, _ANY_CASE, _AS_WRITTEN)
        branches, ends = self._grow(word_of_form.numpy()[form] + 1, edges, roots)
        self.branches = _table(branches, np.arange(len(branches)) + _ANY_CASE + 1)
        nodes, first = np.unique(ends, return_index=True)
        self.rule_ending_at = _table(nodes, owner[first], -1)

    def __call__(self, tokens: Tokens) -> Matches:
        """Every match, those that overlap too."""
        count = tf.size(tokens.word)
        word = tf.gather(self.words.lookup(self._forms(tokens.words)), tokens.word, axis=1)
        word = tf.reshape(word, [-1])  # the tokens once for each root

        def walk(depth: tf.Tensor, start: tf.Tensor, node: tf.Tensor, found: Matches) -> tuple:
            node = self.branches.lookup(node * self._word_count + tf.gather(word, start + depth))
            alive = indices(node > 0)
            start, node = tf.gather(start, alive), tf.gather(node, alive)
            first, rule = start % count, tf.cast(self.rule_ending_at.lookup(node), tf.int32)
            found = found.plus(Matches(first, first + depth, rule).at(indices(rule >= 0)))
            goes_on = indices(first + depth + 1 < tokens.text_stop(first))
            return depth + 1, tf.gather(start, goes_on), tf.gather(node, goes_on), found

        start, vector = indices(word > 0), tf.TensorShape([None])
        root = tf.gather(tf.constant(self._roots, tf.int64), start // tf.maximum(count, 1))
        return tf.while_loop(
            lambda _, start, *__: tf.size(start) > 0,
            walk,
            (0, start, root, Matches.none()),
            (tf.TensorShape([]), vector, vector, Matches(vector, vector, vector)),
        )[-1]

    def _forms(self, words: tf.Tensor) -> tf.Tensor:
        """`[roots, words]`: each word as the phrases under each root spell it."""
        words = self.plain_forms(words)
        for plain, others in _LOOK_ALIKES.items():
            words = tf.where(tf.strings.regex_full_match(words, others), plain, words)
        if _ANY_CASE not in self._roots:
            return words[None]
        return tf.stack([words, tensorflow_text.case_fold_utf8(words)])

    def _grow(
        self, word: np.ndarray, edges: np.ndarray, roots: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The parent and word of each new node as one number, and each phrase's last node."""
        node, lengths = roots.astype(np.int64), np.diff(edges)
        growing, levels, nodes = np.arange(len(node)), [], _ANY_CASE + 1
        for depth in range(lengths.max()):
            growing = growing[lengths[growing] > depth]
            keys = node[growing] * self._word_count + word[edges[growing] + depth]
            level, child = np.unique(keys, return_inverse=True)
            node[growing] = nodes + child
            levels.append(level)
            nodes += len(level)
        return np.concatenate(levels), node


def _spellings(rule: Rule) -> set[str]:
    """Elsewhere spaces change no token, but "U.S." and "16GB" are one each."""
    texts = {rule.text, _BEFORE_UNIT.sub("", rule.text)}
    if "." in rule.text and _INITIALS.search(rule.text):
        case = str.upper if rule.ignore_case else str
        texts |= {_INITIALS.sub(lambda m: case(m[0].replace(" ", "")), text) for text in texts}
        texts |= {_INITIALS.sub(lambda m: m[0].replace(".", ". "), text) for text in texts}
    return texts


def _table(keys: np.ndarray, values: np.ndarray, missing: int = 0) -> tf.lookup.StaticHashTable:
    pairs = tf.lookup.KeyValueTensorInitializer(keys, values.astype(np.int64))
    return tf.lookup.StaticHashTable(pairs, missing)
