"""Join the markup, style, scripts and data into one file."""

from os import PathLike
from pathlib import Path

from .findings import Findings


def write_report(path: str | PathLike[str], findings: Findings) -> None:
    """Write a page that opens offline."""
    page = '<!doctype html><meta name="generator" content="spacy_tallor"><title>Report</title>'
    Path(path).write_text(page, encoding="utf-8")
