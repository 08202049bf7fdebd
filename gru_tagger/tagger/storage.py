"""A Keras model to a model folder, and back."""

import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import h5py
import keras

from gru_tagger.errors import InputError
from gru_tagger.model.network import TaggerModel, embedding_of, scorer_of, settings_of
from gru_tagger.model_folder import FORMAT_VERSION, META_FILE, NETWORK_FILE, RULES_FILE, StoredModel
from gru_tagger.rules.rule import Rule, as_json_lines
from gru_tagger.staging import staged

# The settings of a layer that size its weights.
_SIZES = {"units", "width", "filters", "word_units", "rows", "size", "word_bytes"}
_SIZES |= {"input_dim", "output_dim"}


def save_model(
    model: keras.Model, scores: dict[str, Any], rules: Sequence[Rule], folder: Path
) -> None:
    scorer, embedding, settings = scorer_of(model), embedding_of(model), settings_of(model)
    meta = {
        "format_version": FORMAT_VERSION,
        "labels": list(scorer.tagset.labels),
        "token_classes": scorer.token_classes,
        "settings": settings and asdict(settings),
        "text": asdict(embedding.rules) | asdict(embedding.windowing),
        "rules": bool(rules),
        "scores": scores,
    }
    # A second model over the same layers leaves the optimizer's state behind.
    uncompiled = TaggerModel(model.input, model.output, name=model.name)
    with staged(folder / META_FILE) as text, staged(folder / NETWORK_FILE) as network:
        text.write_text(json.dumps(meta, indent=2) + "\n")
        uncompiled.save(network)
        if rules:
            with staged(folder / RULES_FILE) as lines:
                lines.write_bytes(as_json_lines(rules))


def stored_copy(model: keras.Model, scores: dict[str, Any], rules: Sequence[Rule]) -> StoredModel:
    with TemporaryDirectory() as folder:
        save_model(model, scores, rules, Path(folder))
        return StoredModel.read(Path(folder))


def load_model(stored: StoredModel) -> keras.Model:
    """The compiled model. Keras's safe mode runs no code from the file."""
    try:
        _check_sizes(stored.network)
        with TemporaryDirectory() as folder:  # Keras opens only a path
            path = Path(folder, NETWORK_FILE)
            path.write_bytes(stored.network)
            model = keras.saving.load_model(path, compile=False, safe_mode=True)
        embedding_of(model), scorer_of(model)
    except Exception as error:  # Keras raises many kinds for a bad file
        cause = str(error).rpartition("Exception encountered: ")[2]
        reason = cause.strip().partition("\n")[0][:300]
        raise InputError(f"{stored.folder / NETWORK_FILE}: cannot be loaded: {reason}") from error
    model.compile()
    return model


def _check_sizes(network: bytes) -> None:
    """Refuses a layer that its stored weights cannot fill, before Keras allocates it."""
    with zipfile.ZipFile(io.BytesIO(network)) as archive:
        config = json.loads(archive.read("config.json"))
        weights = io.BytesIO(archive.read("model.weights.h5"))
    lengths: dict[str, set[int]] = {}

    def note(_: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            group = item.parent
            while (group := group.parent).name != "/":
                if name := "vars" in group and group["vars"].attrs.get("name"):
                    lengths.setdefault(name, set()).update(item.shape)

    with h5py.File(weights) as file:
        file.visititems(note)
    for layer in _objects_in(config):
        for key in sorted(_SIZES):
            size, found = layer.get(key), lengths.get(str(layer.get("name")))
            # A byte of a frozen table holds two numbers.
            if isinstance(size, int) and found and size > 2 * max(found):
                raise ValueError(f"the weights of {layer['name']} do not fit its {key} of {size:,}")
        if "word_bytes" in layer and layer["rows"] * layer["size"] > 2 * weights.getbuffer().nbytes:
            raise ValueError(f"the weights of {layer['name']} do not fit its rows and size")


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _objects_in(item)
