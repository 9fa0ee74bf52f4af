"""What the operator keeps in memory about an unfinished run. All of it can be rebuilt from the cluster."""

from dataclasses import dataclass, field
from datetime import datetime

from onelane.api.fields import InvalidSpec
from onelane.api.objects import Run
from onelane.core import validate
from onelane.core.effects import Effect
from onelane.core.plan import Plan
from onelane.core.requests import Request
from onelane.workload.obstacles import Obstacle


@dataclass(slots=True)
class Tracked:
    run: Run
    plan: Plan | InvalidSpec
    first_version: int
    requests: tuple[Request, ...] = ()
    done: set[Effect] = field(default_factory=set)
    # By job key.
    obstacles: dict[str, Obstacle] = field(default_factory=dict)
    next_probe: dict[str, datetime] = field(default_factory=dict)
    # By pod UID, what its events say of a kill, once they have been read.
    kills: dict[str, str | None] = field(default_factory=dict)
    # Every queue deadline that the run has had. Kopf's timer sleeps towards one, and cannot be told of another.
    deadlines: set[datetime | None] = field(default_factory=set)

    @property
    def valid_plan(self) -> Plan | None:
        return self.plan if isinstance(self.plan, Plan) else None


def track(run: Run) -> Tracked:
    # A run that has been admitted is not previewed again: a later release might judge it more strictly.
    read = validate.validate if run.status.phase is None else validate.read_plan
    plan: Plan | InvalidSpec
    try:
        plan = read(run.spec, generate_name=run.generate_name, run_id=run.uid, marks_size=run.marks_size)
    except InvalidSpec as error:
        plan = error.with_traceback(None)
    except RecursionError:
        plan = InvalidSpec("spec", "a value is nested too deeply")
    # A run that is found in mid-life may have come from a list, without the event that starts its timer.
    return Tracked(run, plan, run.version, deadlines={None} if run.status.phase else set())
