"""The series of declared groups and patterns. Their labels name the object, never a group that a run has computed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from onelane.api import names
from onelane.api.ledger import Entry, Ledger, places_taken
from onelane.api.objects import GroupObject, Key, run_of
from onelane.controller.cache.cache import Cache
from onelane.groups.policy import effective_object, effective_policy

# Prometheus sets `namespace` to that of the operator's pod, and would rename a label of that name.
_LABELS = ("group_namespace", "concurrency_group")
# By the field of Figures.
_MEANINGS = {
    "places_held": "Places that the holders take.",
    "limit": "Places that the group has, or each group of a pattern.",
    "waiting": "Members that wait.",
    "longest_wait_seconds": "How long the oldest waiter has waited.",
    "longest_unpaused_wait_seconds": "The longest wait that no pause explains.",
    "longest_hold_seconds": "How long the oldest holder has held its places.",
    "paused": "1 while the group is paused, or any group of a pattern.",
}


@dataclass(slots=True)
class Figures:
    """Of all the groups whose policy one object sets."""

    limit: int = 0
    paused: bool = False
    places_held: int = 0
    waiting: int = 0
    longest_wait_seconds: float = 0
    longest_unpaused_wait_seconds: float = 0
    longest_hold_seconds: float = 0


@dataclass
class Survey:
    # By the object's namespace and name.
    declared: dict[Key, Figures] = field(default_factory=dict)
    undeclared: Figures = field(default_factory=Figures)


class GroupCollector(Collector):
    """Unlike a Gauge, it forgets a series once the object is gone."""

    def __init__(self) -> None:
        self.figures: Mapping[Key, Figures] = {}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, meaning in _MEANINGS.items():
            family = GaugeMetricFamily(f"onelane_group_{name}", meaning, labels=_LABELS)
            for key, figures in self.figures.items():
                family.add_metric(key, getattr(figures, name))
            yield family


def survey_groups(cache: Cache, now: datetime) -> Survey:
    survey = Survey()
    # By namespace and pattern.
    patterns: dict[str, dict[str, GroupObject]] = defaultdict(dict)
    for item in cache.groups.items.values():
        if not item.automatic and effective_object(cache.groups.index[item.group]) is item:
            policy = effective_policy([item])
            survey.declared[item.key] = Figures(policy.limit, policy.paused)
            if item.is_pattern:
                patterns[item.namespace][item.title] = item

    def figures_of(group: Key, title: str) -> Figures:
        nearby = patterns[group.namespace]
        matching = (nearby[each] for each in _matching(tuple(nearby), title))
        effective = effective_object([*cache.groups.index[group], *matching])
        return survey.declared.get(effective.key, survey.undeclared) if effective else survey.undeclared

    for item in cache.groups.items.values():
        if item.automatic and item.policy.paused:
            figures_of(item.group, item.title).paused = True
    for lease in cache.leases.items.values():
        if ledger := lease.ledger:
            _add_members(figures_of(lease.group, ledger.group), cache, lease.group, ledger, now.timestamp())
    return survey


@lru_cache(maxsize=8192)
def _matching(patterns: tuple[str, ...], title: str) -> tuple[str, ...]:
    """Trying every pattern on every group at each scrape would hold up the reconcilers."""
    return tuple(each for each in patterns if names.matches(each, title))


def _add_members(figures: Figures, cache: Cache, group: Key, ledger: Ledger, now: float) -> None:
    figures.places_held += places_taken(holders := ledger.holders, ledger.limit)
    for holder in holders:
        figures.longest_hold_seconds = max(figures.longest_hold_seconds, now - holder.since)
    for waiter in ledger.waiters:
        wait = now - waiter.since
        unpaused = _without_pauses(wait, cache, group, waiter)
        figures.waiting += 1
        figures.longest_wait_seconds = max(figures.longest_wait_seconds, wait)
        figures.longest_unpaused_wait_seconds = max(figures.longest_unpaused_wait_seconds, unpaused)


def _without_pauses(wait: float, cache: Cache, group: Key, waiter: Entry) -> float:
    """The member's queue clock knows of pauses in its other groups too, and of those that reach it through a holder."""
    run = cache.runs.items.get(run_of(group, waiter))
    if run is None or run.uid != waiter.uid:
        return wait
    member = run.status.jobs.get(waiter.job) if waiter.job else run.status
    if member is None:
        return wait
    return 0 if member.paused_since else wait - member.paused_seconds
