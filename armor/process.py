"""Settings of the whole process, changed for the length of a block."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_COLLECTIONS_BETWEEN_DEEPER_ONES = 30


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set for the length of the block, and then put back as they were."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports make many objects that all stay, and calls many that soon go by themselves.

    At Python's default threshold, looking for garbage among them takes a seventh of a run.
    """
    before = gc.get_threshold()
    if not 0 < before[0] < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _COLLECTIONS_BETWEEN_DEEPER_ONES)
    try:
        yield
    finally:
        gc.set_threshold(*before)
