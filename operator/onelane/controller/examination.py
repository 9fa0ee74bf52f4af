"""Reads a run's spec, and holds its status against it. This is pure, and for a large run it takes seconds."""

from dataclasses import replace
from typing import NamedTuple

from onelane.api.fields import InvalidSpec
from onelane.api.ledger import NO_LEDGER, Kind
from onelane.api.objects import Run
from onelane.api.stand_in import StandInSpec
from onelane.api.status import RunStatus
from onelane.plan import validate
from onelane.plan.plan import Plan
from onelane.plan.stand_in import read_stand_in
from onelane.runs.integrity import find_damage
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Snapshot


class Examination(NamedTuple):
    plan: Plan | None = None
    stand_in: StandInSpec | None = None
    fault: InvalidSpec | None = None
    damage: InvalidSpec | None = None
    # For a run without a status, the one that it is about to get. Its group admits it on that, which saves a write.
    first_status: RunStatus | None = None


def examine(snapshot: Snapshot, *, generate_name: str | None, previewed: bool, has_requests: bool) -> Examination:
    """The spec is read only if the snapshot has nothing of it."""
    run = snapshot.run
    if snapshot.plan or snapshot.stand_in or snapshot.fault:
        found = Examination(snapshot.plan, snapshot.stand_in, snapshot.fault, find_damage(run, snapshot.plan))
    else:
        found = read_run(run, generate_name=generate_name, previewed=previewed)
    if run.status.phase or found.damage or (has_requests and not found.fault):
        return found
    before_any_verdict = replace(
        snapshot, plan=found.plan, stand_in=found.stand_in, fault=found.fault, damage=None, ledger=lambda _: NO_LEDGER
    )
    return found._replace(first_status=KINDS[run.kind].decide(before_any_verdict))


def read_run(run: Run, *, generate_name: str | None, previewed: bool = False) -> Examination:
    # A run that has been accepted is not previewed again: a later release might judge it more strictly.
    read = validate.read_plan if run.status.phase or previewed else validate.validate
    plan = stand_in = fault = None
    try:
        if run.kind is Kind.RUN:
            marks = run.marks_size
            plan = read(
                run.spec, generate_name=generate_name, run_id=run.uid, marks_size=marks, namespace=run.namespace
            )
        else:
            stand_in = read_stand_in(run.spec, run.namespace)
    except InvalidSpec as error:
        # Its traceback and its cause would keep the whole spec alive.
        fault = InvalidSpec(error.field, error.cause, error.code, error.advice)
    except RecursionError:
        fault = InvalidSpec("spec", "a value is nested too deeply")
    damage = find_damage(run, plan)
    if damage and plan and not find_damage(run, first := replace(plan, from_first_release=True)):
        return Examination(first)
    return Examination(plan, stand_in, fault, damage)
