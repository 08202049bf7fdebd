"""The spaCy component: `nlp.add_pipe("gru_tagger")`.

spaCy imports this module by its entry point in every program, so TensorFlow waits for a text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gru_tagger.documents import Entity
from gru_tagger.errors import InputError, missing_extra
from gru_tagger.model_folder import StoredModel
from gru_tagger.rules.reading import read_rules, stored_rules
from gru_tagger.rules.rule import Rule, merged_labels
from gru_tagger.runtime import start_tensorflow
from gru_tagger.schemes import OUTSIDE

try:
    import srsly
    from spacy.language import Language
    from spacy.scorer import get_ner_prf
    from spacy.tokens import Doc, Span, Token
except ImportError as error:
    raise missing_extra("The spaCy component", "spacy") from error

if TYPE_CHECKING:
    from gru_tagger.tagger.core import Tagger

__all__ = ["TaggerComponent"]

_INHERITED = ("TAG", "POS", "MORPH", "DEP", "ENT_TYPE", "SENT_START")  # by a token's pieces
_NO_SENTENCE_START = 2**64 - 1  # -1, as spaCy's arrays hold it


class TaggerComponent:
    """Sets `doc.ents`, and each one's `_.score`. Entities that a doc already has are kept.

    Args:
        model, rules: As in `gru_tagger.load`. They are read for the first text, unless
            `spacy.load` has brought a saved model by then.
        labels: A new name for each of these labels, or None to drop its entities.
    """

    def __init__(self, model: str, rules: str | None, labels: dict[str, str | None]) -> None:
        self._model, self._rules = model, rules
        self._renamed = {old: None if new == OUTSIDE else new for old, new in labels.items()}
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)

    @cached_property
    def _files(self) -> tuple[StoredModel, list[Rule]]:
        return StoredModel.read(self._model), read_rules(self._rules or ())

    @cached_property
    def tagger(self) -> "Tagger":
        known = self._own_labels
        if unknown := sorted({*self._renamed} - {*known}):
            raise InputError(f"labels has {unknown[0]!r}, but the model's are {', '.join(known)}")
        start_tensorflow()
        from gru_tagger.tagger.core import load_stored

        return load_stored(*self._files)

    @property
    def labels(self) -> tuple[str, ...]:
        try:
            renamed = [self._renamed.get(label, label) for label in self._own_labels]
        except InputError:  # `spacy.load` asks before it brings the model, whose source may be gone
            return ()
        return tuple(dict.fromkeys(filter(None, renamed)))

    @cached_property
    def _own_labels(self) -> tuple[str, ...]:
        stored, rules = self._files
        return merged_labels(stored.meta["labels"], [*rules, *stored_rules(stored)])[0]

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """The tagger makes its own batches, by their length."""
        docs, ahead = tee(docs)
        for found, doc in zip(self.tagger.stream(doc.text for doc in ahead), docs, strict=True):
            renamed = ((e, self._renamed.get(e.label, e.label)) for e in found)
            _add_entities(doc, [e._replace(label=label) for e, label in renamed if label])
            yield doc

    def score(self, examples: Iterable[Any], **_: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: str | Path, **_: Any) -> None:
        self.tagger.save(path)

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self._taking(StoredModel.read(Path(path)))

    def to_bytes(self, **_: Any) -> bytes:
        tagger = self.tagger
        from gru_tagger.tagger.storage import stored_copy

        stored = stored_copy(tagger.model, tagger.scores, tagger.rules)
        return srsly.msgpack_dumps([stored.meta_text, stored.network, stored.rules])

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        return self._taking(StoredModel(Path("gru_tagger"), *srsly.msgpack_loads(data)))

    def _taking(self, stored: StoredModel) -> Self:
        self._files = stored, []
        for derived in ("tagger", "_own_labels"):
            vars(self).pop(derived, None)
        return self


@Language.factory(
    "gru_tagger",
    default_config={"model": "english", "rules": None, "labels": {}},
    assigns=["doc.ents", "token.ent_type", "token.ent_iob"],
    retokenizes=True,
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language, name: str, model: str, rules: str | None, labels: dict[str, str | None]
) -> TaggerComponent:
    return TaggerComponent(model, rules, labels)


def _add_entities(doc: Doc, entities: Sequence[Entity]) -> None:
    cuts: dict[Token, set[int]] = defaultdict(set)
    free = []
    for entity in entities:
        span = doc.char_span(entity.start, entity.end, alignment_mode="expand")
        if span is None or any(token.ent_iob_ in ("B", "I") for token in span):
            continue
        free.append(entity)
        if span.start_char < entity.start:
            cuts[span[0]].add(entity.start)
        if entity.end < span.end_char:
            cuts[span[-1]].add(entity.end)
    if cuts:
        _split_tokens(doc, cuts)
    spans: list[Any] = [
        doc.char_span(e.start, e.end, e.label, alignment_mode="expand") for e in free
    ]
    doc.set_ents([*doc.ents, *spans])
    for span, entity in zip(spans, free, strict=True):
        span._.score = entity.score


def _split_tokens(doc: Doc, cuts: dict[Token, set[int]]) -> None:
    """spaCy takes "Acme|Oslo" for one token, and an entity can hold only whole ones."""
    inherited = doc.to_array(list(_INHERITED))
    with doc.retokenize() as retokenizer:
        for token, inner in cuts.items():
            edges = [0, *sorted(cut - token.idx for cut in inner), len(token)]
            pieces = [token.text[start:end] for start, end in pairwise(edges)]
            values = zip(_INHERITED, inherited[token.i].tolist(), strict=True)
            attributes: dict[Any, list[int]] = {
                name: [value] * len(pieces) for name, value in values
            }
            if attributes["SENT_START"][0]:
                attributes["SENT_START"][1:] = [_NO_SENTENCE_START] * len(inner)
            # With no parse each piece is its own head, as every token then is.
            heads: list[Any] = [(token, 0 if token.has_head() else n) for n in range(len(pieces))]
            heads[0] = (token.head, 0)
            retokenizer.split(token, pieces, heads, attributes)
