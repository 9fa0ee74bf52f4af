"""Finds what a misspelled name was meant to be."""

import difflib
from collections.abc import Iterable, Sequence

_MAX_LISTED = 10


def nearest(word: str, known: Iterable[str]) -> str | None:
    by_lower_case = {name.lower(): name for name in known}
    # Two swapped letters of three still count as near.
    matches = difflib.get_close_matches(word[:200].lower(), by_lower_case, 1, 0.65)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message, or nothing if no name is near."""
    return f"; did you mean {match}?" if (match := nearest(word, known)) else ""


def nearest_or_all(word: str, known: Iterable[str]) -> str:
    names = list(dict.fromkeys(known))
    return did_you_mean(word, names) or (f"; it has {listed(names, _MAX_LISTED)}" if names else "")


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + ", …" * (len(names) > most)
