"""The lists of labels, intents or words that data sets ship beside their data."""

import re
from collections import defaultdict
from pathlib import PurePath

from gru_tagger.corpus.from_tags import TaggedTokens
from gru_tagger.corpus.labels import parse_tag_names
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.tag_spelling import has_tag, is_tag_run

_LIST_NAME = re.compile("label|tag|class|slot|intent|vocab|config|types", re.IGNORECASE)
_MOST_LABELS = 10_000


class LabelLists:
    """Sets such files aside, and names numeric tags after the one in their folder."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._by_folder: dict[PurePath, dict[str, dict[str, str]]] = defaultdict(dict)

    def take(self, path: str, lines: list[str]) -> bool:
        """Whether the file is a list and holds no annotations."""
        is_named = _LIST_NAME.search(PurePath(path).name) is not None
        is_one_column = is_named and not any(re.search(r"\S[\s,;|:]+\S", line) for line in lines)
        is_short = len(lines) <= _MOST_LABELS and sum(map(len, lines)) <= 100 * _MOST_LABELS
        names = parse_tag_names("\n".join(lines)) if is_short else None
        labels = list(filter(None, (names or {}).values()))
        is_json = any(line.lstrip().startswith(("{", '["')) or line == "[" for line in lines[:1])
        are_tags = len(set(labels)) == len(labels) and all(has_tag([name]) for name in labels)
        if not ((labels and (are_tags or (is_named and is_json))) or is_one_column):
            return False
        self._notes.add(path, "passed over a list of labels or words, which holds no annotations")
        if names and len(set(labels)) == len(labels) and is_tag_run(labels):
            self._by_folder[PurePath(path).parent][path] = names
        return True

    def name_numeric_tags(self, tokens: object) -> None:
        """Replaces a file's numbers, if the lists in its folder agree on a name for each."""
        if isinstance(tokens, TaggedTokens):
            lists = self._by_folder[PurePath(tokens.path).parent]
            for path, names in list(lists.items())[:1]:
                if all(other == names for other in lists.values()) and {*tokens.tags} <= {*names}:
                    tokens.tags = [names[tag] for tag in tokens.tags]
                    self._notes.add(tokens.path, f"named the numeric tags after {path}")
