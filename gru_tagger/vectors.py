"""Word vectors: reading GloVe, word2vec and fastText text files, and spaCy model folders."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgpack
import numpy as np

from gru_tagger.errors import InputError
from gru_tagger.tokens import is_token

# Sixteen levels this far apart round a standard normal number best: 1% of its variance is lost.
LEVEL_STEP = 0.335

# spaCy keys the strings of its built-in symbols by id, and stores them in no model. Each run of
# consecutive ids is given by its first; the gaps are placeholders such as FLAG19.
_SPACY_SYMBOL_RUNS = {
    1: """IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER LIKE_URL LIKE_NUM
        LIKE_EMAIL IS_STOP IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT
        IS_CURRENCY""",
    64: """ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE
        HEAD SENT_START SPACY PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN
        PUNCT SCONJ SYM VERB X EOL SPACE""",
    380: """PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME
        PERCENT MONEY QUANTITY ORDINAL CARDINAL acomp advcl advmod agent amod appos attr aux auxpass
        cc ccomp complm conj cop csubj csubjpass dep det dobj expl hmod hyph infmod intj iobj mark
        meta neg nmod nn npadvmod nsubj nsubjpass num number oprd obj obl parataxis partmod pcomp
        pobj poss possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl ENT_KB_ID
        MORPH ENT_ID IDX _""",
}
_SPACY_SYMBOLS = {
    word: key
    for first, run in _SPACY_SYMBOL_RUNS.items()
    for key, word in enumerate(run.split(), first)
}


@dataclass(frozen=True)
class Vectors:
    """A vector a word, centred, scaled to unit variance and rounded to four bits a number.

    Byte `i` of a row of `codes` holds number `i` in its high half and `i + size / 2` in its low.
    """

    words: list[bytes]
    codes: np.ndarray


def read_vectors(path: str | Path) -> Vectors:
    """Reads every vector whose word the tokenizer can produce."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder of word vectors")
    rows, table = _read_spacy(path) if path.is_dir() else _read_text(path)
    # A word is looked up as written and then lower-cased, so such twins need no row of their own.
    rows = {
        word: row
        for word, row in rows.items()
        if (word == word.lower() or rows.get(word.lower()) != row) and is_token(word)
    }
    if not rows:
        raise InputError(f"{path}: holds no word vectors")
    return Vectors([word.encode() for word in rows], _quantise(table[list(rows.values())]))


def _quantise(table: np.ndarray) -> np.ndarray:
    table = table - table.mean(axis=0)
    table /= np.sqrt(np.mean(table * table, axis=1, keepdims=True)) * LEVEL_STEP + 1e-12
    levels = np.clip(np.floor(table + 8), 0, 15).astype(np.uint8)
    high, low = np.split(np.pad(levels, [(0, 0), (0, levels.shape[1] % 2)]), 2, axis=1)
    return high << 4 | low


def _read_text(path: Path) -> tuple[dict[str, int], np.ndarray]:
    rows: dict[str, int] = {}
    table: list[np.ndarray] = []
    size = 0
    for number, line in _lines(path):
        cells = line.replace("\t", " ").rstrip(" \r\n").split(" ")
        if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
            size = int(cells[1])  # word2vec and fastText start with the table's shape
            continue
        size = size or len(cells) - 1
        word = " ".join(cells[:-size])  # a few of GloVe's words hold spaces
        try:
            vector = np.array(cells[-size:], np.float32)
        except ValueError:
            vector = np.array([np.nan])
        too_long = len(cells) > size + 1 and _is_decimal(cells[-size - 1])
        if len(cells) <= size or too_long or not np.isfinite(vector).all():
            raise InputError(
                f"{path}:{number}: expected a word and {size or 'its'} numbers, separated by spaces"
            )
        rows.setdefault(word, len(table))
        table.append(vector)
    return rows, np.array(table)


def _is_decimal(cell: str) -> bool:
    return "." in cell and cell.lstrip("-").replace(".", "", 1).isdecimal()


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except (UnicodeDecodeError, EOFError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path}: not a UTF-8 text file of vectors ({error}). "
            "Unpack a zip file, and save binary word2vec or fastText vectors as text."
        ) from error


def _read_spacy(folder: Path) -> tuple[dict[str, int], np.ndarray]:
    found = sorted([*folder.glob("vocab/key2row"), *folder.glob("*/vocab/key2row")])
    if len(found) != 1:
        raise InputError(f"{folder}: expected one spaCy model, with a file vocab/key2row")
    vocab = found[0].parent
    try:
        row_of_key = msgpack.unpackb(found[0].read_bytes(), strict_map_key=False)
        if not row_of_key:
            raise InputError("it has no table of words; try an _md or _lg model")
        words = json.loads((vocab / "strings.json").read_bytes())
        table = np.load(vocab / "vectors", allow_pickle=False)
        keys = {word: _spacy_hash(word) for word in words} | _SPACY_SYMBOLS
        rows = {word: row_of_key.get(key) for word, key in keys.items()}
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{folder}: cannot read this spaCy model's vectors: {error}") from error
    return {word: row for word, row in rows.items() if row is not None}, table


def _spacy_hash(word: str) -> int:
    """MurmurHash64A with seed 1, by which spaCy keys other words. It spares installing spaCy."""
    prime, mask = 0xC6A4A7935BD1E995, 2**64 - 1
    data = word.encode(errors="replace")
    state = 1 ^ (len(data) * prime & mask)
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * prime & mask
            block = (block ^ block >> 47) * prime & mask
        state = (state ^ block) * prime & mask
    state = (state ^ state >> 47) * prime & mask
    return state ^ state >> 47
