"""What came out of playing workflows through: who would join which group, and where in a run."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Self, TypeVar

from onelane.api.fields import InvalidSpec, Json
from onelane.importers.declarations import Declaration, Terms
from onelane.lint.blocks import Block
from onelane.lint.event import Event
from onelane.lint.workflow import Job, Workflow

_Item = TypeVar("_Item")
# Equal for members that can displace each other, which those of two namespaces never do.
GroupKey = tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Run:
    workflow: Workflow
    event: Event


@dataclass(frozen=True, eq=False)
class Leg:
    job: Job
    index: int
    values: dict[str, Json]
    # How many of the job's legs can be under way at once.
    parallel: int


@dataclass(frozen=True)
class Position:
    """Where in a run a member stands."""

    run: Run
    # The groups that are held around it: its run's, and those of the jobs that called it.
    holders: tuple["Member", ...] = ()
    # The jobs that called its workflow, and then its own.
    jobs: tuple[Job, ...] = ()
    legs: tuple[Leg, ...] = ()
    # Those that its workflow was called with.
    inputs: dict[str, Json] = field(default_factory=dict)
    # False if an `if` on the way held for no sample, so that lint cannot tell when the member runs.
    certain: bool = True


@dataclass(frozen=True, eq=False)
class Member:
    at: Position
    block: Block
    group: str
    # The namespace that the group lives in.
    home: str
    key: GroupKey
    terms: Terms

    @property
    def only_cleans_up(self) -> bool:
        """A workflow that only runs when a pull request closes joins its group in order to cancel what is left."""
        run = self.at.run
        return bool(run.event.closes_into) and run.workflow.triggers[run.event.name]["types"].texts() == ["closed"]

    @property
    def strays_into_base(self) -> bool:
        """It meant the group of its pull request, but a merge has changed the ref."""
        return self.at.run.event.is_merge and self.block.reads_ref and self.at.run.event.name == "pull_request"


@dataclass(frozen=True)
class Failure:
    """A block that is well formed, but cannot be evaluated for this event."""

    at: Position
    block: Block
    fault: InvalidSpec


@dataclass(frozen=True)
class Deploy:
    at: Position
    job: Job
    environment: str


@dataclass(eq=False)
class Rehearsal:
    """All that the runs of some workflows would do."""

    declarations: Sequence[Declaration]
    members: list[Member] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    deploys: list[Deploy] = field(default_factory=list)
    # Runs in which every job is skipped. They still join their groups, but lose nothing to a cancel.
    idle: set[Run] = field(default_factory=set)

    @classmethod
    def of_all(cls, parts: Iterable["Rehearsal"], declarations: Sequence[Declaration]) -> Self:
        whole = cls(declarations)
        for part in parts:
            whole.members += part.members
            whole.failures += part.failures
            whole.deploys += part.deploys
            whole.idle |= part.idle
        return whole

    @cached_property
    def by_group(self) -> list[list[Member]]:
        return list(grouped(self.members, attrgetter("key")))

    @cached_property
    def around_deploys(self) -> set[Member]:
        return {holder for deploy in self.deploys for holder in deploy.at.holders}


def grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> Iterable[list[_Item]]:
    groups: dict[Hashable, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()
