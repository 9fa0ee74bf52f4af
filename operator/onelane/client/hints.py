"""Writes the commands that messages suggest, so that they reach the same place when they are pasted into a shell."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Place(Protocol):
    def flags_for(self, namespace: str | None) -> str: ...


_place: ContextVar[Place | None] = ContextVar("place", default=None)


@contextmanager
def leading_to(place: Place) -> Iterator[None]:
    """Holds for the hints that are written inside, also by tasks that start there."""
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


def onelane(*words: str, namespace: str | None = None, after_flags: str | None = None) -> str:
    """`namespace` is that of what the words name, where it may not be the command's own.

    `after_flags` is an argument that would be taken for a flag.
    """
    return _command("onelane", words, namespace) + (f" -- {shlex.quote(after_flags)}" if after_flags else "")


def kubectl(*words: str, namespace: str | None = None) -> str:
    return _command("kubectl", words, namespace)


def _command(program: str, words: tuple[str, ...], namespace: str | None) -> str:
    if place := _place.get():
        return shlex.join([program, *words]) + place.flags_for(namespace)
    return shlex.join([program, *words, *(["-n", namespace] if namespace else [])])
