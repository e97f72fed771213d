"""A pipeline that tags by a run's rules alone."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language

from ..corpus import read_seeds
from ..errors import InputError
from ..pipeline.entity_tagger import EntityTagger
from ..pipeline.rule_labeler import RuleLabeler
from ..rules import Rule
from ..runtime.loading import load_pipeline
from ..storage.files import is_within
from ..storage.run_folder import PIPELINE, RULES_ONLY, pipeline_in
from ..training.new_pipeline import blank_like

_NAME = "tallor_rules"


def rules_pipeline(source: Language, rules: Sequence[Rule]) -> Language:
    """A blank pipeline with the tokenizer of `source`, and a `rule_labeler` for its tagger."""
    tagger = next(pipe for _, pipe in source.components if isinstance(pipe, EntityTagger))
    nlp = blank_like(source, tagger.labels, _NAME)
    width = tagger.model.attrs.get("max_width")
    labeler = nlp.add_pipe("rule_labeler", config={"max_width": width} if width else {})
    assert isinstance(labeler, RuleLabeler)
    labeler.add_rules(rules)
    labeler.listing = tagger.listing
    return nlp


def export_pipeline(run: str | Path, output: str | Path, *, force: bool = False) -> Language:
    """Write a pipeline that has no neural network, for `spacy.load(output)`.

    run (str | Path): A bootstrap's output folder.
    force (bool): Replace an earlier export, with any edits to its rules.
    """
    trained, folder = pipeline_in(Path(run)), Path(output).resolve()
    rules = rules_only_in(Path(run))
    if is_within(folder, trained):
        raise InputError(f"{output} is inside {trained}, which is an input. Name another folder.")
    try:
        _check_replaceable(folder, force)
        nlp = rules_pipeline(load_pipeline(trained), read_seeds(rules))
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".tallor-", dir=folder.parent) as draft:
            nlp.to_disk(Path(draft, "new"))
            if folder.exists():
                folder.rename(Path(draft, "old"))
            Path(draft, "new").rename(folder)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}. Name another folder.") from None
    return nlp


def rules_only_in(run: Path) -> Path:
    """The file of a bootstrap's output folder, which may be named by its `pipeline`."""
    pipeline = pipeline_in(run).resolve()
    if pipeline.name != PIPELINE or not (path := pipeline.with_name(RULES_ONLY)).is_file():
        raise InputError(
            f"{run} is not a folder with {PIPELINE} and {RULES_ONLY}. Name the output of "
            "`tallor bootstrap`, and run that again if it is from an earlier release."
        )
    return path


def _check_replaceable(folder: Path, force: bool) -> None:
    if folder == Path.cwd():
        raise InputError(f"{folder} is the working folder. Name a new folder inside it.")
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    saved = {"config.cfg", "meta.json", "rule_labeler", "tokenizer", "vocab"}
    ours = saved >= names >= {"meta.json"} and _NAME.encode() in (folder / "meta.json").read_bytes()
    if names and not ours:
        raise InputError(f"{folder} holds other files than an export. Name a new folder.")
    if names and not force:
        raise InputError(
            f"{folder} holds an earlier export, whose rules you may have edited. Name another "
            "folder, or replace it with --force (in Python, force=True)."
        )
