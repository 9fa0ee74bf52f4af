"""Keeps Python's collector from searching, again and again, objects that are all still in use."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS_PER_COLLECTION = 200_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """For loading modules and long lists. It is not turned off, as a command may follow a run for days."""
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
