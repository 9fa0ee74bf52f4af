"""Groups that hold together what their author meant to keep apart."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress

from onelane.api.fields import InvalidSpec, quoted
from onelane.api.spec import Concurrency, blocks_of
from onelane.expressions import Expression
from onelane.importers.blanks import Blanks
from onelane.importers.declarations import UNKNOWN_LEGS, Terms, eviction, terms_of
from onelane.importers.gaps import Given, Lack, with_env_followed
from onelane.importers.notes.names import note_blank_name
from onelane.importers.notes.subject import Subject
from onelane.importers.reads import dotted
from onelane.importers.scopes import leg_scopes
from onelane.plan.concurrency import evaluate_concurrency
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL
from onelane.plan.scope import Scope


def note_blanks_in_groups(subject: Subject, blanks: Blanks) -> None:
    for job_id, path, block, scope in _blocks(subject):
        with suppress(InvalidSpec):
            joined = evaluate_concurrency(block, scope, path)
            name = f"is {quoted(joined.group)}" if scope.knows(block.group, path) else "has a blank in it"
            effect, place = f"the group {name} and others may share it", subject.spec.closest(f"{path}.group")
            at = [read for read in subject.reads if read.place is place and read.job_id == job_id]
            reads = list(with_env_followed(subject.reads, at))
            for part, own in scope.ingredients(block.group, path):
                is_blank = part.source[:80] in joined.blanks
                # An output that no job declares is blank too, though it cannot be evaluated yet.
                if is_blank or (part.bare and not own.can_evaluate(part)):
                    slips = [
                        lack for read in reads if read.expression.source == part.source and (lack := blanks.lack(read))
                    ]
                    for lack in slips:
                        note_blank_name(subject, place, lack, effect)
                    for lack in _lacks(subject.given, part) if is_blank and not slips else ():
                        subject.note_lack(place, lack, effect)


def _lacks(given: Given, blank: Expression) -> list[Lack]:
    lacks = [lack for each in blank.references if (lack := given.lack(each) or given.emptiness(each))]
    name = dotted(blank.bare) if blank.bare else blank.source[:80]
    return lacks or [Lack(name, "is empty", "; give it a value, or end its expression with || 'WORD'")]


def _blocks(subject: Subject) -> Iterator[tuple[str | None, str, Concurrency, Scope]]:
    plan = subject.plan
    for path, block in blocks_of(plan.spec.concurrency, ".concurrency").items():
        yield None, path, block, plan.scope()
    for job_id, job in plan.spec.jobs.items():
        for path, block in blocks_of(job.concurrency, f".jobs.{job_id}.concurrency").items():
            yield from ((job_id, path, block, scope) for scope in leg_scopes(plan, job_id))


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
    for legs in sharing.values():
        if harm := eviction(legs, parallel or len(legs)):
            note = f"legs of the matrix get one group, so {harm}; {_way_to_keep_legs(legs[0])}"
            subject.note(subject.spec.closest(f"{path}.group"), note, topic=("legs", harm))


def _way_to_keep_legs(terms: Terms) -> str:
    if terms.policy.queue:
        return "its ConcurrencyGroup sets the queue, so set queue: max there"
    in_turn = "set queue: max" + " and do not cancel in progress" * terms.cancels
    return f"to run them in turn, {in_turn}; to run them together, add ${{{{ strategy.job-index }}}} to the group"


def _may_differ_by_leg(block: Concurrency, scope: Scope) -> bool:
    """Through a part that cannot be evaluated yet. What other jobs give is the same for all legs."""
    parts = [part for text in (block.group, block.namespace or "") for part in scope.ingredients(text, "")]
    return any(not own.can_evaluate(each) and each.contexts & {"matrix", "strategy", "env"} for each, own in parts)
