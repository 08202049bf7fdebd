"""Reading and writing annotation files and texts. Nothing here imports TensorFlow."""

from gru_tagger.corpus.checks import unlabelled_runs
from gru_tagger.corpus.labels import relabel
from gru_tagger.corpus.reading import read_corpus, read_predictions, read_records
from gru_tagger.corpus.text_records import TextRecord
from gru_tagger.corpus.texts import read_texts
from gru_tagger.corpus.writing import format_corpus, format_document

__all__ = [
    "TextRecord",
    "format_corpus",
    "format_document",
    "read_corpus",
    "read_predictions",
    "read_records",
    "read_texts",
    "relabel",
    "unlabelled_runs",
]
