"""Turn doctrine into a verified multiple-choice benchmark, and measure language models on it."""

from importlib import import_module
from typing import TYPE_CHECKING

from armor.process import collecting_seldom

if TYPE_CHECKING:
    from armor.doctrine.categories import categorise
    from armor.errors import InputError, WorkRemains
    from armor.scoring.reading import Reading, ReplyKind, read_reply
    from armor.storage.folders import Benchmark, Run
    from armor.workspace import Workspace

__all__ = [
    "Benchmark",
    "InputError",
    "Reading",
    "ReplyKind",
    "Run",
    "WorkRemains",
    "Workspace",
    "categorise",
    "read_reply",
]

# Loaded on first use, so that `import armor` and `armor --help` stay quick.
_MODULES = {
    "Benchmark": "armor.storage.folders",
    "InputError": "armor.errors",
    "Reading": "armor.scoring.reading",
    "ReplyKind": "armor.scoring.reading",
    "Run": "armor.storage.folders",
    "WorkRemains": "armor.errors",
    "Workspace": "armor.workspace",
    "categorise": "armor.doctrine.categories",
    "read_reply": "armor.scoring.reading",
}


@collecting_seldom()
def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'armor' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
