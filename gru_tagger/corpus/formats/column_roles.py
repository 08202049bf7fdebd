"""Which columns of a table hold the tokens, the tags and the sentence numbers."""

import re
from dataclasses import replace
from itertools import groupby

from gru_tagger.corpus.formats.conllu import check_has_no_brackets, misc_column, misc_tags
from gru_tagger.corpus.formats.token_rows import (
    DOCUMENT_NAME,
    POS_NAME,
    SENTENCE_NAME,
    TAG_NAME,
    TOKEN_NAME,
    TokenRows,
    plain,
)
from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import PLACEHOLDERS, standard_tag
from gru_tagger.documents import place_of
from gru_tagger.errors import InputError

_CHUNK = re.compile(r"NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC")
_INDEX = re.compile(r"[\d.-]*")


def only_layer(table: TokenRows, options: ReadingOptions, notes: Notes) -> TaggedTokens:
    """The tokens with their tags, if just one column could be meant."""
    layers = tag_layers(table, options, notes)
    (first, tokens), *others = layers.items()
    if others:
        raise InputError(
            f"{place_of(tokens.path, tokens.lines[0])}: columns {' and '.join(map(str, layers))} "
            f"hold tags, perhaps gold and predicted. Choose one, as in --tag-column {first}."
        )
    return tokens


def tag_layers(table: TokenRows, options: ReadingOptions, notes: Notes) -> dict[int, TaggedTokens]:
    """The tokens with the tags of each column that could be meant, by column number."""
    path = table.tokens.path
    if not table:
        return {1: table.tokens}
    if table.width < 2:
        raise InputError(
            f"{path}:{table.tokens.lines[0]}: expected a token and its tag on each row, but found "
            f"only {quote(table.cells[0])}."
        )
    word_column = _given(table, options.token_column, "--token-column")
    given = _given(table, options.tag_column, "--tag-column")
    columns = [given] if given is not None else _tag_columns(table, word_column, options)
    if word_column is None:
        word_column = table.named(TOKEN_NAME)
    if word_column is None:
        word_column = _word_column(table, columns)
        if word_column == table.named(SENTENCE_NAME):
            raise InputError(
                f"{path}: none of the columns {quote(table.names)} holds a token a row. "
                "If one does, name it with --token-column."
            )
    if word_column in columns:
        raise InputError(
            f"{path}: column {word_column + 1} cannot hold both the tokens and the tags. "
            "Use --token-column and --tag-column."
        )
    lengths = [len(cell.split()) for cell in table.sample(word_column)]
    if 2 * sum(n > 2 for n in lengths) > len(lengths) and not _holds_tags(table, columns[0]):
        raise InputError(
            f"{path}: the rows hold sentences, but no column has a tag for each of their words or "
            "a list of their spans."
        )
    tokens = replace(table.tokens, words=table.column(word_column))
    sentence_column = table.named(SENTENCE_NAME)
    if sentence_column is None and not tokens.sentence_starts - {0, len(table)}:
        sentence_column = next((i for i in reversed(range(word_column)) if _runs(table, i)), None)
        if sentence_column is not None:
            notes.add(path, f"took column {sentence_column + 1} for sentence numbers")
    if sentence_column is not None and any(table.column(sentence_column)):
        tokens.sentence_starts = _changes(table.column(sentence_column))
    if (document_column := table.named(DOCUMENT_NAME)) is not None:
        tokens.document_starts = _changes(table.column(document_column))
    return {i + 1: replace(tokens, tags=misc_tags(table, i) or table.column(i)) for i in columns}


def _given(table: TokenRows, column: int | str | None, option: str) -> int | None:
    """The index of a column given by name, by number from 1, or from -1 at the end."""
    if column is None:
        return None
    if re.fullmatch(r"-?[0-9]+", str(column)):
        if 0 < abs(number := int(column)) <= table.width:
            return number - 1 if number > 0 else table.width + number
    elif (index := table.named(re.compile(plain(column)))) is not None:
        return index
    names = f" or one of: {', '.join(table.names)}" if table.names else ""
    raise InputError(
        f"{table.tokens.path}: there is no column {column!r}. "
        f"Give {option} a number from 1 to {table.width}{names}."
    )


def _tag_columns(table: TokenRows, word_column: int | None, options: ReadingOptions) -> list[int]:
    """One column, or several if the file leaves the choice open: gold before predicted."""
    candidates = [i for i in range(table.width) if i != word_column]
    if not options.token_classes:
        if (misc := misc_column(table)) is not None and misc_tags(table, misc):
            return [misc]
        found = [index for index in candidates if _holds_tags(table, index)]
        if len(found) == table.width:  # tokens such as "O" or "e-mail" in a tiny file
            found = found[1:]
        found = [index for index in found if not _holds_chunks(table, index)] or found
        if found:
            return sorted(found, key=lambda i: "pred" in plain(table.names[i : i + 1]))
        check_has_no_brackets(table)
    patterns = (POS_NAME, TAG_NAME) if options.token_classes else (TAG_NAME, POS_NAME)
    named = [index for pattern in patterns if (index := table.named(pattern)) is not None]
    filled = [index for index in candidates if any(table.sample(index))] or candidates
    predicted = table.named(re.compile("pred.*"))
    if named:
        return named[:1] if predicted is None else [named[0], predicted]
    if len(filled) > 2 - (word_column is not None):
        pairs = list(zip(table.sample(filled[-2]), table.sample(filled[-1]), strict=True))
        if 2 * sum(gold == guess for gold, guess in pairs) >= len(pairs):
            return filled[-2:]
    return filled[-1:]


def _holds_tags(table: TokenRows, index: int) -> bool:
    cells = [cell for cell in table.sample(index) if cell and cell not in PLACEHOLDERS]
    tags = sum(cell in ("B", "I") or standard_tag(cell) is not None for cell in cells)
    return 2 * tags > len(cells)


def _holds_chunks(table: TokenRows, index: int) -> bool:
    """Whether the tags mark phrases, as the third column of CoNLL-2003 does."""
    labels = [cell[2:].upper() for cell in table.sample(index) if len(cell) > 2]
    return 2 * sum(bool(_CHUNK.fullmatch(label)) for label in labels) > len(labels)


def _word_column(table: TokenRows, tag_columns: list[int]) -> int:
    """The first column that holds neither tags, positions nor the id of a sentence."""
    others = [index for index in range(table.width) if index not in tag_columns]
    for index in others:
        numbers = all(_INDEX.fullmatch(cell) for cell in table.sample(index))
        if not numbers and not _runs(table, index) and not _holds_tags(table, index):
            return index
    return next((i for i in others if table.cells[i] != "1"), others[0])


def _runs(table: TokenRows, index: int) -> bool:
    """Whether a column changes seldom and then to a new value, as the ids of sentences do."""
    cells = table.cells[index : 1000 * table.width : table.width]
    runs = [value for value, _ in groupby(filter(None, cells))]
    return 0 < 2 * len(runs) <= len(cells) and len(set(runs)) == len(runs)


def _changes(cells: list[str]) -> set[int]:
    """The rows at which an id changes. An empty cell repeats the one above."""
    starts, current = set(), None
    for index, cell in enumerate(cells):
        if cell and cell != current:
            starts.add(index)
            current = cell
    return starts
