"""Sets aside the runs that a timeline would not draw, before anything is spent on parsing them."""

import heapq
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from onelane.api.objects import GroupObject, Run
from onelane.cli.reports.directory import Directory, run_of
from onelane.cli.reports.timeline import Selection, is_selected
from onelane.client.stored_runs import StoredRun


class Excerpt(NamedTuple):
    runs: list[Run]
    # The members of all other runs that only `last` keeps out of the picture.
    omitted: int


def excerpt_of(
    runs: Collection[StoredRun],
    groups: Collection[GroupObject],
    selection: Selection,
    last: int,
    since: datetime | None,
) -> Excerpt:
    """The timeline of the excerpt has the same rows as that of all runs."""
    directory = Directory(groups)
    ends = {run: _ends_in(run, directory, selection, since) for run in runs}
    latest = heapq.nlargest(last, (end for own in ends.values() for end in own if end))
    # Without its run, a member that a group still lists could be taken for a guest.
    listed = {run_of(member) for view in directory.views() for member in (*view.holders, *view.queue)}

    def is_needed(run: StoredRun) -> bool:
        return run.key in listed or any(end is None or not latest or end >= latest[-1] for end in ends[run])

    needed = dict.fromkeys(filter(is_needed, runs))
    return Excerpt([run.parsed for run in needed], sum(len(ends[run]) for run in runs if run not in needed))


def _ends_in(
    run: StoredRun, directory: Directory, selection: Selection, since: datetime | None
) -> list[datetime | None]:
    """One for each member that is asked for."""
    recent = (each for each in run.members if each.has_joined and not (since and each.end and each.end <= since))
    return [each.end for each in recent if any(is_selected(directory.view(name), selection) for name in each.groups)]
