"""What `gru-tagger inspect` reports, as plain data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any

from gru_tagger.corpus import checks
from gru_tagger.corpus.from_tags import AnnotatedFile
from gru_tagger.corpus.labels import relabel
from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.options import PathName, ReadingOptions
from gru_tagger.corpus.reading import read_files
from gru_tagger.documents import Corpus, Document
from gru_tagger.tokens import token_offsets


def inspect_files(
    paths: Iterable[PathName],
    mapping: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """Counts and signs of trouble, for each path and for all of them together."""
    settings, notes = ReadingOptions(**options), Notes()
    summaries, illegal, corpora = [], [], {}
    for path in dict.fromkeys(map(str, paths)):
        files = read_files([path], settings, notes)
        read = Corpus(tuple(document for file in files for document in file.documents))
        corpora[path] = relabel(read, mapping, ignore).documents
        summaries.append(_summarize(path, files, corpora[path]))
        illegal += [
            {"file": file.path, "line": line, "scheme": file.scheme, "tags": tags}
            for file in files
            for line, tags in file.illegal
        ]
    documents = [document for corpus in corpora.values() for document in corpus]
    labels = _count_labels(documents)
    totals = ("documents", "sentences", "tokens", "entities")
    return {
        **{name: sum(summary[name] for summary in summaries) for name in totals},
        "labels": dict(labels.most_common()),
        "files": summaries,
        "rare_labels": checks.rare_labels(labels),
        "similar_labels": checks.similar_labels(labels),
        "illegal_sequences": illegal,
        "conflicting_texts": checks.conflicting_texts(documents),
        # A word with several parts of speech is no conflict.
        "conflicting_names": [] if settings.token_classes else checks.conflicting_names(documents),
        "unlabelled_runs": checks.unlabelled_runs(documents),
        "overlaps": checks.overlaps(corpora),
        "notes": list(notes.sentences()),
    }


def _summarize(
    path: str, files: list[AnnotatedFile], documents: Sequence[Document]
) -> dict[str, Any]:
    document_lengths, sentence_lengths, entity_lengths = [], [], []
    for document in documents:
        tokens = document.tokens or token_offsets(document.text)
        document_lengths.append(len(tokens))
        sentence_lengths += [stop - first for first, stop in checks.sentence_ranges(document)]
        entity_lengths += [len(entity.text) for entity in document.entities]
    return {
        "file": path,
        "scheme": ", ".join(sorted({file.scheme for file in files if file.documents})),
        "documents": len(documents),
        "sentences": len(sentence_lengths),
        "tokens": sum(document_lengths),
        "entities": len(entity_lengths),
        "labels": dict(_count_labels(documents).most_common()),
        "document_tokens": _spread(document_lengths),
        "sentence_tokens": _spread(sentence_lengths),
        "entity_characters": _spread(entity_lengths),
    }


def _count_labels(documents: Iterable[Document]) -> Counter[str]:
    return Counter(entity.label for document in documents for entity in document.entities)


def _spread(lengths: list[int]) -> dict[str, float] | None:
    if not lengths:
        return None
    return {"min": min(lengths), "median": median(lengths), "max": max(lengths)}
