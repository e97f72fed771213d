"""Bootstrap a spaCy entity tagger and readable rules from unlabelled text and a few seeds."""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.bootstrap import Bootstrapped, bootstrap
    from .api.convert import convert
    from .api.distill import distill
    from .api.evaluate import evaluate
    from .api.export_rules import export_rules
    from .api.rules_pipeline import export_pipeline
    from .api.suggest import suggest
    from .api.tag import tag, tag_to_file
    from .api.train import train
    from .corpus import Source, read_seeds
    from .corpus.feedback import Feedback
    from .devices import use_gpu
    from .errors import InputError
    from .explaining import explain
    from .progress import Reporter
    from .rules import Rule
    from .runtime.cache import cache_info, clear_cache
    from .runtime.workers import use_workers

# Imported on first use, so that `tallor --help` does not wait for torch.
_EXPORTS = {
    ".api.bootstrap": ("Bootstrapped", "bootstrap"),
    ".api.rules_pipeline": ("export_pipeline",),
    ".api.tag": ("tag", "tag_to_file"),
    **{f".api.{n}": (n,) for n in ("convert", "distill", "evaluate", "export_rules", "suggest")},
    ".api.train": ("train",),
    ".corpus": ("Source", "read_seeds"),
    ".corpus.feedback": ("Feedback",),
    ".devices": ("use_gpu",),
    ".errors": ("InputError",),
    ".explaining": ("explain",),
    ".progress": ("Reporter",),
    ".rules": ("Rule",),
    ".runtime.cache": ("cache_info", "clear_cache"),
    ".runtime.workers": ("use_workers",),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
