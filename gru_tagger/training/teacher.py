"""A Hugging Face token-classification model that labels text for the GRU to learn from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from gru_tagger.corpus.notes import Notes, quote
from gru_tagger.corpus.options import ReadingOptions
from gru_tagger.corpus.tag_spelling import UNANNOTATED, standardize
from gru_tagger.documents import Document, entities_at
from gru_tagger.errors import InputError, missing_extra
from gru_tagger.schemes import OUTSIDE, tags_to_spans
from gru_tagger.tokens import token_offsets

_PASSAGE_TOKENS = 48  # a passage ends at the first sentence end past this many tokens
_MAX_PIECES = 256
_BATCH_PIECES = 512


class Teacher:
    """Labels documents on this package's tokens. Runs no code from the model's folder."""

    def __init__(self, name: str, bfloat16: bool | None = None) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise missing_extra("Labelling with a teacher", "distill") from error
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, trust_remote_code=False
            )
            model, loading = transformers.AutoModelForTokenClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{name}: cannot load this teacher: {error}") from error
        # A sentence classifier's last layer can have the very name and shape of a tagger's.
        kinds = " ".join(model.config.architectures or ())
        if loading["missing_keys"] or "SequenceClassification" in kinds:
            raise InputError(
                f"{name}: not trained to tag tokens{f' (it is a {kinds})' if kinds else ''}. "
                "Give a token-classification model, such as dslim/bert-base-NER."
            )
        self._tags = _standard_tags(model.config.id2label, name)
        self._max_pieces = min(_MAX_PIECES, self._tokenizer.model_max_length)
        if bfloat16 is None:  # twice as fast where the processor has it, and slow elsewhere
            bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
        self._model = model.eval().to(torch.bfloat16 if bfloat16 else torch.float32)

    def label(self, texts: Sequence[str]) -> list[Document]:
        """Each text with the teacher's entities."""
        offsets = [token_offsets(text) for text in texts]
        passages = [
            passage
            for text, tokens in zip(texts, offsets, strict=True)
            for passage in _passages(text, tokens)
        ]
        tags = iter([tag for passage_tags in self._tag(passages) for tag in passage_tags])
        return [
            Document(text, entities_at(text, tokens, tags_to_spans([next(tags) for _ in tokens])))
            for text, tokens in zip(texts, offsets, strict=True)
        ]

    def _tag(self, passages: list[list[str]]) -> list[list[str]]:
        """Each word takes the tag of its first piece."""
        import torch

        tags = [[OUTSIDE] * len(passage) for passage in passages]
        if not passages:
            return tags
        rows = self._tokenizer(
            passages,
            is_split_into_words=True,
            truncation=True,
            max_length=self._max_pieces,
            return_overflowing_tokens=True,
        )
        pieces = rows["input_ids"]
        pending = sorted(range(len(pieces)), key=lambda row: len(pieces[row]))
        while pending:
            size = max(1, _BATCH_PIECES // len(pieces[pending[-1]]))
            pending, batch = pending[:-size], pending[-size:]
            padded = self._tokenizer.pad(
                {"input_ids": [pieces[row] for row in batch]},
                padding_side="right",
                return_tensors="pt",
            )
            with torch.inference_mode():
                best = self._model(**padded).logits.argmax(-1).tolist()
            for row, classes in zip(batch, best, strict=True):
                passage_tags = tags[rows["overflow_to_sample_mapping"][row]]
                for word, index in reversed(list(zip(rows.word_ids(row), classes, strict=False))):
                    if word is not None:
                        passage_tags[word] = self._tags[index]
        return tags


def _standard_tags(classes: Mapping[int, str], name: str) -> dict[int, str]:
    """A teacher's classes, read as a file's tags are. Beside O, they need no prefixes."""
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


def _passages(text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[list[str]]:
    """A line's sentences, a few at a time: teachers learn on sentences, and cost less on them."""
    passage: list[str] = []
    previous_end = 0
    for start, end in tokens:
        ends_sentence = (
            len(passage) >= _PASSAGE_TOKENS
            and passage[-1] in ".?!"
            and not passage[-2].istitle()  # not after an initial or "Mr"
            and start > previous_end
        )
        if passage and (ends_sentence or "\n" in text[previous_end:start]):
            yield passage
            passage = []
        passage.append(text[start:end])
        previous_end = end
    if passage:
        yield passage
