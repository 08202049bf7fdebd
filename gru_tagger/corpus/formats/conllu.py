"""What CoNLL-U adds to a column file: rows that are no words, and tags among MISC's attributes."""

import re
from itertools import accumulate, compress

from gru_tagger.corpus.formats.token_rows import TokenRows
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE

_NAMES = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_NOT_A_WORD = re.compile(r"(\d{1,9})([-.])(\d{1,9})")  # the ids of contractions and empty nodes
_MISC = re.compile("misc")
_NAMED_TAG = re.compile(r"(?:^|\|)(?:(?:name|ner?)=|entity=(?=[BIMELSU]-|O\b))([^|]+)", re.I)
_BARE_TAG = re.compile(r"(?:^|\|)(O|[BIMELSU]-[^|=]+)(?:\||$)")
_BRACKETS = re.compile(r"(?:^|\|)Entity=[^|]*[()]")


def as_conllu(table: TokenRows) -> TokenRows:
    """If the rows are CoNLL-U's, names their columns and keeps only those of words."""
    if not table.names and table.width == 10:
        numbered = all(cell[:1].isdecimal() for cell in table.sample(0))
        if numbered and all(cell.isdecimal() or cell == "_" for cell in table.sample(6)):
            table.names = _NAMES
    if table.names[:2] != _NAMES[:2]:
        return table
    matches, forms = list(map(_NOT_A_WORD.fullmatch, table.column(0))), table.column(1)
    is_word = [match is None for match in matches]
    tokens, moved = table.tokens, [0, *accumulate(is_word)]
    for index, match in enumerate(matches):
        count = int(match[3]) - int(match[1]) + 1 if match and match[2] == "-" else 0
        if count > 1 and "".join(forms[index + 1 : index + 1 + count]) != forms[index]:
            tokens.contractions[moved[index]] = count, forms[index]
    table.cells = [cell for i, cell in enumerate(table.cells) if is_word[i // table.width]]
    tokens.lines = list(compress(tokens.lines, is_word))
    tokens.sentence_starts = {moved[index] for index in tokens.sentence_starts}
    tokens.document_starts = {moved[index] for index in tokens.document_starts}
    tokens.sentence_texts = {moved[index]: text for index, text in tokens.sentence_texts.items()}
    tokens.faults = {moved[i]: cause for i, cause in tokens.faults.items() if is_word[i]}
    return table


def misc_column(table: TokenRows) -> int | None:
    return table.named(_MISC)


def misc_tags(table: TokenRows, index: int) -> list[str] | None:
    """The tags in MISC, as in `SpaceAfter=No|name=B-PER` or with no name, if it has any."""
    if index != misc_column(table):
        return None
    cells = table.column(index)
    for pattern in (_NAMED_TAG, _BARE_TAG):
        if any(matches := list(map(pattern.search, cells))):
            return [match[1] if match else OUTSIDE for match in matches]
    return None


def check_has_no_brackets(table: TokenRows) -> None:
    """Names the notation of CorefUD and GUM, whose nested mentions are mostly no names."""
    if (index := misc_column(table)) is not None:
        for line, cell in zip(table.tokens.lines, table.column(index), strict=True):
            if _BRACKETS.search(cell):
                raise InputError(
                    f"{table.tokens.path}:{line}: CoNLL-U's 'Entity=' brackets, which mark "
                    "coreference, are not read. Give entities as tags, such as 'NER=B-PER'."
                )
