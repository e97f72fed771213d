"""Join the markup, style, scripts and data into one file."""

import base64
import hashlib
import json
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template

from .content import page_content
from .findings import Findings

_SCRIPTS = ("dom", "decisions", "items", "review", "tables", "documents", "run", "main")


def write_report(path: str | PathLike[str], findings: Findings) -> None:
    """Write a page that opens offline."""
    style = _asset("style.css")
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    content = json.dumps(page_content(findings), ensure_ascii=False, separators=(",", ":"))
    page = Template(_asset("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # With no "<", nothing in a text can end the element that holds it.
        content=content.replace("<", "\\u003c"),
    )
    Path(path).write_bytes(page.encode(errors="backslashreplace"))


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
