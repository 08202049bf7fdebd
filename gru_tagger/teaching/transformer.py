"""A Hugging Face model with its tokenizer: loading it, and giving it words.

Importing this module imports torch, which tagging never needs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from gru_tagger.errors import InputError, missing_extra

try:
    import torch
    import transformers
except ImportError as error:
    raise missing_extra("A teacher", "distill") from error

_MAX_PIECES = 256


class Row(NamedTuple):
    """What the transformer reads at once: an utterance's word pieces, or as many as fit."""

    utterance: int
    pieces: list[int]
    first_piece: dict[int, int]  # the place of each word's first piece, which bears its tag


class Transformer:
    """On a GPU if torch sees one. Runs no code from the model's folder.

    Args:
        tags: The classes of a new tag layer, for which the checkpoint need have none.
    """

    def __init__(self, name: str, tags: Sequence[str] = ()) -> None:
        new_layer: dict[str, Any] = {
            "id2label": dict(enumerate(tags)),
            "label2id": {tag: index for index, tag in enumerate(tags)},
            "ignore_mismatched_sizes": True,
        }
        try:
            with _quietly():
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                    name, add_prefix_space=True, trust_remote_code=False
                )
                self.model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
                    name,
                    trust_remote_code=False,
                    output_loading_info=True,
                    **(new_layer if tags else {}),
                )
        except (OSError, ValueError, RuntimeError, ImportError) as error:
            raise InputError(f"{name}: cannot load this teacher: {error}") from error
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise InputError(f"{name}: has no tokenizer files. Save the tokenizer with the model.")
        if not self.tokenizer.is_fast:
            raise InputError(
                f"{name}: has no fast tokenizer, which tells what word a piece is of. "
                "Choose another teacher, such as FacebookAI/xlm-roberta-base."
            )
        self.missing_weights: list[str] = sorted(loading["missing_keys"])
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        self.device = accelerator or torch.device("cpu")
        self.model.to(self.device, torch.float32)

    def rows(self, utterances: list[list[str]]) -> list[Row]:
        if not utterances:
            return []
        encoded = self.tokenizer(
            utterances,
            is_split_into_words=True,
            truncation=True,
            max_length=min(_MAX_PIECES, self.tokenizer.model_max_length),
            return_overflowing_tokens=True,
        )
        rows: list[Row] = []
        seen: set[int | None] = set()
        for index, utterance in enumerate(encoded["overflow_to_sample_mapping"]):
            if not rows or rows[-1].utterance != utterance:
                seen = {None}  # the marks around a row belong to no word
            first_piece = {}
            for place, word in enumerate(encoded.word_ids(index)):
                if word not in seen:
                    seen.add(word)
                    first_piece[word] = place
            rows.append(Row(utterance, encoded["input_ids"][index], first_piece))
        return rows

    def logits(self, rows: Sequence[Row]) -> Any:
        """`[rows, pieces, classes]`."""
        padded = self.tokenizer.pad(
            {"input_ids": [row.pieces for row in rows]}, padding_side="right", return_tensors="pt"
        )
        return self.model(**padded.to(self.device)).logits

    def save(self, folder: Path) -> None:
        with _quietly():
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the library's bars, and its report that a new layer is new."""
    logging = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
