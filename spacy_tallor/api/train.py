"""From a few labelled sentences to a tagger."""

from pathlib import Path

import numpy as np
from spacy.language import Language

from ..corpus import Corpus, read_labelled
from ..devices import fork_randomness
from ..progress import Reporter
from ..runtime.encoding import CachedEncoder
from ..runtime.loading import choose_base
from ..settings import Config, load_settings
from ..storage.run_folder import check_output, save
from ..text.tokenizer import with_name_tokenizer
from ..training.fine_tuning import fine_tune
from ..training.gold import label_names, prepare
from ..training.new_pipeline import Component, check_triggers, new_pipeline
from ..training.routine import fit, fit_inputs
from .bootstrap import bootstrap
from .inputs import data_paths, pipeline_folder


def train(
    labelled: Corpus,
    *,
    unlabelled: Corpus | None = None,
    output: str | Path | None = None,
    lang: str | None = None,
    base: str | Path | Language | None = None,
    component: Component = "dep_trigger_ner",
    config: Config = None,
    reporter: Reporter | None = None,
) -> Language:
    """Learn a tagger from labelled sentences or documents. It needs no dev set.

    labelled (Corpus): The path of a labelled corpus file, or Docs with entities.
    unlabelled (Corpus | None): Raw text to learn from as well, by `bootstrap`.
    output (str | Path | None): A folder to write `pipeline` to.
    component (str): "dep_trigger_ner" or "span_tagger".

    The other arguments are those of `bootstrap`.

    EXAMPLE:
        nlp = train("labelled.jsonl", unlabelled="abstracts.txt")
        print(nlp("She was given ibuprofen.").ents)
    """
    reporter = reporter or Reporter()
    if unlabelled is not None:
        return bootstrap(
            unlabelled,
            labelled=labelled,
            output=output,
            lang=lang,
            base=base,
            component=component,
            config=config,
            reporter=reporter,
        ).nlp
    records = read_labelled(labelled, reporter=reporter)
    if output is not None:
        check_output(Path(output), names=(), inputs=data_paths(labelled, pipeline_folder(base)))
    parser = with_name_tokenizer(choose_base(base, lang), ())
    settings = load_settings(str(parser.lang), config)
    names = sorted(label_names(records))
    gold = prepare(records, names, parser, settings, reporter)
    settings = check_triggers(settings, component, [gold.words], reporter)
    with fork_randomness():
        nlp, tagger = new_pipeline(parser, names, component, settings, labelled=True)
        encoder = CachedEncoder(tagger.model.get_ref("tok2vec"), reporter)
        labels = gold.encoded(encoder)
        reporter.info(f"Training on {len(gold.entities):,} entities in {len(gold.words):,} words.")
        rng = np.random.default_rng(settings.loop.seed)
        fit_inputs(tagger, labels.words)
        fit(tagger, labels, settings.labelled, rng)
        if settings.fine_tuning.when != "never":
            fine_tune(tagger, labels, settings, rng, reporter)
    if output is not None:
        save(Path(output), nlp, {}, reporter)
    return nlp
