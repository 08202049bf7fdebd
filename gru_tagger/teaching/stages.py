"""From gold and plain text to model-labelled documents, by stages that are each kept on disk."""

import hashlib
import time
from collections.abc import Sequence
from typing import Any

from gru_tagger.display import Display
from gru_tagger.documents import Corpus, Document, Entity
from gru_tagger.errors import InputError
from gru_tagger.evaluation import score
from gru_tagger.staging import staged
from gru_tagger.teaching.estimate import forecast
from gru_tagger.teaching.labelling import label_texts, read_labelled, text_chunks
from gru_tagger.teaching.leaks import texts_to_label
from gru_tagger.teaching.teacher import Teacher
from gru_tagger.teaching.transformer import torch
from gru_tagger.teaching.tuning import Tuning
from gru_tagger.workspace import Workspace

_VERSION = 1  # of the way of tuning, which a resumed run must share
_STEPS_BEFORE_FORECAST = 6
_SECONDS_BETWEEN_SAVES = 90


def teach(
    name: str,
    gold: Corpus,
    dev: Corpus,
    unlabelled: Sequence[str],
    seed: int,
    workspace: Workspace,
    resume: bool,
    display: Display,
) -> tuple[list[Document], dict[str, Any]]:
    """The texts as labelled by the transformer `name` once it is tuned, and its scores on dev."""
    if gold.token_classes:
        raise InputError("a teacher learns entities, but this data gives every token a class.")
    texts = texts_to_label(unlabelled, [*gold, *dev])
    if not texts:
        raise InputError("--unlabelled holds no text that the annotated files do not.")
    fingerprint = _fingerprint(name, gold, dev, texts, seed)
    if resume:
        workspace.check_is_for(fingerprint)
    workspace.check_has_room()
    # Even a new start keeps the stages that it would only repeat, as when the GRU's options change.
    is_begun = workspace.fingerprint == fingerprint
    if not (is_begun and workspace.teacher.exists()):
        tuning = Tuning(name, gold, seed)
        if not is_begun:
            workspace.begin(fingerprint)
        _tune(tuning, texts, dev, workspace, display)
        del tuning
    if not resume:
        workspace.student_state.unlink(missing_ok=True)

    teacher = Teacher.load(str(workspace.teacher))
    scores = {}
    if dev:
        found: list[tuple[Entity, ...]] = []
        for chunk in text_chunks(document.text for document in dev):
            display.progress("Scoring the teacher", len(found), len(dev))
            found += [document.entities for document in teacher.label(chunk)]
        scores = score(dev, found).as_dict()
        display.say(f"The teacher's dev F1 is {100 * scores['f1']:.2f}.")
    for done in label_texts(texts, teacher.label, name, workspace.labelled):
        display.progress("Labelling", done, len(texts))
    del teacher
    if torch.accelerator.is_available():  # TensorFlow needs the device's memory next
        torch.accelerator.empty_cache()
    return list(read_labelled(workspace.labelled)), scores


def _tune(
    tuning: Tuning, texts: list[str], dev: Corpus, workspace: Workspace, display: Display
) -> None:
    if workspace.tuning_state.exists():
        tuning.restore(workspace.tuning_state)
    last_saved, seconds = time.monotonic(), []
    while tuning.done < len(tuning.batches):
        started = time.monotonic()
        tuning.step()
        seconds.append(time.monotonic() - started)
        if len(seconds) == _STEPS_BEFORE_FORECAST:
            display.say(forecast(tuning, seconds, texts, dev))
        display.progress("Tuning the teacher", tuning.done, len(tuning.batches))
        if time.monotonic() - last_saved > _SECONDS_BETWEEN_SAVES:
            tuning.save_state(workspace.tuning_state)
            last_saved = time.monotonic()
    with staged(workspace.teacher) as new:
        tuning.transformer.save(new)
        workspace.mark_as_own(new)
    workspace.tuning_state.unlink(missing_ok=True)


def _fingerprint(name: str, gold: Corpus, dev: Corpus, texts: list[str], seed: int) -> str:
    digest = hashlib.sha256(ascii([_VERSION, name, int(seed), len(gold)]).encode())
    for document in (*gold, *dev):
        marks = [entity[:3] for entity in document.entities], document.unannotated
        digest.update(ascii((document.text, marks)).encode())
    for text in texts:
        digest.update(ascii(text).encode())
    return digest.hexdigest()
