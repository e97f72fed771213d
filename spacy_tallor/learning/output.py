"""The folder that a bootstrap writes: `pipeline` and `rules.jsonl`, beside any other files."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language

from ..errors import InputError
from ..rules import Rule, write_rules

PIPELINE = "pipeline"
RULES = "rules.jsonl"

_OUR_RULES = re.compile(rb'\s*\{"id": "\w+", "label": .*"version": ')


def check_output(folder: Path) -> None:
    """Refuse a folder that cannot be written, or in which other work would be replaced."""
    pipeline, rules = folder / PIPELINE, folder / RULES
    foreign = {
        pipeline: pipeline.exists() and not (pipeline / "span_tagger").is_dir(),
        rules: rules.exists() and not (rules.is_file() and _OUR_RULES.match(rules.read_bytes())),
    }
    for path in filter(foreign.get, foreign):
        raise InputError(f"{path} is not from a bootstrap. Move it, or choose another output.")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        TemporaryDirectory(dir=nearest).cleanup()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def write_output(folder: Path, nlp: Language, rules: Sequence[Rule]) -> None:
    """Write everything aside, and only then move it into place."""
    check_output(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
        nlp.to_disk(Path(draft, PIPELINE))
        write_rules(Path(draft, RULES), rules)
        if (folder / PIPELINE).exists():
            (folder / PIPELINE).rename(Path(draft, "replaced"))
        for name in (PIPELINE, RULES):
            Path(draft, name).replace(folder / name)
