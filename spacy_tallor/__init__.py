"""Bootstrap a spaCy entity tagger and readable rules from unlabelled text and a few seeds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.bootstrap import Bootstrapped, bootstrap
    from .api.convert import convert
    from .api.distill import distill
    from .api.evaluate import evaluate
    from .api.export_rules import export_rules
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
_MODULES = {
    "Bootstrapped": ".api.bootstrap",
    "Feedback": ".corpus.feedback",
    "InputError": ".errors",
    "Reporter": ".progress",
    "Rule": ".rules",
    "Source": ".corpus",
    "bootstrap": ".api.bootstrap",
    "cache_info": ".runtime.cache",
    "clear_cache": ".runtime.cache",
    "convert": ".api.convert",
    "distill": ".api.distill",
    "evaluate": ".api.evaluate",
    "explain": ".explaining",
    "export_rules": ".api.export_rules",
    "read_seeds": ".corpus",
    "suggest": ".api.suggest",
    "tag": ".api.tag",
    "tag_to_file": ".api.tag",
    "train": ".api.train",
    "use_gpu": ".devices",
    "use_workers": ".runtime.workers",
}

__all__ = [
    "Bootstrapped",
    "Feedback",
    "InputError",
    "Reporter",
    "Rule",
    "Source",
    "bootstrap",
    "cache_info",
    "clear_cache",
    "convert",
    "distill",
    "evaluate",
    "explain",
    "export_rules",
    "read_seeds",
    "suggest",
    "tag",
    "tag_to_file",
    "train",
    "use_gpu",
    "use_workers",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
