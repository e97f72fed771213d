"""Write docs/reference.md from the code: python scripts/reference.py"""

import inspect
import json
from collections.abc import Iterator
from configparser import ConfigParser
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from confection import Config
from typer.main import get_command

import spacy_tallor
from spacy_tallor.cli import app

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "reference.md"
DEFAULTS = "spacy_tallor/defaults/base.cfg"
# The factories are left to docs/components.md.
REGISTRIES = ("spacy_architectures", "spacy_readers", "spacy_tokenizers")


def describe(name: str, thing: Any) -> str:
    """A list item with the signature, without its types, and the first line of the docstring."""
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        untyped = inspect.signature(thing).parameters.values()
        name += str(inspect.Signature([p.replace(annotation=p.empty) for p in untyped]))
    first = (inspect.getdoc(thing) or "").partition("\n")[0]
    # A docstring may open with its arguments.
    is_summary = first and "): " not in first
    return f"- `{name}`: {first}" if is_summary else f"- `{name}`"


def commands() -> Iterator[str]:
    found = get_command(app).commands
    options = {
        name: [p for p in command.params if p.param_type_name == "option"]
        for name, command in found.items()
    }
    yield "## Commands\n"
    yield "`tallor` and `python -m spacy_tallor` are the same program.\n"
    for name, command in found.items():
        arguments = [p.name.upper() for p in command.params if p not in options[name]]
        required = [f"{p.opts[0]} {p.name.upper()}" for p in options[name] if p.required]
        others = " ".join(p.opts[0] for p in options[name] if not p.required)
        usage = " ".join(["tallor", name, *arguments, *required])
        yield f"- `{usage}`: {command.help} It takes `{others}`."

    meanings: dict[str, dict[str, list[str]]] = {}
    for name in found:
        for option in options[name]:
            if not option.required:
                meanings.setdefault(option.opts[0], {}).setdefault(meaning(option), []).append(name)
    yield "\n## Options\n"
    for flag, users in sorted(meanings.items()):
        commonest, *rarer = sorted(users, key=lambda text: -len(users[text]))
        exceptions = (f"In `{'`, `'.join(users[text])}`: {text}" for text in rarer)
        yield " ".join([f"- `{flag}`: {commonest}", *exceptions])


def meaning(option: Any) -> str:
    default = option.show_default if isinstance(option.show_default, str) else option.default
    return f"{option.help} Default: {default}." if default else option.help


def functions() -> Iterator[str]:
    yield "## Python\n"
    yield "Import these from `spacy_tallor`. `help()` explains their arguments.\n"
    for name in sorted(spacy_tallor.__all__, key=lambda name: (name[0].isupper(), name)):
        yield describe(name, getattr(spacy_tallor, name))


def registered() -> Iterator[str]:
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    yield "## Registered functions\n"
    for group in REGISTRIES:
        for line in setup["options.entry_points"][group].strip().splitlines():
            name, target = map(str.strip, line.split("="))
            yield describe(name, EntryPoint(name, target, group).load())


def settings() -> Iterator[str]:
    yield "## Settings\n"
    yield (
        f"[`base.cfg`](../{DEFAULTS}) explains these defaults. A language's file beside it, and "
        "then `--config`, override them.\n"
    )
    for name, section in Config().from_disk(ROOT / DEFAULTS).items():
        values = (f"{k}={json.dumps(v, separators=(',', ':'))}" for k, v in section.items())
        yield f"- `[{name}]`: `{', '.join(values)}`"


def render() -> str:
    opening = "# Reference\n\n`python scripts/reference.py` generates this page from the code."
    parts = ("\n".join(part()) for part in (commands, functions, registered, settings))
    return "\n\n".join([opening, *parts]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
