"""From a tagger with a transformer to a small and fast one without."""

from pathlib import Path

import numpy as np
import torch
from spacy.language import Language

from ..corpus import Corpus, read_corpus
from ..corpus.metrics import agreement
from ..devices import fork_randomness
from ..errors import InputError
from ..models.encoder.piece_embed import ARCHITECTURE
from ..models.encoder.word_encoder import is_word_encoder
from ..pipeline.entity_tagger import EntityTagger
from ..progress import Reporter
from ..runtime.encoding import CachedEncoder
from ..runtime.loading import entity_pipes, load_pipeline
from ..runtime.parsing import tokenize_records
from ..settings import Config, load_settings
from ..storage.run_folder import PIPELINE, check_output, save
from ..text.spans import LabelledSpans, pack, unpack
from ..text.words import Mask, Words
from ..training.distillation import Imitator, imitation_labels, soft_labels
from ..training.new_pipeline import new_student
from ..training.routine import fit
from .inputs import data_paths

# One document in this many is kept from the student, to compare the two taggers on.
_HELD_OUT = 20


def distill(
    pipeline: str | Path | Language,
    texts: Corpus,
    *,
    output: str | Path | None = None,
    config: Config = None,
    reporter: Reporter | None = None,
) -> Language:
    """Train a `span_tagger` with no transformer on a teacher's soft labels.

    pipeline (str | Path | Language): The teacher, as `bootstrap` or `train` made it.
    texts (Corpus): Unlabelled text like that to be tagged. The more, the closer the student.
    output (str | Path | None): A folder to write `pipeline` to, other than the teacher's.

    The other arguments are those of `bootstrap`.

    EXAMPLE:
        small = distill("training/bootstrap", "abstracts.txt")
        print(small("She was given ibuprofen.").ents)
    """
    reporter = reporter or Reporter()
    records = list(read_corpus(texts, reporter=reporter))
    source = load_pipeline(pipeline)
    teacher = _find_teacher(source, reporter)
    if output is not None:
        _check_apart(Path(output))
        check_output(Path(output), names=(), inputs=data_paths(texts))
    settings = load_settings(str(source.lang), config)
    plain = Words(tokenize_records(records, source, settings.loop.max_words))
    words = CachedEncoder(teacher.model.get_ref("tok2vec"), reporter).encode_words(plain)
    entities, soft = soft_labels(teacher, words)
    if not len(entities):
        raise InputError("The teacher finds no entity in the corpus. Give text that has some.")
    reporter.info(f"The teacher finds {len(entities):,} entities in {len(words):,} words.")
    held = words.doc % _HELD_OUT == _HELD_OUT - 1
    with fork_randomness():
        torch.manual_seed(settings.loop.seed)
        nlp, student = new_student(source, teacher, settings.distill)
        rng = np.random.default_rng(settings.loop.seed)
        labels = imitation_labels(words, soft, held)
        fit(student, labels, settings.distill, rng, Imitator(student, words), reporter)
    _report_agreement(student, words, entities, held, reporter)
    if output is not None:
        save(Path(output), nlp, {}, reporter)
    return nlp


def _find_teacher(source: Language, reporter: Reporter) -> EntityTagger:
    taggers = [pipe for _, pipe in source.pipeline if isinstance(pipe, EntityTagger)]
    if len(taggers) != 1 or not is_word_encoder(taggers[0].model.get_ref("tok2vec")):
        raise InputError(
            "The teacher must have one span_tagger or dep_trigger_ner that carries its own "
            f"transformer, as `bootstrap` and `train` make. This pipeline has {source.pipe_names}."
        )
    taggers[0].require_ready()
    if others := [name for name in entity_pipes(source) if name != taggers[0].name]:
        reporter.warn(f"Only {taggers[0].name} is distilled, and not {', '.join(others)}.")
    return taggers[0]


def _report_agreement(
    student: EntityTagger, words: Words, entities: LabelledSpans, held: Mask, reporter: Reporter
) -> None:
    expected = entities[held[unpack(entities.spans)[0]]]
    if len(expected):
        found = student.find(Words(words.docs[i] for i in np.unique(words.doc[held])))
        rows, (starts, ends) = np.flatnonzero(held), unpack(found.spans)
        found = found.moved_to(pack(rows[starts], rows[ends - 1] + 1))
        reporter.info(
            f"In documents that it has not seen, with {len(expected):,} entities, the student "
            f"agrees with the teacher by {agreement(expected, found):.0%}."
        )


def _check_apart(output: Path) -> None:
    """A student replaces only another student, since anything else may be its teacher."""
    for config in filter(Path.is_file, (output / PIPELINE / "config.cfg", output / "config.cfg")):
        if ARCHITECTURE.encode() not in config.read_bytes():
            raise InputError(
                f"{output} holds a pipeline that is not distilled, such as the teacher, and would "
                "lose it. Choose another output."
            )
