"""Tasks for Label Studio, with the spans as predictions to review."""

from collections.abc import Iterable
from typing import Any, TextIO

from ..record import Mention
from .entry import Entry, Job


def join_tasks(lines: Iterable[str], file: TextIO) -> None:
    file.write("[")
    for position, line in enumerate(lines):
        file.write(("," if position else "") + "\n" + line.removesuffix("\n"))
    file.write("\n]\n")


def label_studio_task(entry: Entry, job: Job) -> dict[str, Any]:
    task: dict[str, Any] = {"data": {"text": entry.record.text, **entry.fields()}}
    if entry.record.mentions is not None:
        regions = [_region(entry, m, i) for i, m in enumerate(job.without_empty(entry))]
        task["predictions"] = [{"model_version": "spacy_tallor", "result": regions}]
    return task


def _region(entry: Entry, mention: Mention, position: int) -> dict[str, Any]:
    # The editor counts code points, as Python does, although it is written in JavaScript.
    start, end, label = mention
    value = {"start": start, "end": end, "text": entry.record.text[start:end], "labels": [label]}
    region = {"id": f"span{position}", "from_name": "label", "to_name": "text", "type": "labels"}
    score = entry.scores.get(mention)
    return {**region, "value": value, **({} if score is None else {"score": score})}
