"""The TFLite export, run by the on-device example, against `predict`."""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import gru_tagger
from gru_tagger.documents import Document, Entity, snap_to_tokens
from gru_tagger.evaluation import score
from gru_tagger.model_folder import NETWORK_FILE
from gru_tagger.schemes import spans_to_tags
from gru_tagger.tokens import token_offsets
from tag_on_device import DeviceTagger

_TIMED_SENTENCES = 300


def measure(model_folder: Path, corpus_file: Path) -> dict[str, float]:
    """Times on one thread, from raw text to entities. Agreement and F1 are percentages.

    `load_seconds` covers the model and the word lists, without Python's imports.
    """
    tagger, corpus = gru_tagger.load(model_folder), gru_tagger.read_corpus(corpus_file)
    texts = [document.text for document in corpus]
    expected = tagger.predict(texts)
    with TemporaryDirectory() as folder:
        export = tagger.export(folder, "tflite")
        size = sum(file.stat().st_size for file in export.iterdir())
        started = time.perf_counter()
        device = DeviceTagger(export)
        loaded = time.perf_counter()
        found = [[Entity(**entity) for entity in device.tag(text)] for text in texts]
        seconds = time.perf_counter() - loaded
        sentences = [line for text in texts for line in text.splitlines()][:_TIMED_SENTENCES]
        waits = [_seconds_to_tag(device, sentence) for sentence in sentences]
    pairs = zip(_tags(corpus, expected), _tags(corpus, found), strict=True)
    return {
        "load_seconds": loaded - started,
        "words_a_second": sum(len(text.split()) for text in texts) / seconds,
        "sentence_ms": 1000 * statistics.median(waits),
        "tflite_mb": size / 1e6,
        "keras_mb": (model_folder / NETWORK_FILE).stat().st_size / 1e6,
        "tag_agreement": 100 * statistics.fmean(ours == theirs for ours, theirs in pairs),
        "tflite_f1": 100 * score(corpus, found).f1,
        "predict_f1": 100 * score(corpus, expected).f1,
    }


def _seconds_to_tag(device: DeviceTagger, text: str) -> float:
    started = time.perf_counter()
    device.tag(text)
    return time.perf_counter() - started


def _tags(corpus: Sequence[Document], predicted: Sequence[Sequence[Entity]]) -> list[str]:
    tags = []
    for document, entities in zip(corpus, predicted, strict=True):
        tokens = document.tokens or token_offsets(document.text)
        tags += spans_to_tags((span for span, _ in snap_to_tokens(entities, tokens)), len(tokens))
    return tags
