"""Why a pipeline tags what it does."""

from .evidence import explain

__all__ = ["explain"]
