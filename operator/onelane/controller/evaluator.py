"""Computes a run's decisions: at once if they are quick, and else beside the event loop, which all tenants share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from onelane.api.ledger import Kind
from onelane.controller.tracked import Tracked
from onelane.expressions import AllowanceSpent, allowance
from onelane.plan.raw_spec import step_count

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Evaluator:
    # Runs a function in another thread.
    off_loop: Callable[[Callable[[], Any]], Awaitable[Any]]
    # A run is heavy past any of these, each of which stands for about 10 ms. The last is in a Budget's characters.
    longest_spec: int = 16 * 1024
    most_jobs: int = 32
    most_steps: int = 100
    most_work: int = 48 * 1024

    def at_once(self, tracked: Tracked, work: Callable[[], _Result]) -> _Result | None:
        """None for a heavy run, also if only this work shows it to be one. The work is pure, so it can be dropped."""
        if tracked.run.kind is not Kind.RUN:
            return work()
        if not tracked.is_heavy:
            try:
                with allowance(self.most_work):
                    return work()
            except AllowanceSpent:
                tracked.is_heavy = True
        return None

    async def compute(self, tracked: Tracked, work: Callable[[], _Result]) -> _Result:
        """`work` must read nothing that the event loop changes."""
        result = self.at_once(tracked, work)
        return await self.off_loop(work) if result is None else result

    def weigh(self, tracked: Tracked) -> None:
        """For a new version of a run."""
        run = tracked.run
        if run.kind is Kind.RUN and not tracked.is_heavy:
            is_large = tracked.spec_length > self.longest_spec or len(run.status.jobs) > self.most_jobs
            tracked.is_heavy = is_large or (not tracked.previewed and step_count(run.spec) > self.most_steps)
