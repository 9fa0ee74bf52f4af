"""One function for each kind of finding. Each names an event for which the harm was seen."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import PurePath
from typing import TypeVar

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.objects import GroupName, is_helm_hook
from onelane.api.spec import QueueMode
from onelane.importers.dialects import Dialect
from onelane.importers.helm import HELM_HOOK
from onelane.importers.node import Node
from onelane.lint.findings import Finding, Rule
from onelane.lint.rehearsal import Leg, Member, Position, Rehearsal
from onelane.lint.unknowns import is_fixed
from onelane.lint.workflow import Workflow, usual_group
from onelane.runs.events import HELM_HOOK_ADVICE

_Item = TypeVar("_Item")


def helm_hook(run: Node) -> Iterator[Finding]:
    """Unlike the others, this needs no rehearsal, and so also judges a chart's template."""
    metadata = run["metadata"]
    if is_helm_hook(
        {kind: metadata[kind].content for kind in ("labels", "annotations") if isinstance(metadata[kind].content, dict)}
    ):
        advice = "If only Argo CD installs it, add argocd.argoproj.io/hook: Argo CD does wait for a run."
        yield Finding(Rule.HELM_HOOK, metadata["annotations"][HELM_HOOK], f"{HELM_HOOK_ADVICE}.", "", advice)


def failing_blocks(rehearsal: Rehearsal) -> Iterator[Finding]:
    evaluated = {member.block for member in rehearsal.members}
    for failure in rehearsal.failures:
        block, event = failure.block, failure.at.run.event
        is_proven = failure.at.certain and not event.from_unknown_caller
        if is_proven or (block not in evaluated and failure.fault.code != "empty"):
            place = block.node.closest(failure.fault.field)
            better = usual_group(block.job) if place is block.place else block.template
            message = f"{place.field}: for {event.title}, {failure.fault.cause}."
            yield Finding(Rule.INVALID_BLOCK, place, message, better)


def jobs_in_their_own_group(rehearsal: Rehearsal) -> Iterator[Finding]:
    for member in rehearsal.members:
        for holder in member.at.holders:
            if holder.key == member.key:
                who = f"The job {member.block.job}" if member.block.job else "This called workflow"
                message = (
                    f"{who} joins {_shown(member)}, which its own run already holds ({_where(holder)}), "
                    "so it can never start."
                )
                suffix = member.block.job or _stem(member)
                yield Finding(Rule.OWN_GROUP, member.block.place, message, f"{member.block.template}-{suffix}")


def groups_shared_by_workflows(rehearsal: Rehearsal) -> Iterator[Finding]:
    members = (member for member in rehearsal.members if _competes(member))
    for sharing in _grouped(members, lambda member: member.key):
        distinct = [same[0] for same in _grouped(sharing, lambda m: (m.at.run.workflow, m.block, m.cancels, m.places))]
        for member in sorted(distinct, key=lambda member: not member.cancels):
            if victim := next((other for other in distinct if _displaces_by_accident(member, other)), None):
                yield _shared_group(member, victim)


def groups_that_cancel_other_branches(rehearsal: Rehearsal) -> Iterator[Finding]:
    members = (member for member in rehearsal.members if member.at.certain and member.at.run.event.branch)
    for sharing in _grouped(members, lambda m: (m.key, m.block.job, _lineage(m.at.run.workflow))):
        # The default branch comes first, and is the loss that hurts most.
        for victim in (same[0] for same in _grouped(sharing, lambda member: member.at.run.event.branch)):
            lost = victim.at.run.event
            rivals = (m for m in sharing if m.cancels and m.at.run.event.branch != lost.branch)
            if member := next((rival for rival in rivals if not _fit_together([rival, victim])), None):
                yield _blind_to_branches(member, victim)
                break


def legs_that_evict_each_other(rehearsal: Rehearsal) -> Iterator[Finding]:
    members = (member for member in rehearsal.members if member.at.legs and member.queue is not QueueMode.MAX)
    for sharing in _grouped(members, lambda m: (m.key, m.at.run, m.block, *(leg.job for leg in m.at.legs))):
        first = sharing[0]
        levels = zip(*(member.at.legs for member in sharing), strict=True)
        legs = next((distinct for level in levels if len(distinct := list(dict.fromkeys(level))) > 1), None)
        if not legs:
            continue
        at_once = sorted(sharing, key=lambda member: -member.places)[: max(min(len(legs), legs[0].parallel), 0)]
        if any(member.cancels for member in sharing) or first.queue is QueueMode.NONE:
            if not _fit_together(at_once):
                harm = "all but one" if first.limit == 1 else f"those beyond its {first.limit} places"
                yield _evicting_legs(first, legs, f"{harm} are canceled")
        # With queue: single, one leg may wait, so it takes one more to supersede.
        elif not _fit_together(at_once[:-1]):
            yield _evicting_legs(first, legs, "those that wait supersede each other")


def deploys_that_can_be_canceled(rehearsal: Rehearsal) -> Iterator[Finding]:
    canceling = {same[0].key: same for same in _grouped((m for m in rehearsal.members if m.cancels), lambda m: m.key)}

    def threat(at: Position) -> tuple[Member, Member] | None:
        rivals = ((held, rival) for held in at.holders for rival in canceling.get(held.key, ()))
        return next(((held, rival) for held, rival in rivals if _can_meet(at, rival.at)), None)

    for deploys in _grouped(rehearsal.deploys, lambda deploy: (deploy[0], deploy[1].run.workflow)):
        threats = [threat(at) for _, at in deploys]
        job, at = deploys[0]
        found = next(filter(None, threats), None)
        if found and (at.certain or all(threats)):
            held, rival = found
            by = "" if rival.block is held.block else f" ({_where(rival)})"
            message = (
                f"The job {job.id} deploys to {job.environment}, and {rival.at.run.event.title} can cancel it halfway, "
                f"as it joins the group {_shown(held)} with cancel-in-progress{by}."
            )
            advice = "Put that group on the job with cancel-in-progress: false"
            advice += "." if held.block.job == job.id else ", and cancel only in groups of the other jobs."
            yield Finding(Rule.CANCELABLE_DEPLOY, held.block.place, message, f"deploy-{job.environment}", advice)


def priorities_without_a_queue(rehearsal: Rehearsal) -> Iterator[Finding]:
    """A block that names no queue may count on a ConcurrencyGroup that is not among the files."""
    for members in _grouped((m for m in rehearsal.members if m.block.settings.priority), lambda m: m.block):
        first = members[0]
        if all(m.queue is not QueueMode.MAX and (m.declared or "queue" in m.block.node) for m in members):
            message = f"The priority has no effect, as the group {_shown(first)} has queue: {first.queue}."
            advice = "Drop it, or set queue: max. A queue in the ConcurrencyGroup overrules the block's."
            yield Finding(Rule.UNUSED_PRIORITY, first.block.node["priority"], message, "", advice)


def stars_in_declared_names(rehearsal: Rehearsal) -> Iterator[Finding]:
    joined = {GroupName(member.home, member.group).key for member in rehearsal.members}
    for each in rehearsal.declarations:
        place = each.document["spec"]["group"]
        if "*" in place.text() and not each.object.automatic and each.object.group not in joined:
            message = f"A * in group is an ordinary character, so this covers only the group {quoted(place.text())}."
            yield Finding(Rule.LITERAL_STAR, place, message, "", "To cover many groups, use pattern instead of group.")


RULES = (
    failing_blocks,
    jobs_in_their_own_group,
    groups_shared_by_workflows,
    groups_that_cancel_other_branches,
    legs_that_evict_each_other,
    deploys_that_can_be_canceled,
    priorities_without_a_queue,
    stars_in_declared_names,
)


def _fit_together(members: list[Member]) -> bool:
    return not members or sum(member.places for member in members) <= members[0].limit


def _competes(member: Member) -> bool:
    """A workflow that only runs when a pull request closes joins its group in order to cancel what is left."""
    event = member.at.run.event
    closing = member.at.run.workflow.triggers.get(str(event.github.get("event_name")))
    return not event.from_unknown_caller and not (closing and closing["types"].texts() == ["closed"])


def _displaces_by_accident(member: Member, other: Member) -> bool:
    if member.at.run.workflow.is_same_as(other.at.run.workflow) or member.queue is not QueueMode.SINGLE:
        return False
    if (member.block is other.block and not member.cancels) or _fit_together([member, other]):
        return False
    # A name that never changes is a lock on one thing, which workflows share on purpose.
    return member.cancels or not (is_fixed(member.block.settings.group) or is_fixed(other.block.settings.group))


def _shared_group(member: Member, victim: Member) -> Finding:
    ours, theirs = member.at.run, victim.at.run
    occasion = ours.event.title
    if theirs.event.title != occasion:
        occasion += f" here and {theirs.event.title} there"
    harm = "cancels the other" if member.cancels else "supersedes the other while it waits"
    message = (
        f"{_title(ours.workflow)} and {_title(theirs.workflow)} ({_where(victim)}) both get the group {_shown(member)} "
        f"for {occasion}, so this one {harm}."
    )
    template = member.block.template
    are_namesakes = names.group_key(ours.workflow.identity or "") == names.group_key(theirs.workflow.identity or "")
    prefix = _stem(member) if are_namesakes or "github.workflow" in template else "${{ github.workflow }}"
    advice = "If they are meant to take turns, keep the group and set queue: max in both, without canceling."
    if are_namesakes:
        advice = f"Or rename one: both are named {ours.workflow.identity!r}."
    return Finding(Rule.SHARED_GROUP, member.block.place, message, f"{prefix}-{template}", advice)


def _blind_to_branches(member: Member, victim: Member) -> Finding:
    ours, theirs = member.at.run, victim.at.run
    if ours.workflow.dialect is Dialect.RUN:
        harm = f"this run of {ours.event.branch} cancels that of {theirs.event.branch} ({_where(victim)})"
    else:
        harm = f"{ours.event.title} cancels the run for {theirs.event.title}"
    # For pull_request_target, github.ref is the base branch.
    ref = "github.head_ref || github.ref" if "pull_request_target" in ours.workflow.triggers else "github.ref"
    message = f"The group {_shown(member)} does not tell branches apart, so {harm}."
    better = f"{member.block.template}-${{{{ {ref} }}}}"
    return Finding(Rule.CANCELS_OTHER_BRANCHES, member.block.place, message, better)


def _evicting_legs(member: Member, legs: list[Leg], harm: str) -> Finding:
    job = legs[0].job
    count = f"{len(legs)} legs" if legs[0].values else "The legs"
    message = f"{count} of the job {job.id} get the one group {_shown(member)}, so {harm}."
    advice = "Or set queue: max without canceling, to run them one at a time."
    if member.block not in job.blocks:
        parts = ["inputs.leg"]
        advice = f"Pass an input such as leg from the matrix in {job.node.file}:{job.matrix.line}."
    else:
        keys = dict.fromkeys(key for leg in legs for key in leg.values)
        axes = [key for key in keys if len({str(leg.values.get(key)) for leg in legs}) > 1]
        printable = all(isinstance(leg.values.get(key), str | int | float) for key in axes for leg in legs)
        parts = [f"matrix.{key}" for key in axes] if printable and 0 < len(axes) <= 3 else ["strategy.job-index"]
    better = "-".join([member.block.template, *(f"${{{{ {part} }}}}" for part in parts)])
    return Finding(Rule.MATRIX_EVICTION, member.block.place, message, better, advice)


def _can_meet(ours: Position, theirs: Position) -> bool:
    """What an unseen caller does is only held against the workflow that it calls."""
    if ours.run.event.from_unknown_caller or theirs.run.event.from_unknown_caller:
        same_kind = ours.run.event.from_unknown_caller == theirs.run.event.from_unknown_caller
        return same_kind and ours.run.workflow is theirs.run.workflow and ours.run is not theirs.run
    return ours.run is not theirs.run


def _lineage(workflow: Workflow) -> Hashable:
    return workflow.identity if workflow.dialect is Dialect.RUN and workflow.identity else workflow


def _grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> Iterable[list[_Item]]:
    groups: dict[Hashable, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()


def _shown(member: Member) -> str:
    """Without the marks that tell one made-up value from another."""
    return repr(re.sub(r" [0-9a-f]{6}>", ">", member.group))


def _title(workflow: Workflow) -> str:
    return workflow.file_name if workflow.dialect is Dialect.GITHUB else workflow.identity or workflow.file_name


def _where(member: Member) -> str:
    return f"{member.block.place.file}:{member.block.place.line}"


def _stem(member: Member) -> str:
    return names.slug(PurePath(member.block.place.file).stem, 40) or "other"
