"""From tagged tokens, whatever format held them, to documents."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, compress, pairwise
from typing import NamedTuple

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import UNANNOTATED, standardize
from gru_tagger.documents import Document, Entity, flagged_stretches, join_words, place_of
from gru_tagger.schemes import (
    OUTSIDE,
    TokenSpan,
    detect_scheme,
    is_well_formed,
    strict_spans,
    tags_to_spans,
)
from gru_tagger.tokens import token_offsets


@dataclass
class TaggedTokens:
    """A file's tokens, end to end. Sentences and documents are known by their first token.

    Attributes:
        faults: Why a token's row cannot be used, by its index.
        contractions: The number of words and the written form of each, such as "del" for "de el".
    """

    path: str
    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    sentence_starts: set[int] = field(default_factory=set)
    document_starts: set[int] = field(default_factory=set)
    sentence_texts: dict[int, str] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    contractions: dict[int, tuple[int, str]] = field(default_factory=dict)

    def add_sentence(self, words: list[str], tags: list[str], line: int) -> None:
        self.sentence_starts.add(len(self.words))
        self.words += words
        self.tags += tags
        self.lines += [line] * len(words)


class AnnotatedFile(NamedTuple):
    """What one file held. `illegal` gives the line and tags of each ill-formed span."""

    path: str
    documents: list[Document]
    scheme: str = "spans"
    illegal: tuple[tuple[int, str], ...] = ()


class _Sentence(NamedTuple):
    words: list[str]
    lines: list[int]
    spans: list[TokenSpan]
    text: str | None
    unannotated: list[bool]  # for each word, or empty if the file has no such tag


def build_from_tags(tokens: TaggedTokens, options: ReadingOptions, notes: Notes) -> AnnotatedFile:
    """Reads the tags as spans and groups the sentences into documents."""
    path, lines = tokens.path, tokens.lines
    tags, faults = standardize(tokens.tags, lines, path, options, notes)
    unannotated = []
    if not options.token_classes and UNANNOTATED in tags:
        unannotated = [tag == UNANNOTATED for tag in tags]
        tags = [OUTSIDE if tag == UNANNOTATED else tag for tag in tags]
    edges = sorted({0, len(tags)} | tokens.sentence_starts | tokens.document_starts)
    bad_sentences = _refuse_sentences(faults | tokens.faults, edges, tokens, notes)
    sentence_tags = [tags[first:stop] for first, stop in pairwise(edges)]
    if options.token_classes:
        scheme, illegal = "token classes", []
        spans = [[TokenSpan(i, i + 1, tag) for i, tag in enumerate(s)] for s in sentence_tags]
    else:
        scheme = options.scheme or detect_scheme(sentence_tags)
        spans = [tags_to_spans(sentence) for sentence in sentence_tags]
        illegal = [
            (lines[first + span.first], " ".join(sentence[max(span.first - 1, 0) : span.stop + 1]))
            for first, sentence, found in zip(edges, sentence_tags, spans, strict=False)
            for span in found
            if not is_well_formed(sentence, span, scheme)
        ]
    if illegal:
        event = f"{'dropped' if options.strict else 'kept'} a span that is ill-formed in {scheme}"
        notes.add(place_of(path, illegal[0][0]), event, len(illegal))
        if options.strict:
            spans = [strict_spans(sentence, scheme) for sentence in sentence_tags]

    has_documents = bool(tokens.document_starts - {0})
    groups: list[list[_Sentence]] = [[]]
    for (first, stop), found in zip(pairwise(edges), spans, strict=True):
        text = tokens.sentence_texts.get(first)
        sentence = _Sentence(
            tokens.words[first:stop], lines[first:stop], found, text, unannotated[first:stop]
        )
        if "" in sentence.words:
            place = place_of(path, sentence.lines[sentence.words.index("")])
            notes.add(place, "skipped an empty token", sentence.words.count(""))
        if tokens.contractions:
            sentence = _contracted(sentence, first, tokens, notes)
        if "" in sentence.words:
            sentence = _without_empty_tokens(sentence, path, notes)
        if not has_documents or first in tokens.document_starts:
            groups.append([])
        if sentence.words and first not in bad_sentences:
            groups[-1].append(sentence)
    documents = [_document(group, path) for group in groups if group]
    return AnnotatedFile(path, documents, scheme, tuple(illegal))


def _refuse_sentences(
    faults: dict[int, str], edges: list[int], tokens: TaggedTokens, notes: Notes
) -> set[int]:
    """Refuses each sentence that has a fault, and returns their first tokens."""
    found = defaultdict(list)
    for index, cause in faults.items():
        found[edges[bisect_right(edges, index) - 1]].append((tokens.lines[index], cause))
    for sentence_faults in found.values():
        notes.refuse(tokens.path, *sentence_faults)
    return set(found)


def _contracted(sentence: _Sentence, base: int, tokens: TaggedTokens, notes: Notes) -> _Sentence:
    """Puts each contraction in the place of its first word, and empties its other words."""
    words, lines, spans, _, _ = sentence
    for index in range(len(words)):
        if contraction := tokens.contractions.get(base + index):
            stop, words[index] = min(index + contraction[0], len(words)), contraction[1]
            words[index + 1 : stop] = [""] * (stop - index - 1)
            place = place_of(tokens.path, lines[index])
            notes.add(place, "kept a contraction as it is written, not as its words")
            touching = [i for i, s in enumerate(spans) if s.first < stop and s.stop > index]
            if touching and (span := spans[touching[0]]).first > index and span.stop <= stop:
                spans[touching[0]] = span._replace(first=index)
    return sentence


def _without_empty_tokens(sentence: _Sentence, path: str, notes: Notes) -> _Sentence:
    words, lines, spans, text, unannotated = sentence
    moved = [0, *accumulate(map(bool, words))]
    kept = [TokenSpan(moved[a], moved[b], label) for a, b, label in spans if moved[a] < moved[b]]
    if len(kept) < len(spans):
        event = "dropped the label of an empty token, or of a later word of a contraction"
        notes.add(place_of(path, lines[words.index("")]), event, len(spans) - len(kept))
    lines, unannotated = list(compress(lines, words)), list(compress(unannotated, words))
    return _Sentence(list(filter(None, words)), lines, kept, text, unannotated)


def _document(sentences: list[_Sentence], path: str) -> Document:
    texts, starts, entities, base = [], [], [], 0
    tokens: list[tuple[int, int]] = []
    token_lines: list[int] = []
    unannotated: list[bool] = []
    for words, lines, spans, given_text, own_unannotated in sentences:
        unannotated += own_unannotated
        text, offsets = lay_out(words, given_text, base)
        for first, stop, label in spans:
            start, end = offsets[first][0], offsets[stop - 1][1]
            entities.append(Entity(start, end, label, text[start - base : end - base]))
        texts.append(text)
        starts.append(len(tokens))
        tokens += offsets
        token_lines += lines
        base += len(text) + 1
    return Document(
        "\n".join(texts),
        tuple(entities),
        tuple(tokens),
        tuple(starts),
        path,
        token_lines[0],
        tuple(token_lines),
        flagged_stretches(tokens, unannotated),
    )


def lay_out(words: list[str], text: str | None, base: int) -> tuple[str, list[tuple[int, int]]]:
    """A sentence's text, and its words' offsets when it starts at `base`."""
    if text and (offsets := _align(words, text, base)):
        return text, offsets
    text, end = " ".join(words), base - 1
    if len(text) >= 2 * len(words):  # some word is longer than a character: the common, fast case
        return text, [(end + 1, end := end + 1 + len(word)) for word in words]
    text, offsets = join_words(words)
    return text, [(base + start, base + end) for start, end in offsets]


def _align(words: list[str], text: str, base: int) -> list[tuple[int, int]] | None:
    """The words' offsets if they spell the text, with nothing visible left over."""
    offsets, end = [], 0
    for word in words:
        start = text.find(word, end)
        if start < 0 or ((gap := text[end:start]) not in " " and token_offsets(gap)):
            return None
        end = start + len(word)
        offsets.append((base + start, base + end))
    return None if token_offsets(text[end:]) else offsets
