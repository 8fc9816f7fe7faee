"""Long-term memory for the OpenCode coding agent."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scrubjay.errors import ScrubjayError
from scrubjay.version import __version__ as __version__

if TYPE_CHECKING:
    from scrubjay.memory import Memory
    from scrubjay.recall.context import Context
    from scrubjay.record import Record
    from scrubjay.search import Hit

__all__ = ["Context", "Hit", "Memory", "Record", "ScrubjayError"]

# Loaded on first use, so that the command line starts without numpy and pydantic.
_MODULES = {"Context": "recall.context", "Hit": "search", "Memory": "memory", "Record": "record"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'scrubjay' has no attribute {name!r}")
    return getattr(import_module(f"scrubjay.{_MODULES[name]}"), name)
