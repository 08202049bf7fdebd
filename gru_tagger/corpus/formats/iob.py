"""spaCy's IOB lines: a sentence a line, as `word|tag` or `word|pos|tag`."""

from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.tag_spelling import has_tag


def is_iob(sample: list[str]) -> bool:
    """Whether lines are sentences of `word|tag` or `word|pos|tag`."""
    items = [item for line in sample[:20] for item in line.split()]
    tagged = sum("|" in item[1:] and has_tag(item.split("|")[-1:]) for item in items)
    return len(items) > len(sample[:20]) and tagged > 0.6 * len(items)


def read_iob(lines: list[str], path: str, notes: Notes) -> TaggedTokens:
    """Reads spaCy's format of a sentence a line."""
    tokens = TaggedTokens(path)
    for number, line in enumerate(lines, 1):
        items = line.split()
        if untagged := [item for item in items if "|" not in item]:
            notes.refuse(path, (number, f"{quote(untagged[0])} has no tag. Write word|TAG."))
            continue
        fields = min((item.count("|") for item in items), default=1)  # a word may hold a bar
        cells = [item.rsplit("|", fields) for item in items]
        tokens.add_sentence([cell[0] for cell in cells], [cell[-1] for cell in cells], number)
    return tokens
