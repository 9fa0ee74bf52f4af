"""Groups that hold together what their author meant to keep apart."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from onelane.api.fields import InvalidSpec, quoted
from onelane.api.spec import Concurrency, blocks_of
from onelane.expressions import Expression
from onelane.importers.declarations import UNKNOWN_LEGS, Terms, eviction, terms_of
from onelane.importers.gaps import Given, Lack
from onelane.importers.notes.subject import Subject
from onelane.importers.reads import dotted
from onelane.importers.scopes import leg_scopes
from onelane.plan.concurrency import evaluate_concurrency
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL
from onelane.plan.scope import Scope


def note_blanks_in_groups(subject: Subject) -> None:
    for path, block, scope in _blocks(subject):
        with suppress(InvalidSpec):
            joined = evaluate_concurrency(block, scope, path)
            is_known = scope.knows(block.group, path)
            group = f"the group is {quoted(joined.group)}" if is_known else "the group has a blank in it"
            for expression, _ in scope.ingredients(block.group, path):
                for lack in _lacks(subject.given, expression) if expression.source[:80] in joined.blanks else ():
                    subject.note_lack(subject.spec.closest(f"{path}.group"), lack, f"{group} and others may share it")


def _lacks(given: Given, blank: Expression) -> list[Lack]:
    lacks = [lack for each in blank.references if (lack := given.lack(each) or given.emptiness(each))]
    name = dotted(blank.bare) if blank.bare else blank.source[:80]
    return lacks or [Lack(name, "is empty", "; give it a value")]


def _blocks(subject: Subject) -> Iterator[tuple[str, Concurrency, Scope]]:
    plan = subject.plan
    yield from ((path, block, plan.scope()) for path, block in blocks_of(plan.spec.concurrency, ".concurrency").items())
    for job_id, job in plan.spec.jobs.items():
        for path, block in blocks_of(job.concurrency, f".jobs.{job_id}.concurrency").items():
            yield from ((path, block, scope) for scope in leg_scopes(plan, job_id))


def note_evicting_legs(subject: Subject) -> None:
    for job_id, job in subject.plan.spec.jobs.items():
        for path, block in blocks_of(job.concurrency if job.strategy else None, f".jobs.{job_id}.concurrency").items():
            with suppress(InvalidSpec):
                _note_evicting_legs(subject, job_id, path, block)


def _note_evicting_legs(subject: Subject, job_id: str, path: str, block: Concurrency) -> None:
    plan = subject.plan
    sharing: dict[Hashable, list[Terms]] = defaultdict(list)
    parallel = None
    for scope in leg_scopes(plan, job_id):
        parallel = plan.leg_settings(job_id, scope).max_parallel
        may_run = any(plan.condition_holds(job_id, scope, each) is not False for each in (ALL_IS_WELL, AFTER_A_FAILURE))
        if may_run and not _may_differ_by_leg(block, scope):
            joined = evaluate_concurrency(block, scope, path, plan.namespace)
            terms = terms_of(joined, plan.namespace, subject.declarations)
            sharing[joined.key(plan.namespace)] += [terms] * (UNKNOWN_LEGS if "matrix" in scope.unknown else 1)
    if harm := next(filter(None, (eviction(legs, parallel or len(legs)) for legs in sharing.values())), None):
        way = "add ${{ strategy.job-index }} to the group, or set queue: max without canceling"
        subject.note(subject.spec.closest(f"{path}.group"), f"legs of the matrix get one group, so {harm}; {way}")


def _may_differ_by_leg(block: Concurrency, scope: Scope) -> bool:
    """Through a part that cannot be evaluated yet. What other jobs give is the same for all legs."""
    parts = [part for text in (block.group, block.namespace or "") for part in scope.ingredients(text, "")]
    return any(not own.can_evaluate(each) and each.contexts & {"matrix", "strategy", "env"} for each, own in parts)
