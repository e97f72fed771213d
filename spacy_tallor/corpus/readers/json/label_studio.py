"""The gold of a task in Label Studio's JSON."""

from typing import Any

from ....errors import InputError
from ...notes import Notes
from ...record import Mention
from .spans import to_mentions


def is_task(row: dict[str, Any], text_key: str | None) -> bool:
    return isinstance(row.get("data"), dict) and (text_key or "text") not in row


def task_mentions(
    task: dict[str, Any], text: str, place: str, notes: Notes
) -> tuple[Mention, ...] | None:
    """The spans of the annotation marked as ground truth, or else of the latest one."""
    # An export always has "annotations". Predictions count only in a file made for import.
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    given = _objects(task.get(key), key)
    kept = [annotation for annotation in given if not annotation.get("was_cancelled")]
    if not kept:
        if given or task.get("predictions"):
            notes.add(place, "The task was skipped or never annotated, so it has no labels.")
        return None
    kept = [annotation for annotation in kept if annotation.get("ground_truth")] or kept
    kept.sort(key=lambda annotation: str(annotation.get("updated_at", "")))
    versions = [_mentions(annotation, text, place, notes) for annotation in kept]
    if len(set(map(frozenset, versions))) > 1:
        notes.add(
            place,
            "The task's annotations differ, so only the latest is read. To choose another, mark "
            "it as ground truth in Label Studio.",
        )
    return versions[-1]


def _mentions(
    annotation: dict[str, Any], text: str, place: str, notes: Notes
) -> tuple[Mention, ...]:
    spans = []
    for result in _objects(annotation.get("result"), "result"):
        match result.get("value"):
            case {"labels": [_, *_]} as span:
                spans.append(span)
            case {"start": _} if result.get("type") not in ("choices", "textarea", "rating"):
                notes.add(place, 'A region has no "labels", and is not read.')
    return to_mentions(spans, text)


def _objects(value: Any, key: str) -> list[dict[str, Any]]:
    if value is None or (isinstance(value, list) and all(isinstance(one, dict) for one in value)):
        return value or []
    raise InputError(f'"{key}" must be a list of objects, as Label Studio writes it.')
