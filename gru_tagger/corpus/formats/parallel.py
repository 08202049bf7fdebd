"""Two files in step: one with a sentence's words on each line, the other with their tags."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import PurePath

from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import has_tag
from gru_tagger.errors import InputError

_WORDS = ("words", "tokens", "sentences", "sents", "text", "texts", "in", "input", "src", "source")
_TAGS = ("tags", "labels", "label", "slots", "ner", "out", "output", "tgt", "trg", "target")
_PART = re.compile("[a-z]+", re.IGNORECASE)


def possible_pairs(name: str) -> Iterator[tuple[str, str]]:
    """The names of the words' and the tags' files, if this is one of two that differ in a word."""
    folder = name.removesuffix(PurePath(name).name)
    for part in _PART.finditer(name, len(folder)):
        before, word, after = name[: part.start()], part[0].lower(), name[part.end() :]
        if word in _WORDS:
            yield from ((name, before + other + after) for other in _TAGS)
        elif word in _TAGS:
            yield from ((before + other + after, name) for other in _WORDS)


def are_in_step(word_lines: list[str], tag_lines: list[str], options: ReadingOptions) -> bool:
    """Whether the first lines of two files are words without tags, and their tags."""
    first_lines = zip(word_lines[:200], tag_lines, strict=False)
    pairs = [(words.split(), tags.split()) for words, tags in first_lines if words.strip()]
    if 2 * sum(has_tag(words[1:][-1:]) for words, _ in pairs) > len(pairs):
        return False  # a column file
    tags = [tag for _, line in pairs for tag in line]
    like_tags = sum(tag.isdecimal() or has_tag([tag]) for tag in tags)
    is_named = options.token_classes or options.outside_tag is not None
    same_length = sum(len(words) == len(line) for words, line in pairs)
    if 2 * same_length < len(pairs):  # a line may be missing, which `read_parallel` reports
        return like_tags == len(tags) and any(len(line) > 2 for _, line in pairs)
    return bool(pairs) and (is_named or 2 * like_tags > len(tags))


def read_parallel(
    word_lines: list[str], tag_lines: list[str], words_path: str, path: str, notes: Notes
) -> TaggedTokens:
    """Reads a sentence a line, or a token a line with empty lines between sentences."""
    tokens = TaggedTokens(path)
    rows = [(w.split(), t.split()) for w, t in zip_longest(word_lines, tag_lines, fillvalue="")]
    lengths = [len("\n".join(lines).rstrip().split("\n")) for lines in (word_lines, tag_lines)]
    if lengths[0] != lengths[1]:
        raise InputError(f"{path}: has {lengths[1]:,} lines, but {words_path} has {lengths[0]:,}.")
    a_token_a_line = all(len(tags) < 2 for _, tags in rows)
    for number, (words, tags) in enumerate(rows, 1):
        if len(words) != len(tags):
            cause = f"{len(tags)} tags, but that line of {words_path} has {len(words)} tokens."
            notes.refuse(path, (number, cause))
            continue
        tokens.add_sentence(words, tags, number)
        if a_token_a_line and words and number > 1 and rows[number - 2][0]:
            tokens.sentence_starts.discard(len(tokens.words) - 1)
    return tokens
