"""Files that belong together: brat's pairs, words and tags in step, and lists of labels."""

import os
from contextlib import suppress
from pathlib import Path

from gru_tagger.corpus.formats.brat import read_brat
from gru_tagger.corpus.formats.label_lists import LabelLists
from gru_tagger.corpus.formats.parallel import are_in_step, possible_pairs, read_parallel
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.recognition import binary_format, read_binary, read_text
from gru_tagger.corpus.records.content import Content
from gru_tagger.corpus.sources import Source, find_sources
from gru_tagger.errors import InputError


def read_sources(
    sources: list[Source], options: ReadingOptions, notes: Notes
) -> list[tuple[str, Content]]:
    """The path and content of each file or pair of files. One of a pair brings in the other."""
    finder, label_lists = _Finder(sources, options), LabelLists(notes)
    contents: list[tuple[str, Content]] = []
    paired: set[str] = set()
    for source in sources:
        if source.plain_name in paired or _is_labels_option(source, options):
            continue
        if pair := finder.brat_pair(source):
            text, annotations = pair
            paired |= {text.plain_name, annotations.plain_name}
            records = read_brat(annotations.read_lines(), text.read(), annotations.name, notes)
            contents.append((annotations.name, records))
        elif binary_format(source, options):
            contents.append((source.name, read_binary(source, options, notes)))
        elif pair := finder.parallel_pair(source):
            words, tags = pair
            paired |= {words.plain_name, tags.plain_name}
            lines = words.read_lines(), tags.read_lines()
            contents.append((tags.name, read_parallel(*lines, words.name, tags.name, notes)))
        else:
            own_lines = source.read_lines()
            if len(sources) == 1 or not label_lists.take(source.name, own_lines):
                contents.append((source.name, read_text(own_lines, source.name, options, notes)))
    if options.labels is None:
        for _, content in contents:
            label_lists.name_numeric_tags(content)
    return contents


def companions_of(path: Path) -> list[Path]:
    """The files on disk that are read together with this one."""
    with suppress(InputError):
        if path.is_file():
            source, finder = next(find_sources([path])), _Finder([], ReadingOptions())
            pair = finder.brat_pair(source) or finder.parallel_pair(source)
            return [Path(half.name) for half in pair or ()]
    return []


def _is_labels_option(source: Source, options: ReadingOptions) -> bool:
    labels = options.labels
    return isinstance(labels, str | os.PathLike) and (
        os.path.realpath(labels) == os.path.realpath(source.name)
    )


class _Finder:
    """Finds a file's other half among the sources, or else beside it on disk."""

    def __init__(self, sources: list[Source], options: ReadingOptions) -> None:
        self._by_name = {source.plain_name: source for source in sources}
        self._options = options

    def brat_pair(self, source: Source) -> tuple[Source, Source] | None:
        """The text and its annotations, if the file is either."""
        if self._options.format not in (None, "brat"):
            return None
        if self._options.format is None and source.suffix not in (".txt", ".ann"):
            return None
        stem = source.plain_name.removesuffix(source.suffix)
        text, annotations = self._find(f"{stem}.txt"), self._find(f"{stem}.ann")
        if text and annotations:
            return text, annotations
        if source.suffix == ".ann" or self._options.format == "brat":
            missing = f"{stem}.ann" if text else f"{stem}.txt"
            raise InputError(f"{missing}: missing. brat needs a .txt and an .ann file of one name.")
        return None

    def parallel_pair(self, source: Source) -> tuple[Source, Source] | None:
        """The words and their tags, if the file is either."""
        for names in possible_pairs(source.plain_name) if self._options.format is None else ():
            words, tags = map(self._find, names)
            if words and tags and are_in_step(words.read_lines(), tags.read_lines(), self._options):
                return words, tags
        return None

    def _find(self, name: str) -> Source | None:
        source = self._by_name.get(name)
        if source and not Path(source.name).is_fifo():  # a pipe can be read only once
            return source
        is_on_disk = os.path.isfile(name)  # noqa: PTH113 (Path.is_file raises on a long name)
        return next(find_sources([name], self._options.encoding)) if is_on_disk else None
