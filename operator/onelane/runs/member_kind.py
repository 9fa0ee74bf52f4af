"""A kind of member: how it is let in, stopped, and proven stopped. A module implements this, as `own_pod` does."""

from collections.abc import Collection, Iterator
from typing import Protocol

from onelane.api.ledger import Entry
from onelane.api.objects import Pod, Run
from onelane.api.status import RunStatus
from onelane.runs.effects import Effect


class MemberKind(Protocol):
    def let_in(self, status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
        """What lets the work execute that a stored status allows."""

    def stop(self, status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
        """What stops the work that a stored status no longer allows, and tidies up after it."""

    def has_ended(self, run: Run, job: str | None) -> bool:
        """Whether a stored status, however old, proves that the member will never execute again."""

    def jobs_to_outwait(self, run: Run, job: str | None) -> list[str]:
        """The Jobs of an ended holder that may yet make a pod, which executes at once if admission strips its gate."""

    def has_stopped(self, entry: Entry, pods: Collection[Pod]) -> bool:
        """Whether none of these pods of a holder's run is its own and can execute."""
