"""Fine-tuning a pretrained transformer on gold, in steps that a killed run can go on from."""

import pickle
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from gru_tagger.documents import Document, labels_of, token_tags
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE
from gru_tagger.staging import staged
from gru_tagger.teaching.teacher import Teacher
from gru_tagger.teaching.transformer import Row, Transformer, torch
from gru_tagger.teaching.utterances import utterances
from gru_tagger.tokens import token_offsets

_BATCH_ROWS = 8
_SORTED_BATCHES = 6  # rows are sorted by length so many batches at a time, to spare padding
_WANTED_STEPS = 300
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 20
_RATE, _TAG_LAYER_RATE = 8e-5, 1e-3
_WARM_UP_SHARE = 0.1
_UNKNOWN = -100  # the class that torch's loss passes over


class Tuning:
    """The embeddings and the lowest third of the layers stay frozen, which saves time and memory.

    Attributes:
        batches: The rows of each step of the whole run.
        done: How many steps have been taken.
    """

    def __init__(self, name: str, gold: Sequence[Document], seed: int) -> None:
        tags = [OUTSIDE, *(f"{part}-{label}" for label in labels_of(gold) for part in "BI")]
        torch.manual_seed(seed)
        self.transformer, self._seed = Transformer(name, tags), seed
        self.teacher = Teacher(self.transformer, dict(enumerate(tags)))
        model = self.transformer.model
        if lost := [w for w in self.transformer.missing_weights if model.base_model_prefix in w]:
            raise InputError(f"{name}: lacks {len(lost)} of its weights, such as {lost[0]}.")

        spoken, self._classes = _examples(gold, tags)
        rows = self.transformer.rows(spoken)
        self.batches = _batches([row for row in rows if self._teaches(row)], seed)
        self.done = 0
        groups = [{"params": _unfrozen_encoder(model)}, {"params": _fresh_tag_layer(model)}]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        self._weights = [weight for group in groups for weight in group["params"]]

    def step(self) -> None:
        rows, transformer = self.batches[self.done], self.transformer
        torch.manual_seed(self._seed + self.done)  # so dropout does not depend on a restart
        progress = (self.done + 0.5) / len(self.batches)
        share = min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))
        for group, rate in zip(self._optimizer.param_groups, (_RATE, _TAG_LAYER_RATE), strict=True):
            group["lr"] = rate * share

        transformer.model.train()
        logits = transformer.logits(rows)
        targets = np.full(logits.shape[:2], _UNKNOWN)
        for target, row in zip(targets, rows, strict=True):
            for word, place in row.first_piece.items():
                target[place] = self._classes[row.utterance][word]
        wanted = torch.from_numpy(targets).to(transformer.device)
        torch.nn.functional.cross_entropy(logits.transpose(1, 2), wanted).backward()
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.done += 1

    def save_state(self, path: Path) -> None:
        weights = [weight.detach() for weight in self._weights]
        with staged(path) as new, new.open("wb") as file:
            torch.save([self.done, weights, self._optimizer.state_dict()], file)

    def restore(self, path: Path) -> None:
        try:
            self.done, weights, optimizer = torch.load(path, "cpu", weights_only=True)
            with torch.no_grad():
                for own, saved in zip(self._weights, weights, strict=True):
                    own.copy_(saved)
            self._optimizer.load_state_dict(optimizer)
        except (RuntimeError, ValueError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(f"{path}: damaged. Start anew with --overwrite.") from error

    def _teaches(self, row: Row) -> bool:
        return any(self._classes[row.utterance][word] != _UNKNOWN for word in row.first_piece)


def _examples(gold: Sequence[Document], tags: list[str]) -> tuple[list[list[str]], list[list[int]]]:
    """Each utterance's words, cut as the teacher will later read them, and their classes."""
    class_of = {tag: index for index, tag in enumerate(tags)}
    spoken, classes = [], []
    for document in gold:
        tokens = token_offsets(document.text)
        marked = token_tags(
            Document(document.text, tokens=tuple(tokens)), document.entities, "IOB2"
        )
        own = (
            _UNKNOWN if tag == OUTSIDE and document.is_unannotated(*token) else class_of[tag]
            for token, tag in zip(tokens, marked, strict=True)
        )
        for words in utterances(document.text, tokens):
            spoken.append(words)
            classes.append(list(islice(own, len(words))))
    if not any(class_of[OUTSIDE] in own for own in classes):
        raise InputError(
            "no word of the training data is marked as outside every entity, so the teacher "
            "would take all words for names. Add some fully annotated texts."
        )
    return spoken, classes


def _batches(rows: list[Row], seed: int) -> list[list[Row]]:
    random, group_size = np.random.default_rng(seed), _BATCH_ROWS * _SORTED_BATCHES
    epochs = np.clip(round(_WANTED_STEPS * _BATCH_ROWS / len(rows)), _FEWEST_EPOCHS, _MOST_EPOCHS)
    batches = []
    for _ in range(epochs):
        shuffled, epoch = [rows[index] for index in random.permutation(len(rows))], []
        for first in range(0, len(rows), group_size):
            group = sorted(shuffled[first : first + group_size], key=lambda row: len(row.pieces))
            epoch += [group[at : at + _BATCH_ROWS] for at in range(0, len(group), _BATCH_ROWS)]
        batches += [epoch[index] for index in random.permutation(len(epoch))]
    return batches


def _unfrozen_encoder(model: Any) -> list[Any]:
    encoder, depth = model.base_model, model.config.num_hidden_layers
    lists = (module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList))
    layers: Any = next((modules for modules in lists if len(modules) == depth), [])
    embeddings = getattr(encoder, "embeddings", model.get_input_embeddings())
    for module in (embeddings, *layers[: depth // 3]):
        module.requires_grad_(False)
    return [weight for weight in encoder.parameters() if weight.requires_grad]


def _fresh_tag_layer(model: Any) -> list[Any]:
    """A checkpoint's own tag layer is for other labels, even if it has as many."""
    layers = [module for module in model.children() if module is not model.base_model]
    for layer in layers:
        if isinstance(layer, torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=0.02)
            torch.nn.init.zeros_(layer.bias)
    return [weight for layer in layers for weight in layer.parameters()]
