"""Spells words out in phonemes with an encoder, a decoder and attention, trained on CMUdict."""

import lzma
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from fitting import fit, options

from gru_tagger import RecurrentEncoder

Phonemes = tuple[str, ...]
Lexicon = dict[str, set[Phonemes]]

DATA_FILE = "cmudict.dict.xz"
PADDING, EDGE, UNKNOWN = range(3)  # the edge both starts and ends a pronunciation
MOST_PHONEMES = 32


def read_lexicon(path: Path) -> Lexicon:
    """Each word's pronunciations, without stress. "read(2)" is a variant of "read"."""
    lexicon: Lexicon = defaultdict(set)
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for line in file:
            word, *phonemes = line.partition(" #")[0].split()
            lexicon[re.sub(r"\(\d+\)$", "", word)].add(tuple(p.rstrip("012") for p in phonemes))
    return dict(lexicon)


class Alphabet:
    """Numbers for the symbols of some sequences."""

    def __init__(self, sequences: Iterable[Sequence[str]]) -> None:
        self.symbols = ["<padding>", "<edge>", "<unknown>", *sorted(set().union(*sequences))]
        self._numbers = {symbol: number for number, symbol in enumerate(self.symbols)}

    def encode(self, sequences: Iterable[Sequence[str]]) -> tf.RaggedTensor:
        rows = [[self._numbers.get(symbol, UNKNOWN) for symbol in row] for row in sequences]
        values = np.concatenate(rows, dtype="int32")
        return tf.RaggedTensor.from_row_lengths(values, [len(row) for row in rows])

    def decode(self, numbers: list[int]) -> Phonemes:
        return tuple(self.symbols[n] for n in numbers[: [*numbers, EDGE].index(EDGE)])


class Pronouncer:
    """Learns a lexicon by teacher forcing, and decodes a phoneme at a time."""

    def __init__(self, lexicon: Lexicon, steps: int, units: int = 96) -> None:
        pairs = [(word, variant) for word in lexicon for variant in sorted(lexicon[word])]
        words, variants = zip(*pairs, strict=True)
        self.letters, self.phonemes = Alphabet(words), Alphabet(variants)
        embedding = partial(
            keras.layers.Embedding, output_dim=48, embeddings_initializer="orthogonal"
        )
        self._embed_letters = embedding(len(self.letters.symbols), mask_zero=True)
        self._embed_phonemes = embedding(len(self.phonemes.symbols))
        self._encoder = RecurrentEncoder(units, return_state=True)
        self._decoder = RecurrentEncoder(2 * units, bidirectional=False, return_state=True)
        self._attention = keras.layers.Attention()
        self._hidden = keras.layers.Dense(2 * units, activation="relu")
        self._logits = keras.layers.Dense(len(self.phonemes.symbols))

        letters, previous = keras.Input([None], dtype="int32"), keras.Input([None], dtype="int32")
        logits, _ = self._decode(previous, *self._encode(letters))
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=PADDING)
        fit(keras.Model([letters, previous], logits), self._batches(words, variants), loss, steps)

    def pronounce(self, words: Sequence[str]) -> list[Phonemes]:
        """The likeliest phoneme at each step, fed back in with the decoder's state."""
        encoded, state = self._encode(self.letters.encode(words).to_tensor())
        written = np.full((len(words), 1), EDGE, "int32")
        while written.shape[1] <= MOST_PHONEMES and not (written[:, 1:] == EDGE).any(axis=1).all():
            logits, state = self._decode(written[:, -1:], encoded, state)
            written = np.hstack([written, np.argmax(logits, axis=-1)], dtype="int32")
        return [self.phonemes.decode(row) for row in written[:, 1:].tolist()]

    def _encode(self, letters: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """A vector a letter, which carries the padding's mask on to attention, and a state."""
        return self._encoder(self._embed_letters(letters))

    def _decode(
        self, previous: tf.Tensor, encoded: tf.Tensor, state: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Logits for the phoneme after each of `previous`, and the state after the last."""
        queries, state = self._decoder(self._embed_phonemes(previous), initial_state=state)
        both = keras.ops.concatenate([queries, self._attention([queries, encoded])], axis=-1)
        return self._logits(self._hidden(both)), state

    def _batches(self, words: Sequence[str], variants: Sequence[Phonemes]) -> tf.data.Dataset:
        """The decoder reads the true phonemes one step late. Batches come in three widths."""
        letters, phonemes = self.letters.encode(words), self.phonemes.encode(variants)
        edge = tf.fill([len(words), 1], EDGE)
        columns = [letters, tf.concat([edge, phonemes], 1), tf.concat([phonemes, edge], 1)]
        lengths = np.maximum(letters.row_lengths(), phonemes.row_lengths() + 1)
        longest = lengths.max()
        table = np.stack([x.to_tensor(shape=[None, longest]) for x in columns], axis=1)
        widths = np.select([lengths <= 8, lengths <= 12], [8, 12], longest)
        buckets = [table[widths == width, :, :width] for width in np.unique(widths)]
        datasets = [
            tf.data.Dataset.from_tensor_slices(rows).shuffle(len(rows)).repeat().batch(256)
            for rows in buckets
        ]
        shares = [len(rows) / len(table) for rows in buckets]
        mixed = tf.data.Dataset.sample_from_datasets(datasets, shares)
        return mixed.map(lambda batch: ((batch[:, 0], batch[:, 1]), batch[:, 2]))


def letter_by_letter(lexicon: Lexicon, words: Sequence[str]) -> list[Phonemes]:
    """The baseline: each letter's commonest sound, in the words that have a sound a letter."""
    counts = Counter(
        pair
        for word, variants in lexicon.items()
        for variant in sorted(variants)
        if len(variant) == len(word)
        for pair in zip(word, variant, strict=True)
    )
    sound = dict(pair for pair, _ in reversed(counts.most_common()))
    return [tuple(sound[letter] for letter in word if letter in sound) for word in words]


def accuracy(lexicon: Lexicon, words: Sequence[str], guesses: Sequence[Phonemes]) -> float:
    """The share of words for which the guess is exactly one of their variants."""
    return sum(guess in lexicon[w] for w, guess in zip(words, guesses, strict=True)) / len(words)


def main() -> None:
    arguments = options(__doc__, DATA_FILE, steps=1500).parse_args()
    keras.utils.set_random_seed(0)

    lexicon = read_lexicon(arguments.data / DATA_FILE)
    words = random.sample(list(lexicon), len(lexicon))
    test_stop, dev_stop = len(words) * 10 // 100, len(words) * 12 // 100
    known = {word: lexicon[word] for word in words[dev_stop:]}
    pronouncer = Pronouncer(known, arguments.steps)
    for split, held_out in {"dev": words[test_stop:dev_stop], "test": words[:test_stop]}.items():
        held_out.sort(key=len)  # words of one length finish together
        chunks = (held_out[start : start + 1000] for start in range(0, len(held_out), 1000))
        guesses = {
            "GRU": [guess for chunk in chunks for guess in pronouncer.pronounce(chunk)],
            "letter by letter": letter_by_letter(known, held_out),
        }
        for method, guessed in guesses.items():
            right = accuracy(lexicon, held_out, guessed)
            print(f"{split:5}{method:17}{right:6.1%} of {len(held_out):,} words")


if __name__ == "__main__":
    main()
