"""Where a run comes from, and how the name of its group came about."""

from contextlib import suppress
from itertools import islice

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json, quoted
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.spec import blocks_of
from onelane.cli.reports import stand_ins, words
from onelane.expressions import Expression, parse_template
from onelane.plan.origin import origin_of
from onelane.plan.plan import Plan
from onelane.plan.readings import describe_value
from onelane.plan.validate import read_plan
from onelane.runs.events import collision_events
from onelane.runs.graph import Graph


def plan_of(run: Run) -> Plan | None:
    try:
        return read_plan(run.spec, generate_name=run.generate_name, run_id=run.uid, namespace=run.namespace)
    except InvalidSpec:
        return None


def provenance(run: Run) -> str:
    """What follows a run's name, to tell a colleague whose work it is."""
    plan = plan_of(run)
    facts = {"workflow": plan.workflow, **{key: plan.github(key) for key in ("ref", "actor")}} if plan else {}
    known = stand_ins.about(run) or ", ".join(f"{name} {quoted(value)}" for name, value in facts.items() if value)
    return f" ({known})" if known else ""


def derivation(run: Run, job: str | None, index: int) -> tuple[str, dict[str, Json]] | None:
    """The template of the group at that position in a member's list, and the value of each expression in it."""
    plan = plan_of(run)
    owner = plan and (plan.spec.jobs.get(names.job_id_of(job)) if job else plan.spec)
    blocks = blocks_of(owner.concurrency).values() if owner else ()
    block = next(islice(blocks, index, None), None)
    if plan and block:
        with suppress(InvalidSpec):
            scope = Graph(plan, run.status).job_scope(job) if job else plan.scope()
            expressions = [part for part in parse_template(block.group) if isinstance(part, Expression)]
            values = {" ".join(each.source.split()): scope.evaluate(each, "") for each in expressions}
            return " ".join(block.group.split()), values
    return None


def describe_derivation(template: str, values: dict[str, Json], group: str | None = None) -> str:
    """`group` tells which of several is meant."""
    if not values:
        return "The group's name is fixed in the spec, so every run and job that writes it shares the group."
    parts = [f"{source} is {_describe(value)}" for source, value in values.items()]
    name = f"The name {quoted(group)}" if group else "The group's name"
    return f"{name} comes from {template}, where {words.series(parts)}."


def collision(group: str, winner: Run, loser: Run) -> str | None:
    """The warning that both runs got, if they seem to be unrelated work. Events expire, so it is worked out again."""
    origins = ((run, origin_of(run.spec, f"{run.status.workflow or ''}-")) for run in (winner, loser))
    warnings = list(collision_events(group, *origins)) if winner.kind is loser.kind is Kind.RUN else []
    return warnings[0].message if warnings else None


def _describe(value: Json) -> str:
    return describe_value(value) + (" and leaves a blank" if value is None else "")
