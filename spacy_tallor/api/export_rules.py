"""Write rules as patterns, for a pipeline that does without this plugin."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..corpus import Seeds, read_seeds
from ..corpus.writers.jsonl import write_rows
from ..corpus.writers.output import writing_text
from ..errors import InputError
from ..progress import Reporter
from ..rules import Rule
from ..rules.patterns import PatternMaker
from ..rules.plurals import with_singulars
from ..runtime.loading import choose_base, entity_pipes
from ..storage.destination import Destination
from .inputs import data_paths, pipeline_paths
from .rules_pipeline import rules_only_in


class Exported(NamedTuple):
    """The rules that became patterns, and those that patterns cannot express."""

    written: list[Rule]
    left_out: list[Rule]

    def __repr__(self) -> str:
        return f"<Exported: {len(self.written):,} rules written, {len(self.left_out):,} left out>"


def export_rules(
    rules: Seeds,
    output: str | Path,
    *,
    lang: str | None = None,
    base: str | Path | Language | None = None,
    force: bool = False,
    reporter: Reporter | None = None,
) -> Exported:
    """Write rules to a JSONL file of `span_ruler` patterns, each with the id of its rule.

    rules (Seeds): A rules file, seeds in any form, or a bootstrap's output folder, which stands
        for its `rules_only.jsonl`.
    base (str | Path | Language | None): The pipeline that will run the patterns, which depend on
        its tokens. The default is spaCy's small pipeline for `lang`, or else a blank one.
    force (bool): Replace a file that tallor did not write, or that was edited since.
    """
    if isinstance(rules, str | PathLike) and Path(rules).is_dir():
        rules = rules_only_in(Path(rules))
    destination = Destination(output, [*data_paths(rules), *pipeline_paths(base)], force=force)
    given = read_seeds(rules)
    nlp = choose_base(base, lang)
    with nlp.select_pipes(disable=entity_pipes(nlp)):
        make_patterns = PatternMaker(nlp)
        widened = with_singulars(given, nlp.pipe)
    exported, rows = Exported([], []), []
    for rule, wide in zip(given, widened, strict=True):
        patterns = make_patterns(wide.condition) or []
        (exported.written if patterns else exported.left_out).append(rule)
        rows += [{"label": rule.label, "pattern": pattern, "id": rule.id} for pattern in patterns]
    reason = "test context, negation or a Regex, or tags that the base pipeline does not set"
    if not rows:
        raise InputError(f"No rule can be a pattern: they all {reason}. Use rule_labeler.")
    with writing_text(destination) as file:
        write_rows(rows, file)
    if exported.left_out:
        count = len(exported.left_out)
        (reporter or Reporter()).warn(f"{count:,} rules {reason}, and were left out.")
    return exported
