"""The settings of a run. The files in `defaults` hold their values and meanings."""

import configparser
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import confection
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from .corpus.lines import read_lines
from .errors import InputError
from .text.triggers import TriggerKind

TERM_SLOT = "{term}"
MASK_SLOT = "{mask}"

Overrides = str | PathLike[str] | Mapping[str, Mapping[str, Any]]
Config = Overrides | list[Overrides] | None
Share = Annotated[float, Field(ge=0, le=1)]

_DEFAULTS = Path(__file__).with_name("defaults")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderSettings(_Section):
    name: str
    layers: Annotated[list[PositiveInt], Field(min_length=1)]


class ProbeSettings(_Section):
    name: str
    template: str
    enabled: bool

    @field_validator("template")
    @classmethod
    def _has_both_slots(cls, template: str) -> str:
        if not template.count(TERM_SLOT) == template.count(MASK_SLOT) == 1:
            raise ValueError(f"it needs one {TERM_SLOT} and one {MASK_SLOT}")
        return template


class LikenessSettings(_Section):
    enabled: bool
    scorer: str
    threshold: float
    doubt: Share


class PhraseSettings(_Section):
    enabled: bool


class SelectionSettings(_Section):
    enabled: bool
    layers: list[PositiveInt]
    temperature: Share
    samples: PositiveInt
    sample_size: PositiveInt


class RuleSettings(_Section):
    count: NonNegativeInt
    growth: NonNegativeInt
    strategy: Literal["entity", "rule", "both"]
    confident_share: Share
    min_precision: Share
    min_support: PositiveInt
    min_names: PositiveInt
    shapes: bool


class Schedule(_Section):
    epochs: PositiveInt
    min_steps: NonNegativeInt
    batch_words: PositiveInt
    learn_rate: PositiveFloat
    dropout: Share
    weight_decay: Annotated[float, Field(ge=0)]


class LabelledSettings(Schedule):
    balance: PositiveFloat
    corpus_epochs: PositiveInt
    last_epochs: NonNegativeInt
    max_iterations: PositiveInt

    def on_corpus(self) -> Schedule:
        changes = {"epochs": self.corpus_epochs, "batch_words": 2 * self.batch_words}
        return self.model_copy(update=changes)

    def after_corpus(self) -> Schedule:
        """Gentle, so that the tagger keeps what the corpus taught it."""
        changes = {"epochs": self.last_epochs, "min_steps": 0, "learn_rate": self.learn_rate / 5}
        return self.model_copy(update=changes)


class TriggerSettings(_Section):
    kind: TriggerKind
    match_steps: PositiveInt
    width: PositiveInt
    merged: bool
    margin: PositiveFloat
    retrieved: PositiveInt


class TaggerSettings(Schedule):
    head: Literal["projection", "recurrent"]
    width: PositiveInt
    max_width: PositiveInt
    threshold: Share
    abbreviations: bool
    int8: bool
    restart: bool


class DistillSettings(Schedule):
    width: PositiveInt
    max_width: PositiveInt


class FineTuningSettings(_Section):
    when: Literal["never", "end", "each"]
    epochs: PositiveInt
    learn_rate: PositiveFloat


class LoopSettings(_Section):
    seed: NonNegativeInt
    max_iterations: PositiveInt
    agreement: PositiveFloat
    self_training: bool
    max_words: PositiveInt


class Settings(_Section):
    encoder: EncoderSettings
    second_encoder: EncoderSettings
    probe: ProbeSettings
    likeness: LikenessSettings
    phrases: PhraseSettings
    selection: SelectionSettings
    rules: RuleSettings
    tagger: TaggerSettings
    triggers: TriggerSettings
    labelled: LabelledSettings
    labelled_encoder: EncoderSettings
    fine_tuning: FineTuningSettings
    distill: DistillSettings
    loop: LoopSettings


def load_settings(lang: str, *configs: Config) -> Settings:
    """The defaults for a language, overridden by each config file or nested mapping in turn."""
    overrides = [c for one in configs for c in (one if isinstance(one, list) else [one]) if c]
    values: dict[str, dict[str, Any]] = {}
    defaults = filter(Path.exists, [_DEFAULTS / "base.cfg", _DEFAULTS / f"{lang}.cfg"])
    for source in [*defaults, *overrides]:
        is_file = not isinstance(source, Mapping)
        sections = source if isinstance(source, Mapping) else _read(Path(source))
        own = sections.get("encoder")
        if source in overrides and isinstance(own, Mapping) and "name" in own:
            values["second_encoder"]["name"] = own["name"]
        for name, section in sections.items():
            if not isinstance(section, Mapping):
                raise InputError(f"The setting {name!r} needs a section, such as 'loop'.")
            values.setdefault(name, {}).update(section)
        try:
            settings = Settings.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"]))
            reason = "there is no such setting" if "extra" in fault["type"] else fault["msg"]
            raise InputError(f"{source if is_file else 'Settings'}: {name}: {reason}.") from None
    return settings


def _read(path: Path) -> confection.Config:
    text = "\n".join(line.text for line in read_lines(path))
    try:
        return confection.Config().from_str(text)
    except (confection.ConfigValidationError, configparser.Error) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
