"""A stand-in for a tagger that needs no TensorFlow. As a script, it is the command with it."""

import re
import sys
from itertools import islice

from gru_tagger import Entity


class Capitals:
    """Takes each capitalised word for a name, and "Oslo" for a place."""

    labels = ("LOC", "PER")
    token_classes = False

    def __init__(self):
        self.streams = 0

    def stream(self, texts):
        self.streams += 1
        texts = iter(texts)
        while chunk := list(islice(texts, 3000)):  # it reads ahead, as a real one does
            yield from map(self._entities, chunk)

    def _entities(self, text):
        return [
            Entity(*m.span(), *(("LOC", m[0], 0.9) if m[0] == "Oslo" else ("PER", m[0], 0.612345)))
            for m in re.finditer(r"[=@]?[A-Z]\w+", text)
        ]


if __name__ == "__main__":
    from gru_tagger.cli import main, tag
    from gru_tagger.terminal import ProgressLine

    tag.load_tagger = lambda model, rules: Capitals()
    ProgressLine.QUIET_SECONDS = 0
    main(["tag", *sys.argv[1:]])
