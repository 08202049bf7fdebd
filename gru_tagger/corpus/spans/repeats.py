"""Reading a text once though a tool exported it for each member, annotation or question."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import pairwise

from gru_tagger.corpus.notes import Notes
from gru_tagger.corpus.spans.given import Origin, SpanRecord
from gru_tagger.documents import place_of

DOCCANO, LABEL_STUDIO = "Doccano", "Label Studio"
PRODIGY, PRODIGY_YES_OR_NO = "Prodigy", "Prodigy's yes-or-no questions"


def without_repeats(
    files: list[list[SpanRecord]], given: Iterable[SpanRecord], notes: Notes
) -> list[list[SpanRecord]]:
    """Each file's records, with one record for a task, where the task first appears.

    `given` has the bad records too. If they held all of a task's spans, the task is left out.
    """
    marked = {
        (record.origin.task, record.text) for record in given if record.origin and record.spans
    }
    answers: dict[Hashable, list[SpanRecord]] = defaultdict(list)
    for record in (record for records in files for record in records):
        if record.origin:
            answers[record.origin.task, record.text].append(record)

    def once(record: SpanRecord) -> SpanRecord | None:
        if not record.origin:
            return record
        group = answers.pop(key := (record.origin.task, record.text), None)
        if not group or (key in marked and not any(answer.spans for answer in group)):
            return None
        return _settled(group, notes)

    return [list(filter(None, map(once, records))) for records in files]


def _settled(group: list[SpanRecord], notes: Notes) -> SpanRecord:
    place = place_of(group[0].path, group[0].line)
    complete = [record for record in group if _origin(record).tool != PRODIGY_YES_OR_NO]
    if not complete:
        event = (
            "kept the accepted spans of yes-or-no answers; the rest of their text is unannotated"
        )
        notes.add(place, event)
        return _joined(group)._replace(unannotated=((0, len(group[0].text)),))
    if len(group) == 1:
        return group[0]

    notes.add(place, "read a text once that was exported for several people or annotations")
    group, tool = complete, _origin(complete[0]).tool
    if tool == DOCCANO:  # it exports the texts that a member never opened, too
        group = [record for record in group if record.spans] or group
    readings = [frozenset(span[:3] for span in record.spans) for record in group]
    votes = Counter(readings)
    if len(votes) == 1:
        return group[0]
    if tool == LABEL_STUDIO:
        rule = "the latest"
        chosen = max(reversed(group), key=lambda record: _origin(record).time)
    elif _complement_each_other(group):
        rule, chosen = "all, as each has labels and words of its own", _joined(group)
    else:
        rule = "the one that most people gave, or else the one with most spans"
        chosen = group[readings.index(max(votes, key=lambda spans: (votes[spans], len(spans))))]
    notes.add(place_of(chosen.path, chosen.line), f"of annotations that disagree, kept {rule}")
    return chosen


def _complement_each_other(group: list[SpanRecord]) -> bool:
    """Whether they could be passes over a text, each for other labels."""
    labels = [label for record in group for label in {span.label for span in record.spans}]
    spans = sorted(span[:2] for record in group for span in record.spans)
    are_apart = all(before[1] <= after[0] for before, after in pairwise(spans))
    return are_apart and len({*labels}) == len(labels) and all(record.spans for record in group)


def _joined(group: list[SpanRecord]) -> SpanRecord:
    spans = {span[:3]: span for record in group for span in record.spans}
    return group[0]._replace(spans=list(spans.values()))


def _origin(record: SpanRecord) -> Origin:
    assert record.origin
    return record.origin
