"""A Hugging Face token-classification model that labels text for the GRU to learn from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import UNANNOTATED, standardize
from gru_tagger.documents import Document, entities_at
from gru_tagger.errors import InputError
from gru_tagger.schemes import OUTSIDE, tags_to_spans
from gru_tagger.teaching.transformer import Transformer, torch
from gru_tagger.teaching.utterances import utterances
from gru_tagger.tokens import token_offsets

_CPU_BATCH_PIECES, _GPU_BATCH_PIECES = 512, 8192


class Teacher:
    """Labels documents on this package's tokens."""

    def __init__(self, transformer: Transformer, tags: Mapping[int, str]) -> None:
        self._transformer, self._tags = transformer, tags

    @classmethod
    def load(cls, name: str, bfloat16: bool | None = None) -> "Teacher":
        """A model that has been trained to tag, by its name on the hub or its folder."""
        transformer = Transformer(name)
        config = transformer.model.config
        # A sentence classifier's last layer can have the very name and shape of a tagger's.
        kinds = " ".join(config.architectures or ())
        if transformer.missing_weights or "SequenceClassification" in kinds:
            raise InputError(
                f"{name}: not trained to tag tokens{f' (it is a {kinds})' if kinds else ''}. "
                "Give a token-classification model, such as dslim/bert-base-NER, "
                "or tune this one on your annotations with train --teacher."
            )
        if bfloat16 is None:  # twice as fast where the processor has it, and slow elsewhere
            is_on_cpu = transformer.device.type == "cpu"
            bfloat16 = is_on_cpu and torch.cpu.get_capabilities().get("avx512_bf16", False)
        if bfloat16:
            transformer.model.to(torch.bfloat16)
        return cls(transformer, _standard_tags(config.id2label, name))

    def label(self, texts: Sequence[str]) -> list[Document]:
        """Each text with the teacher's entities."""
        offsets = [token_offsets(text) for text in texts]
        spoken = [words for each in zip(texts, offsets, strict=True) for words in utterances(*each)]
        tags = iter([tag for own in self._tag(spoken) for tag in own])
        return [
            Document(text, entities_at(text, tokens, tags_to_spans([next(tags) for _ in tokens])))
            for text, tokens in zip(texts, offsets, strict=True)
        ]

    def _tag(self, spoken: list[list[str]]) -> list[list[str]]:
        transformer = self._transformer
        transformer.model.eval()
        most = _CPU_BATCH_PIECES if transformer.device.type == "cpu" else _GPU_BATCH_PIECES
        tags = [[OUTSIDE] * len(words) for words in spoken]
        pending = sorted(transformer.rows(spoken), key=lambda row: len(row.pieces))
        while pending:
            size = max(1, most // max(len(pending[-1].pieces), 1))
            pending, batch = pending[:-size], pending[-size:]
            with torch.inference_mode():
                best = transformer.logits(batch).argmax(-1).tolist()
            for row, classes in zip(batch, best, strict=True):
                for word, place in row.first_piece.items():
                    tags[row.utterance][word] = self._tags[classes[place]]
        return tags


def _standard_tags(classes: Mapping[int, str], name: str) -> dict[int, str]:
    """A teacher's classes, read as a file's tags are. Beside O, they need no prefixes."""
    if all(tag == OUTSIDE or str(tag).startswith(("B-", "I-")) for tag in classes.values()):
        return dict(classes)  # a label may be any text then, even "Vitamin B-12"
    spelled = [str(tag).strip() for tag in classes.values()]
    options = ReadingOptions(outside_tag=OUTSIDE)
    with suppress(InputError):  # its remedies are for files
        tags, faults = standardize(spelled, range(len(spelled)), name, options, Notes())
        if not faults and UNANNOTATED not in tags:
            return dict(zip(classes, tags, strict=True))
    raise InputError(
        f"{name}: its classes {quote(spelled)} are not entity tags such as O, B-PER and I-PER. "
        "If they stand for such tags, name them under id2label in its config.json."
    )
