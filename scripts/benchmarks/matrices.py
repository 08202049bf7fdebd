"""How near the network's matrix products run to what the processor can do."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def measure(model: Path | None, conll: Path, _barrier: Any) -> dict[str, float]:
    """GFLOP/s of a large product, and of the recurrent cells within `predict`."""
    import tensorflow as tf
    from tensorflow.tsl.profiler.protobuf import xplane_pb2

    import gru_tagger
    from gru_tagger.tokens import token_offsets

    square, peak = tf.random.normal([2048, 2048]), 0.0
    for _ in range(8):
        started = time.perf_counter()
        (square @ square).numpy()
        peak = max(peak, 2 * 2048**3 / (time.perf_counter() - started))

    tagger = gru_tagger.load(model)
    texts = [document.text for document in gru_tagger.read_corpus(conll / "dev.txt")]
    tagger.predict(texts)
    started = time.perf_counter()
    tagger.predict(texts)
    whole_seconds = time.perf_counter() - started
    with TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder):
            tagger.predict(texts)
        trace = xplane_pb2.XSpace.FromString(next(Path(folder).rglob("*.xplane.pb")).read_bytes())
    seconds = 1e-12 * sum(
        event.duration_ps
        for plane in trace.planes
        for line in plane.lines
        for event in line.events
        if "/encoder_" in (name := plane.event_metadata[event.metadata_id].name)
        and name.endswith(("MatMul", "GRUBlockCell"))
    )
    matrices = [w for w in tagger.model.weights if "encoder_" in w.path and w.ndim == 2]
    tokens = sum(len(token_offsets(text)) for text in texts)
    work = 2 * tokens * sum(w.shape[0] * w.shape[1] for w in matrices)
    return {
        "peak GFLOP/s": peak / 1e9,
        "recurrent GFLOP/s": work / seconds / 1e9,
        "share of predict's time": seconds / whole_seconds,
    }
