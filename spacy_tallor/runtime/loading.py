"""Load a pipeline, or choose the base that parses."""

from pathlib import Path
from typing import NoReturn

import spacy
from spacy.language import Language

from ..errors import InputError
from ..pipeline.stanza.models import languages_in
from ..pipeline.stanza.parser import StanzaParser
from ..storage.damage import check_config, check_files, damaged, in_brief
from ..storage.run_folder import PIPELINE, changed_files, pipeline_in, recover_output, saved_config

Pipeline = str | Path | Language

_ENTITY_OUTPUTS = {"doc.ents", "doc.spans"}


def load_pipeline(source: str | Path | Language) -> Language:
    if isinstance(source, Language):
        return source
    recover_output(Path(source).parent if Path(source).name == PIPELINE else Path(source))
    folder = pipeline_in(Path(source))
    config = folder / "config.cfg"
    if config.is_file():
        check_config(config, saved_config(folder))
    try:
        return spacy.load(source if folder == Path(source) else folder)
    except ImportError as error:
        raise InputError(f"Cannot load {source}: {error}") from None
    except Exception as error:  # Each file's parser raises its own kinds.
        _explain_failure(source, folder, error)


def _explain_failure(source: str | Path, folder: Path, error: Exception) -> NoReturn:
    if isinstance(source, str) and source.isidentifier() and spacy.util.is_package(source):
        package = spacy.util.get_package_path(source)
        folder = next((path.parent for path in package.glob("*/config.cfg")), folder)
    if not any((folder / name).is_file() for name in ("meta.json", "config.cfg")):
        raise InputError(
            f"{source} is neither an installed spaCy pipeline nor a pipeline's folder. For one "
            f"of spaCy's own, run: python -m spacy download {Path(source).name}"
        ) from None
    if isinstance(error, InputError):
        raise error
    check_files(folder)
    # Users edit the config and the meta, so a change there says least.
    for path in sorted(changed_files(folder), key=lambda p: p.name in ("config.cfg", "meta.json")):
        raise damaged(path, in_brief(error)) from error
    reason = " ".join(str(error).split())
    raise InputError(f"Cannot load the pipeline of {folder / 'config.cfg'}: {reason}") from error


def choose_base(base: str | Path | Language | None, lang: str | None) -> Language:
    """The given pipeline, or else the language's small one if it is installed, or a blank one.

    The strings "stanza" and "stanza:FOLDER" give spaCy's tokenizer and Stanza's models.
    """
    if isinstance(base, str) and base.partition(":")[0] == "stanza":
        return _stanza_base(base.partition(":")[2], lang)
    if base is not None:
        nlp = load_pipeline(base)
        if lang and lang.lower() != nlp.lang:
            raise InputError(f"The base pipeline's language is {nlp.lang!r}, and not {lang!r}.")
        return nlp
    lang = (lang or "en").lower()
    for name in filter(spacy.util.is_package, [f"{lang}_core_web_sm", f"{lang}_core_news_sm"]):
        return load_pipeline(name)
    return _blank(lang)


def _stanza_base(folder: str, lang: str | None) -> Language:
    present = languages_in(Path(folder).expanduser()) if folder else []
    # Stanza's folder for Chinese is "zh-hans".
    default = present[0].partition("-")[0] if len(present) == 1 else "en"
    nlp = _blank((lang or default).lower())
    parser = nlp.add_pipe("stanza_parser", config={"folder": folder or None})
    assert isinstance(parser, StanzaParser)
    parser.load()
    return nlp


def _blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        remedy = "Use a code such as en or de."
        if lang == "ja":
            remedy = "In a clone of spacy_tallor, install its tokenizer: pip install '.[ja]'"
        reason = str(error).splitlines()[0]
        raise InputError(f"spaCy cannot load the language {lang!r}. {remedy} ({reason})") from None


def entity_pipes(base: Language) -> list[str]:
    """The components that tag entities. They never run: nothing is to be learned from them."""
    return [n for n in base.pipe_names if _ENTITY_OUTPUTS & set(base.get_pipe_meta(n).assigns)]
