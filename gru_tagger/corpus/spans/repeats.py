"""Reading a text once though a tool exported it for each member, annotation or question."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from gru_tagger.corpus.notes import Notes, place_of
from gru_tagger.corpus.spans.given import SpanRecord

DOCCANO, LABEL_STUDIO = "Doccano", "Label Studio"
PRODIGY, PRODIGY_YES_OR_NO = "Prodigy", "Prodigy's yes-or-no questions"


def without_repeats(files: list[list[SpanRecord]], notes: Notes) -> list[list[SpanRecord]]:
    """Each file's records, with one record for a task, where the task first appears."""
    answers: dict[Hashable, list[SpanRecord]] = defaultdict(list)
    for record in (record for records in files for record in records):
        if record.origin:
            answers[record.origin.task, record.text].append(record)

    def once(record: SpanRecord) -> SpanRecord | None:
        if not record.origin:
            return record
        group = answers.pop((record.origin.task, record.text), None)
        return _settled(group, record.origin.tool, notes) if group else None

    return [list(filter(None, map(once, records))) for records in files]


def _settled(group: list[SpanRecord], tool: str, notes: Notes) -> SpanRecord:
    if len(group) == 1 and tool != PRODIGY_YES_OR_NO:
        return group[0]
    place = place_of(group[0].path, group[0].line)
    if tool == PRODIGY_YES_OR_NO:
        event = (
            "kept the accepted spans of yes-or-no answers, and read all other words of their text "
            "as no entity, though nobody confirmed that: a model will learn to miss any there"
        )
        notes.add(place, event)
        spans = {span[:3]: span for record in group for span in record.spans}
        return group[0]._replace(spans=list(spans.values()))

    notes.add(place, "read a text once that was exported for several people or annotations")
    if tool == DOCCANO:  # it exports the texts that a member never opened, too
        group = [record for record in group if record.spans] or group
    readings = [frozenset(span[:3] for span in record.spans) for record in group]
    votes = Counter(readings)
    if tool == LABEL_STUDIO:
        rule = "the latest"
        chosen = max(
            reversed(group), key=lambda record: (record.origin and record.origin.time) or ""
        )
    else:
        rule = "the one that most people gave, or else the one with most spans"
        chosen = group[readings.index(max(votes, key=lambda spans: (votes[spans], len(spans))))]
    if len(votes) > 1:
        notes.add(place_of(chosen.path, chosen.line), f"of annotations that disagree, kept {rule}")
    return chosen
