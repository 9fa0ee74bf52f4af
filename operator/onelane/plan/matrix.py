"""Expands a matrix into its legs, as GitHub Actions does."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import partial

from onelane.api.fields import InvalidSpec, Json, has_surrogate, stored_size
from onelane.api.spec import MAX_JOBS, MAX_MATRIX_BYTES
from onelane.expressions import Budget, text_size, values_equal
from onelane.plan.checks import check_list
from onelane.plan.scope import blame

Leg = dict[str, Json]

_TOO_LARGE = "the values of a run's matrix legs may add up to at most 128 KiB; pass large values in a volume"
_LARGEST_INTEGER = 2**63 - 1


def expand(matrix: Json, path: str, budget: Budget | None = None) -> list[Leg]:
    if not isinstance(matrix, dict):
        raise InvalidSpec(path, "must be an object of lists; fromJSON turns text into one")
    for name in ("include", "exclude"):
        check_list(matrix.get(name), f"{path}.{name}")
    include, exclude = matrix.get("include") or [], matrix.get("exclude") or []
    # The API server sorts an object's keys, so the order they were written in is never available.
    axes = {name: values for name, values in sorted(matrix.items()) if name not in ("include", "exclude")}
    for name, values in axes.items():
        if not isinstance(values, list) or not values:
            raise InvalidSpec(f"{path}.{name}", "must be a list with at least one value; fromJSON turns text into one")

    budget = budget or Budget()
    with blame(path):
        for index, entry in enumerate(exclude):
            budget.spend(items=1 + len(entry))
            if unknown := [name for name in entry if name not in axes]:
                raise InvalidSpec(
                    f"{path}.exclude[{index}]", f"{unknown[0][:100]!r} is not a key of the matrix; remove it"
                )
        legs = list(itertools.islice(_combine(axes, exclude, budget), MAX_JOBS + 1))
        legs += _include(legs, include, axes, budget)
    if len(legs) > MAX_JOBS:
        raise InvalidSpec(path, f"it gives more than {MAX_JOBS} legs; split it over several runs")
    if not legs:
        raise InvalidSpec(path, "it gives no legs; skip the job with an if instead")
    _check_storable(legs, path)
    check_size(legs, path)
    return legs


def check_size(legs: Iterable[Leg], path: str) -> None:
    if any(size > MAX_MATRIX_BYTES for size in itertools.accumulate(map(stored_size, legs))):
        raise InvalidSpec(path, _TOO_LARGE)


def _combine(axes: dict[str, list[Json]], exclude: list[Leg], budget: Budget) -> Iterator[Leg]:
    budget.spend(characters=sum(map(len, axes.values())))
    for values in itertools.product(*axes.values()) if axes else ():
        budget.spend(items=len(values))
        leg = dict(zip(axes, values, strict=True))
        if not any(_matches(entry, leg, budget) for entry in exclude):
            yield leg


def _include(legs: list[Leg], include: list[Leg], axes: dict[str, list[Json]], budget: Budget) -> list[Leg]:
    """Extends the legs whose own values an entry leaves alone, and returns the entries that fit none."""
    added = []
    for entry in include:
        original = {name: value for name, value in entry.items() if name in axes}
        extended = [leg for leg in legs if _matches(original, leg, budget)]
        budget.spend(items=(1 + len(entry)) * (1 + len(extended)))
        for leg in extended:
            leg.update({name: value for name, value in entry.items() if name not in axes})
        if not extended:
            added.append(entry)
    return added


def _matches(pattern: Json, value: Json, budget: Budget) -> bool:
    """An object matches on the keys that the pattern names."""
    budget.spend(items=1, characters=text_size(pattern) + text_size(value))
    if isinstance(pattern, dict) and isinstance(value, dict):
        return all(key in value and _matches(part, value[key], budget) for key, part in pattern.items())
    if isinstance(pattern, list) and isinstance(value, list):
        return len(pattern) == len(value) and all(map(partial(_matches, budget=budget), pattern, value))
    return values_equal(pattern, value)


def _check_storable(legs: list[Leg], path: str) -> None:
    """fromJSON can make values that the API server would refuse or round, and a leg is read back from there."""
    unread: list[Json] = list(legs)
    size = 0
    while unread:
        match value := unread.pop():
            case dict():
                unread += [*value, *value.values()]
            case list():
                unread += value
            case str() if has_surrogate(value):
                raise InvalidSpec(path, "a value is not valid Unicode; remove the half of an escaped pair")
            case int() | float() if abs(value) > _LARGEST_INTEGER or math.isnan(value):
                raise InvalidSpec(path, "a number does not fit 64 bits; give it as text")
        # Counted on the way, as a short matrix can hold one large input many times over.
        size += len(value) if isinstance(value, dict | list | str) else 0
        if size > MAX_MATRIX_BYTES:
            raise InvalidSpec(path, _TOO_LARGE)
