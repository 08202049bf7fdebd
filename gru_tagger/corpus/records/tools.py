"""What Doccano, Prodigy and Label Studio add to a record: their own spans, and the task's id."""

import re
from typing import Any

from gru_tagger.corpus.notes import BadRecord, Notes, quote
from gru_tagger.corpus.records.span_shapes import has_offsets
from gru_tagger.corpus.spans.given import Origin, SpanRecord
from gru_tagger.corpus.spans.repeats import DOCCANO, LABEL_STUDIO, PRODIGY, PRODIGY_YES_OR_NO

UNFINISHED = "left out a task that was skipped or never annotated"
_STUDIO_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_REGION_CELL = re.compile(r"""\[\s*\{.*["'](?:start|end)["']\s*:""", re.DOTALL)
_LINK = re.compile(r"(?:(?:https?|s3|gs|azure-blob)://|/data/(?:upload|local-files)/)\S+")


def tool_of(record: dict) -> str | None:
    """The annotation tool that exported a record, if it shows."""
    has_annotator = "annotation_id" in record and "annotator" in record
    if has_annotator and ("updated_at" in record or any(map(_holds_regions, record.values()))):
        return LABEL_STUDIO
    if "_input_hash" in record or "_view_id" in record or record.get("answer") == "accept":
        # Before it named its views, only the view for marking spans had tokens.
        is_old_question = "_task_hash" in record and not {"_view_id", "tokens"} & record.keys()
        has_one_span = isinstance(record.get("spans"), list) and len(record["spans"]) == 1
        is_question = record.get("_view_id") == "ner" or (is_old_question and has_one_span)
        return PRODIGY_YES_OR_NO if is_question else PRODIGY
    if isinstance(record.get("Comments"), list):
        return DOCCANO
    if "id" in record and "label" in record and has_offsets(record["label"]):
        return DOCCANO if isinstance(record["label"][0], list) else None
    return None


def own_fields(record: dict, tool: str | None) -> list[str] | None:
    """The fields with the tool's own spans, as against any that came with an import.

    None if the record does not tell; no fields if the annotator marked nothing.
    """
    if tool == LABEL_STUDIO:  # it names each field after a control of the project
        return [key for key, value in record.items() if _holds_regions(value)]
    if tool == DOCCANO:
        with_entities = "entities" in record and ("relations" in record or "cats" in record)
        field = "entities" if with_entities else "label"
        return [field] if isinstance(record.get(field), list) else None
    if tool is not None and "spans" in record:
        return ["spans"]
    return [] if "_view_id" in record else None


def is_unanswered(record: dict, place: str, notes: Notes) -> bool:
    """Whether the record stands for a text that nobody annotated."""
    if record.get("answer") in ("reject", "ignore"):
        notes.add(place, "left out a record that was rejected or ignored")
        return True
    if record.get("annotation_id", 0) in (None, "") and "annotator" in record:
        notes.add(place, UNFINISHED)
        return True
    return False


def origin_of(record: dict, tool: str | None) -> Origin | None:
    """Any record with an id may be one of several for its text, as Doccano's are."""
    if tool in (PRODIGY, PRODIGY_YES_OR_NO):
        task = record.get("_input_hash")
        return Origin(tool, f"hash {task}") if task is not None or tool != PRODIGY else None
    if record.get("id") in (None, ""):
        return None
    return Origin(tool or DOCCANO, str(record["id"]), str(record.get("updated_at") or ""))


def task_rows(task: dict, text_field: str | None, place: str, notes: Notes) -> list[dict]:
    """A task of Label Studio's full export as its minimal one has it: a row for each text."""
    data = task["data"]
    try:
        given = task.get("annotations") or task.get("completions") or []
        finished = [a for a in given if not (a.get("was_cancelled") or a.get("skipped"))]
        if not finished:
            notes.add(place, UNFINISHED)
            return []
        if len(finished) > 1:
            notes.add(place, "of a task's annotations, kept the ground truth or else the latest")
        chosen = max(
            reversed(finished),
            key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at") or "")),
        )
        regions: dict[str | None, list[dict]] = {}
        for result in chosen["result"]:
            if "start" in (value := result.get("value", {})):
                name = result.get("to_name")
                is_text = text_field is None and isinstance(data.get(name), str)
                regions.setdefault(name if is_text else None, []).append(value)
    except (KeyError, TypeError, AttributeError) as error:
        raise BadRecord("expected Label Studio's annotations with results.") from error
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    row = {"id": task.get("id"), "annotator": 0, "annotation_id": 0}
    row["updated_at"] = chosen.get("updated_at")
    return [
        (texts if name is None else {"text": data[name]}) | row | {"regions": values}
        for name, values in (regions or {None: []}).items()
    ]


def only_text(row: dict, span_fields: list[str]) -> str | None:
    """A Label Studio row's text under any name, if just one field could hold it."""
    others = (value for key, value in row.items() if key not in (*span_fields, *_STUDIO_FIELDS))
    texts = [value for value in others if isinstance(value, str) and value]
    return texts[0] if len(texts) == 1 else None


def labelled_regions(regions: list, place: str, notes: Notes) -> list:
    """Label Studio's regions with a label. A choice or taxonomy may only add to another's label."""
    if not all(isinstance(region, dict) for region in regions):
        return regions

    def where(region: dict) -> str:
        return f"{region.get('start')} {region.get('end')}"

    kept = [
        region for region in regions if any(key.endswith(("label", "labels")) for key in region)
    ]
    labelled = set(map(where, kept))
    kept += [region for region in regions if "taxonomy" in region and where(region) not in labelled]
    if unlabelled := set(map(where, regions)) - set(map(where, kept)):
        notes.add(place, "dropped a span that has no label", len(unlabelled))
    return kept


def check_is_no_link(record: SpanRecord) -> None:
    """Label Studio can load a task's text from an address, and then exports only the address."""
    if _LINK.fullmatch(record.text.strip()) and not (
        record.spans and all(span.text and span.text in record.text for span in record.spans)
    ):
        raise BadRecord(
            f"the task's text is the URL {quote(record.text)}, and the export does not hold what "
            "it points to. Put the text itself in its place."
        )


def _holds_regions(value: Any) -> bool:
    if isinstance(value, str):  # a cell of its CSV; if that is damaged, parsing it will tell
        return _REGION_CELL.search(value[:200]) is not None
    return (
        isinstance(value, list)
        and any(isinstance(item, dict) and "start" in item for item in value[:1])
        and "label" not in value[0]
    )
