"""Bootstrap a spaCy entity tagger and readable rules from unlabelled text and a few seeds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .converting import convert
    from .corpus import Source, read_seeds
    from .corpus.feedback import Feedback
    from .devices import use_gpu
    from .errors import InputError
    from .evaluation import evaluate
    from .explaining import explain
    from .exporting import export_rules
    from .learning.bootstrapping import Bootstrapped, bootstrap
    from .learning.cache import cache_info, clear_cache
    from .learning.distilling import distill
    from .learning.suggesting import suggest
    from .learning.training import train
    from .progress import Reporter
    from .rules import Rule
    from .tagging import tag, tag_to_file
    from .workers import use_workers

# Imported on first use, so that `tallor --help` does not wait for torch.
_MODULES = {
    "Bootstrapped": ".learning.bootstrapping",
    "Feedback": ".corpus.feedback",
    "InputError": ".errors",
    "Reporter": ".progress",
    "Rule": ".rules",
    "Source": ".corpus",
    "bootstrap": ".learning.bootstrapping",
    "cache_info": ".learning.cache",
    "clear_cache": ".learning.cache",
    "convert": ".converting",
    "distill": ".learning.distilling",
    "evaluate": ".evaluation",
    "explain": ".explaining",
    "export_rules": ".exporting",
    "read_seeds": ".corpus",
    "suggest": ".learning.suggesting",
    "tag": ".tagging",
    "tag_to_file": ".tagging",
    "train": ".learning.training",
    "use_gpu": ".devices",
    "use_workers": ".workers",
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
