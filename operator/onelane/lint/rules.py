"""One function for each kind of finding. Each names an event for which the harm was seen."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from onelane.api.fields import quoted
from onelane.api.objects import HELM_HOOK, GroupName, is_helm_hook
from onelane.api.spec import QueueMode
from onelane.importers.declarations import eviction, fit_together
from onelane.importers.dialects import Dialect
from onelane.importers.node import Node
from onelane.lint import fixes, messages
from onelane.lint.findings import Change, Finding, Fix, Rule
from onelane.lint.rehearsal import Deploy, Member, Position, Rehearsal, grouped
from onelane.lint.siblings import may_run, together_with
from onelane.lint.unknowns import is_fixed
from onelane.lint.workflow import Workflow
from onelane.runs.events import HELM_HOOK_ADVICE


def helm_hook(run: Node) -> Iterator[Finding]:
    """Unlike the others, this needs no rehearsal, and so also judges a chart's template."""
    metadata = run["metadata"]
    if is_helm_hook(
        {kind: metadata[kind].content for kind in ("labels", "annotations") if isinstance(metadata[kind].content, dict)}
    ):
        advice = "If only Argo CD installs it, add argocd.argoproj.io/hook: Argo CD does wait for a run."
        yield Finding(Rule.HELM_HOOK, metadata["annotations"][HELM_HOOK], f"{HELM_HOOK_ADVICE}.", advice=advice)


def failing_blocks(rehearsal: Rehearsal) -> Iterator[Finding]:
    evaluated = {member.block for member in rehearsal.members}
    for failure in rehearsal.failures:
        block, event = failure.block, failure.at.run.event
        is_proven = failure.at.certain and not event.from_unknown_caller
        if is_proven or (block not in evaluated and failure.fault.code != "empty"):
            place = block.node.closest(failure.fault.field)
            message = f"{place.field}: for {event.title}, {failure.fault.cause}."
            yield Finding(Rule.INVALID_BLOCK, place, message, partial(fixes.for_a_failure, failure))


def jobs_in_their_own_group(rehearsal: Rehearsal) -> Iterator[Finding]:
    for member in rehearsal.members:
        for holder in member.at.holders:
            if holder.key == member.key:
                proposals = partial(fixes.for_an_own_group, member, holder)
                yield Finding(
                    Rule.OWN_GROUP, member.block.place, messages.about_an_own_group(member, holder), proposals
                )


def groups_shared_by_workflows(rehearsal: Rehearsal) -> Iterator[Finding]:
    # The members of one workflow stand side by side.
    for members in (each for each in rehearsal.by_group if each[0].at.run.workflow is not each[-1].at.run.workflow):
        sharing = [member for member in members if not member.at.run.event.from_unknown_caller]
        competing = [member for member in sharing if not member.only_cleans_up or member.strays_into_base]
        at_work = _one_of_each_kind([member for member in competing if member.at.run not in rehearsal.idle])
        for member in sorted(_one_of_each_kind(competing), key=lambda member: not member.terms.cancels):
            if victim := next((other for other in at_work if _displaces(member, other)), None):
                proposals = partial(fixes.for_a_shared_group, member, sharing, rehearsal)
                yield Finding(Rule.SHARED_GROUP, member.block.place, messages.about_sharing(member, victim), proposals)


def groups_that_cancel_other_branches(rehearsal: Rehearsal) -> Iterator[Finding]:
    canceling = {member.key for member in rehearsal.members if member.terms.cancels}
    members = (m for m in rehearsal.members if m.key in canceling and m.at.certain and m.at.run.event.branch)
    for sharing in grouped(members, lambda m: (m.key, m.block.job, _lineage(m.at.run.workflow))):
        at_work = (member for member in sharing if member.at.run not in rehearsal.idle)
        # The default branch comes first, and is the loss that hurts most.
        for victim in (same[0] for same in grouped(at_work, _branch)):
            rivals = [m for m in sharing if m.terms.cancels and _are_for_different_branches(m, victim)]
            rivals.sort(key=lambda rival: rival.at.run in rehearsal.idle)
            if member := next((rival for rival in rivals if not fit_together([rival.terms, victim.terms])), None):
                proposals = partial(fixes.for_other_branches, member, rehearsal)
                yield Finding(
                    Rule.CANCELS_OTHER_BRANCHES, member.block.place, messages.about_branches(member, victim), proposals
                )
                break


def legs_that_evict_each_other(rehearsal: Rehearsal) -> Iterator[Finding]:
    members = (member for member in rehearsal.members if member.at.legs and member.terms.queue is not QueueMode.MAX)
    for sharing in grouped(members, lambda m: (m.key, m.at.run, m.block, m.at.jobs)):
        levels = zip(*(member.at.legs for member in sharing), strict=True)
        legs = next((distinct for level in levels if len(distinct := list(dict.fromkeys(level))) > 1), None)
        if legs and (harm := eviction([member.terms for member in sharing], min(len(legs), legs[0].parallel))):
            proposals = partial(fixes.for_legs, sharing, legs, rehearsal)
            yield Finding(
                Rule.MATRIX_EVICTION, sharing[0].block.place, messages.about_legs(sharing[0], legs, harm), proposals
            )


def siblings_that_evict_each_other(rehearsal: Rehearsal) -> Iterator[Finding]:
    members = (member for member in rehearsal.members if member.at.jobs and may_run(member))
    for sharing in grouped(members, lambda member: (member.key, member.at.run)):
        distinct = [same[0] for same in grouped(sharing, lambda member: (member.block, member.at.jobs))]
        for member in (each for each in distinct if each.terms.queue is not QueueMode.MAX):
            siblings = together_with(member, distinct)
            # Only a block that does the harm is blamed, so the others count with their weights alone.
            if harm := eviction([replace(member.terms, places=each.terms.places) for each in siblings], len(siblings)):
                proposals = partial(fixes.for_siblings, member, siblings, rehearsal)
                yield Finding(
                    Rule.SIBLING_EVICTION, member.block.place, messages.about_siblings(siblings, harm), proposals
                )


def deploys_that_can_be_canceled(rehearsal: Rehearsal) -> Iterator[Finding]:
    canceling = {
        same[0].key: same for same in grouped((m for m in rehearsal.members if m.terms.cancels), lambda m: m.key)
    }

    def threats_to(deploy: Deploy) -> Iterator[tuple[Deploy, Member, Member]]:
        for held in deploy.at.holders:
            # On a branch that no sample is like, a block that asks for the branch may well not cancel.
            rivals = (
                each for each in canceling.get(held.key, ()) if deploy.at.certain or not each.block.cancels_by_ref
            )
            if rival := next((each for each in rivals if _can_meet(deploy.at, each.at)), None):
                yield deploy, held, rival

    for deploys in grouped(rehearsal.deploys, lambda deploy: (deploy.job, deploy.at.run.workflow)):
        for threats in grouped(chain.from_iterable(map(threats_to, deploys)), lambda threat: threat[1].block):
            deploy, held, rival = max(threats, key=lambda threat: threat[0].at.certain)
            if deploy.at.certain or len(threats) >= len(deploys):
                proposals = partial(fixes.for_a_deploy, held, rehearsal)
                yield Finding(
                    Rule.CANCELABLE_DEPLOY, held.block.place, messages.about_a_deploy(deploy, held, rival), proposals
                )


def priorities_without_a_queue(rehearsal: Rehearsal) -> Iterator[Finding]:
    """A block that names no queue may count on a ConcurrencyGroup that is not among the files."""
    for members in grouped((m for m in rehearsal.members if m.block.settings.priority), lambda m: m.block):
        first = members[0]
        if all(
            m.terms.queue is not QueueMode.MAX and (m.terms.declarations or "queue" in m.block.node) for m in members
        ):
            proposals = partial(fixes.for_a_priority, first, rehearsal)
            yield Finding(
                Rule.UNUSED_PRIORITY, first.block.node["priority"], messages.about_a_priority(first), proposals
            )


def stars_in_declared_names(rehearsal: Rehearsal) -> Iterator[Finding]:
    for each in rehearsal.declarations:
        spec = each.document["spec"]
        name = spec["group"].text()
        joined = (GroupName(member.home, member.group).key for member in rehearsal.members)
        if "*" in name and not each.object.automatic and each.object.group not in joined:
            message = f"A * in group is an ordinary character, so this covers only the group {quoted(name)}."
            fix = Fix((Change(spec, {"group": None, "pattern": name}),), "to cover many groups")
            yield Finding(Rule.LITERAL_STAR, spec["group"], message, partial(list, [fix]))


# These need only the runs of one workflow.
RULES_WITHIN_A_RUN = (jobs_in_their_own_group, legs_that_evict_each_other, siblings_that_evict_each_other)
RULES_ACROSS_RUNS = (
    failing_blocks,
    groups_shared_by_workflows,
    groups_that_cancel_other_branches,
    deploys_that_can_be_canceled,
    priorities_without_a_queue,
    stars_in_declared_names,
)


def _one_of_each_kind(members: list[Member]) -> list[Member]:
    kinds = grouped(members, lambda m: (m.at.run.workflow, m.block, m.terms.cancels, m.terms.places))
    return [same[0] for same in kinds]


def _displaces(member: Member, other: Member) -> bool:
    if member.at.run.workflow.is_same_as(other.at.run.workflow) or member.terms.queue is not QueueMode.SINGLE:
        return False
    if (member.block is other.block and not member.terms.cancels) or fit_together([member.terms, other.terms]):
        return False
    if (member.only_cleans_up or other.only_cleans_up) and not _strays_over(member, other):
        return False
    # A name that never changes is a lock on one thing, in which the newest may well replace a waiter.
    return member.terms.cancels or not (is_fixed(member.block.settings.group) or is_fixed(other.block.settings.group))


def _strays_over(member: Member, other: Member) -> bool:
    """A clean-up is at fault only where it cancels the work of the branch that it was merged into."""
    event = member.at.run.event
    return member.only_cleans_up and member.terms.cancels and other.at.run.event.branch != event.branch


def _are_for_different_branches(member: Member, other: Member) -> bool:
    return _branch(member) != _branch(other) and member.at.run.event.branch != other.at.run.event.branch


def _branch(member: Member) -> str | None:
    """What runs when a pull request closes works on its base, unless something shows that it is about the request."""
    run = member.at.run
    is_about_base = run.event.closes_into and not (member.block.reads_ref or run.workflow.reads_pull_request)
    return run.event.closes_into if is_about_base else run.event.branch


def _can_meet(ours: Position, theirs: Position) -> bool:
    our_event, their_event = ours.run.event, theirs.run.event
    # What an unseen caller does is only held against the workflow that it calls.
    if our_event.from_unknown_caller or their_event.from_unknown_caller:
        same_kind = our_event.from_unknown_caller == their_event.from_unknown_caller
        return same_kind and ours.run.workflow is theirs.run.workflow and ours.run is not theirs.run
    # A pull request is merged or closed, and never both.
    if our_event.closes_into and their_event.closes_into and our_event.branch == their_event.branch:
        return our_event.is_merge == their_event.is_merge and ours.run is not theirs.run
    return ours.run is not theirs.run


def _lineage(workflow: Workflow) -> Hashable:
    return workflow.identity if workflow.dialect is Dialect.RUN and workflow.identity else workflow
