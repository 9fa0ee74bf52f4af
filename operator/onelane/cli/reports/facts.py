"""All that `why` speaks of, as far as the user's rights go."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from onelane.api.group import MemberRef
from onelane.api.objects import Key, Pod, Run
from onelane.cli.reports.directory import Directory, is_of, run_of
from onelane.cli.reports.standing import Standing, standings_of


@dataclass(frozen=True)
class Facts:
    run: Run
    directory: Directory
    # The runs involved that still exist, and that the user may read.
    others: Mapping[Key, Run]
    # By run, a pod whose node has gone quiet.
    stranded: Mapping[Key, Pod]
    now: datetime
    _members: dict[str, dict[str | None, list[Standing]]] = field(default_factory=dict, init=False)

    @cached_property
    def standings(self) -> list[Standing]:
        return [each for standings in self.members_of(self.run).values() for each in standings]

    def members_of(self, run: Run) -> Mapping[str | None, list[Standing]]:
        """Always the same objects for one run, so that a chain can tell where it has been."""
        if run.uid not in self._members:
            self._members[run.uid] = standings_of(run, self.directory)
        return self._members[run.uid]

    def look_up(self, member: MemberRef) -> Run | None:
        run = self.others.get(run_of(member))
        return run if run and is_of(run, member) else None
