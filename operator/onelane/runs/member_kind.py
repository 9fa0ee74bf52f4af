"""A kind of member: how it is let in, stopped, and proven stopped. One module implements this for each kind."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Protocol

from onelane.api.ledger import Entry, Kind, Work
from onelane.api.objects import Pod, Run
from onelane.api.stand_in import StandInSpec
from onelane.api.status import RunStatus
from onelane.runs import lock, ordinary_job, own_pod
from onelane.runs.effects import Effect
from onelane.runs.snapshot import Snapshot


class MemberKind(Protocol):
    def decide(self, snapshot: Snapshot) -> RunStatus:
        """The run's next status."""

    def requeue_at(self, snapshot: Snapshot, status: RunStatus) -> datetime | None:
        """When to decide again though no watch has reported anything. The queue limit is left to Kopf's timer."""

    def work(self, stand_in: StandInSpec | None, status: RunStatus) -> Work | None:
        """What the group's ledger keeps of the member."""

    def let_in(self, status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
        """What lets the work execute that a stored status allows."""

    def stop(self, status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
        """What stops the work that a stored status no longer allows, and tidies up after it."""

    def has_ended(self, run: Run, job: str | None) -> bool:
        """Whether a stored run, however old, proves that the member will never execute again."""

    def jobs_to_outwait(self, run: Run, job: str | None) -> list[str]:
        """The Jobs of an ended holder that may yet make a pod, which executes at once if admission strips its gate."""

    def selector(self, entry: Entry) -> str | None:
        """Selects the pods that a holder may have left, if it can have any."""

    def to_withdraw(self, entry: Entry, pods: Collection[Pod]) -> list[Pod]:
        """Those of these pods that a slow operator may yet let in, and that nobody else is going to delete."""

    def has_stopped(self, entry: Entry, pods: Collection[Pod], *, run_is_gone: bool) -> bool:
        """Whether none of the other pods is the holder's and can execute."""


KINDS: dict[Kind, MemberKind] = {Kind.RUN: own_pod, Kind.JOB: ordinary_job, Kind.LOCK: lock}
