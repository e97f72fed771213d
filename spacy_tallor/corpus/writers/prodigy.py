"""Tasks for Prodigy, with the spans already marked."""

from typing import Any

from .entry import Entry, Job
from .tokens import cut_tokens

# An earlier answer would pass for a review of these spans, and an earlier hash would hide them.
_EARLIER_REVIEW = {"answer", "_task_hash", "_timestamp", "_annotator_id", "_session_id"}


def prodigy_task(entry: Entry, job: Job) -> dict[str, Any]:
    text, mentions = entry.record.text, job.without_empty(entry)
    offsets = list(cut_tokens(entry.record.tokenize(job.nlp), mentions))
    firsts = {start: i for i, (start, _) in enumerate(offsets)}
    lasts = {end: i for i, (_, end) in enumerate(offsets)}
    task = {"text": text} | {k: v for k, v in entry.fields().items() if k not in _EARLIER_REVIEW}
    task["tokens"] = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": i,
            "ws": end < len(text) and end not in firsts,
        }
        for i, (start, end) in enumerate(offsets)
    ]
    if entry.record.mentions is not None:
        task["spans"] = [
            {**entry.span(m), "token_start": firsts[m.start], "token_end": lasts[m.end]}
            for m in mentions
        ]
    return task
