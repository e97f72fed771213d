"""Bootstrap a spaCy entity tagger and readable rules from unlabelled text and a few seeds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .converting import convert
    from .corpus import read_seeds
    from .errors import InputError
    from .evaluation import evaluate
    from .learning.bootstrapping import Bootstrapped, bootstrap
    from .progress import Reporter
    from .rules import Rule
    from .tagging import tag

# Imported on first use, so that `tallor --help` does not wait for torch.
_MODULES = {
    "Bootstrapped": ".learning.bootstrapping",
    "InputError": ".errors",
    "Reporter": ".progress",
    "Rule": ".rules",
    "bootstrap": ".learning.bootstrapping",
    "convert": ".converting",
    "evaluate": ".evaluation",
    "read_seeds": ".corpus",
    "tag": ".tagging",
}

__all__ = [
    "Bootstrapped",
    "InputError",
    "Reporter",
    "Rule",
    "bootstrap",
    "convert",
    "evaluate",
    "read_seeds",
    "tag",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
