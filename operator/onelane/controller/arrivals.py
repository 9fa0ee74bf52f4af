"""The labelled Jobs that have arrived but do not ask for their group yet, since their runs are still being made.

A group holds younger members back for them, or whoever came a moment later would take the place first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec
from onelane.api.ledger import Arrival
from onelane.api.objects import Key
from onelane.controller.cache.objects import Index
from onelane.plan.stand_in import job_concurrency

# A Job whose run takes longer loses its turn, and so cannot stall a group.
_PATIENCE = timedelta(seconds=10)


@dataclass(eq=False)
class Expected:
    namespace: str
    groups: list[Key]
    arrival: Arrival
    until: datetime | None


class Arrivals:
    def __init__(self) -> None:
        self._by_stand_in: dict[Key, Expected] = {}
        self._by_group: Index[Expected] = Index(lambda each: each.groups)

    def expect(self, job: BatchJob, now: datetime) -> None:
        if job.stand_in in self._by_stand_in:
            return
        try:
            groups = [each.key(job.namespace) for each in job_concurrency(job)]
        except InvalidSpec:
            groups = []
        arrival = Arrival(int((job.active_since or now).timestamp()), job.version)
        self._by_stand_in[job.stand_in] = expected = Expected(job.namespace, groups, arrival, now + _PATIENCE)
        self._by_group.update(None, expected)

    def forget(self, stand_in: Key) -> list[Key]:
        """Returns the groups that may have waited."""
        expected = self._by_stand_in.pop(stand_in, None)
        self._by_group.update(expected, None)
        return expected.groups if expected else []

    def give_up(self, job: BatchJob) -> list[Key]:
        if (expected := self._by_stand_in.get(job.stand_in)) is None or expected.until is None:
            return []
        expected.until = None
        return expected.groups

    def first_version(self, job: BatchJob) -> int:
        expected = self._by_stand_in.get(job.stand_in)
        return expected.arrival.version if expected else job.version

    def awaited_by(self, group: Key, now: datetime) -> Iterator[Expected]:
        return (each for each in self._by_group[group] if each.until and now < each.until)
