"""Reading and writing annotation files and texts. Nothing here imports TensorFlow.

`reading` opens the `sources`, pairs their `companions`, and by `recognition` hands each to its file
under `formats`. Most formats yield `records`, as JSON would hold them. In the end a file is either
tagged tokens, which `from_tags` makes documents of, or texts with `spans`.
"""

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
