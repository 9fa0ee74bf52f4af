"""The ledger: a group's holders, queue and verdicts, kept as JSON in an annotation of its Lease."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from onelane.api import names
from onelane.api.spec import Weight


class Arrival(NamedTuple):
    """Orders arrivals: creationTimestamp only counts seconds, so a resourceVersion breaks the tie."""

    seconds: float
    version: int


class State(StrEnum):
    """Within one ticket, an entry only moves forward: waiting, holding, stopping; or waiting, refused."""

    WAITING = "waiting"
    HOLDING = "holding"
    STOPPING = "stopping"
    REFUSED = "refused"


class Kind(StrEnum):
    """The kinds of member."""

    RUN = "run"
    JOB = "job"
    LOCK = "lock"


@dataclass(frozen=True, slots=True)
class Work:
    """What a stand-in stands for. The ledger keeps it, because the proof of its end may be needed without the run."""

    kind: Kind
    # A few words for those who wait.
    about: str
    # Its pods' labels, and the UID of their owner.
    selector: str | None = None
    owner: str | None = None
    # No newcomer cancels it.
    firm: bool = False


# A run's UID, and a job's key unless the whole run is the member.
MemberId = tuple[str, str | None]


def matrix_of(member: MemberId) -> MemberId | None:
    """Equal for the legs of one matrix, and None for a member that is no leg."""
    uid, key = member
    return (uid, names.job_id_of(key)) if key and names.is_leg(key) else None


def places(weight: Weight, limit: int) -> int:
    return limit if weight == "all" else min(weight, limit)


def places_taken(entries: Iterable["Entry"], limit: int) -> int:
    return sum(entry.places(limit) for entry in entries)


def matrices_of(entries: Iterable["Entry"]) -> set[MemberId]:
    return set(filter(None, (matrix_of(entry.member) for entry in entries)))


@dataclass(frozen=True, slots=True)
class Entry:
    run: str
    uid: str
    state: State
    # When the member began to wait or to hold, in seconds since the epoch.
    since: int
    # When its run arrived.
    born: Arrival
    job: str | None = None
    # For a job, a hash of workflow, ref and job id: equal for the same job in two runs.
    lineage: str | None = None
    reason: str | None = None
    by: str | None = None
    # For a job that can outdate older ones, a hash of its run's github.sha.
    commit: str | None = None
    # For a guest, its run's namespace.
    namespace: str | None = None
    work: Work | None = None
    weight: Weight = 1
    # Only under queue: max.
    priority: int = 0
    # The order of its run's promotion, and whether that lets it through a pause.
    promoted: int = 0
    through_pause: bool = False
    # The member lists other groups too.
    several: bool = False
    # Not all of those have taken it in yet, so it has displaced nobody and is granted nothing.
    joining: bool = False
    # The member's ticket when it was granted.
    ticket: int = 0
    # When a job joined, if that was after its run. It is kept only where groups must agree on an order.
    arrival: Arrival | None = None

    @property
    def arrived(self) -> Arrival:
        return self.arrival or self.born

    def places(self, limit: int) -> int:
        return places(self.weight, limit)

    @property
    def kind(self) -> Kind:
        return self.work.kind if self.work else Kind.RUN

    @property
    def member(self) -> MemberId:
        return self.uid, self.job

    @property
    def fits_format_1(self) -> bool:
        return not (self.namespace or self.work or self.several or self.weight != 1)

    @property
    def occupies(self) -> bool:
        return self.state in (State.HOLDING, State.STOPPING)

    @property
    def title(self) -> str:
        return (f"{self.run}/{self.job}" if self.job else self.run) + (f" ({self.namespace})" if self.namespace else "")


@dataclass(frozen=True, slots=True)
class Grant:
    """A job of this run and commit has been granted the group."""

    run: str
    born: Arrival
    lineage: str
    commit: str


@dataclass(frozen=True)
class Ledger:
    # 2 only while an entry is one that the first release would misjudge. That release leaves format 2 alone.
    format: Literal[1, 2]
    group: str
    # Holders in the order they were granted, and waiters in the order they will be.
    entries: tuple[Entry, ...] = ()
    # The policy that the entries were decided under, as far as runs need it.
    limit: int = 1
    protected: bool = False
    # A known arrival that would cancel a holder did not fit in yet, so no holder should make a pod.
    backlog: bool = False
    # Kept while a run of an older commit is unfinished.
    grants: tuple[Grant, ...] = ()

    @cached_property
    def by_member(self) -> dict[MemberId, Entry]:
        return {entry.member: entry for entry in self.entries}

    @property
    def holders(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.occupies]

    @property
    def waiters(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.state is State.WAITING]

    @cached_property
    def matrices_holding(self) -> set[MemberId]:
        return matrices_of(self.holders)

    @cached_property
    def waiter_count(self) -> int:
        return len(self.waiters)

    def encode(self) -> str:
        return _CODEC.dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def decode(text: str) -> "Ledger":
        return _CODEC.validate_json(text)


_CODEC = TypeAdapter(Ledger)
# Stands for a Lease that is absent or cannot be read: it grants nothing.
NO_LEDGER = Ledger(1, "")
