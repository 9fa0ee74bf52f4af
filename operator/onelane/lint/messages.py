"""Puts the harm that a rule saw in a rehearsal into words."""

import re
from collections.abc import Sequence

from onelane.api import names
from onelane.importers.dialects import Dialect
from onelane.lint.rehearsal import Deploy, Leg, Member
from onelane.lint.workflow import Workflow


def about_an_own_group(member: Member, holder: Member) -> str:
    who = f"The job {member.block.job}" if member.block.job else "This called workflow"
    return (
        f"{who} joins {_shown(member.group)}, which its own run already holds ({_where(holder)}), "
        "so it can never start."
    )


def about_legs(member: Member, legs: Sequence[Leg], harm: str) -> str:
    count = f"{len(legs)} legs" if legs[0].values else "The legs"
    return f"{count} of the job {legs[0].job.id} get the one group {_shown(member.group)}, so {harm}."


def about_a_deploy(deploy: Deploy, held: Member, rival: Member) -> str:
    by = "" if rival.block is held.block else f" ({_where(rival)})"
    return (
        f"The job {deploy.job.id} deploys to {_unmarked(deploy.environment)}, and {rival.at.run.event.title} "
        f"can cancel it halfway, as it joins the group {_shown(held.group)} with cancel-in-progress{by}."
    )


def about_a_priority(member: Member) -> str:
    return f"The priority has no effect, as the group {_shown(member.group)} has queue: {member.terms.queue}."


def about_sharing(member: Member, victim: Member) -> str:
    ours, theirs = member.at.run, victim.at.run
    occasion = ours.event.title
    if theirs.event.title != occasion:
        occasion += f" here and {theirs.event.title} there"
    harm = "cancels the other" if member.terms.cancels else "supersedes the other while it waits"
    message = (
        f"{_title(ours.workflow)} and {_title(theirs.workflow)} ({_where(victim)}) both get the group "
        f"{_shown(member.group)} for {occasion}, so this one {harm}.{_about_ref(member, victim)}"
    )
    are_namesakes = names.group_key(ours.workflow.identity or "") == names.group_key(theirs.workflow.identity or "")
    return message + f" Both are named {ours.workflow.identity!r}." * are_namesakes


def about_branches(member: Member, victim: Member) -> str:
    ours, theirs = member.at.run, victim.at.run
    if ours.workflow.dialect is Dialect.RUN:
        harm = f"this run of {ours.event.branch} cancels that of {theirs.event.branch} ({_where(victim)})"
    else:
        harm = f"{ours.event.title} cancels the run for {theirs.event.title}"
    refs = "tags" if all(str(run.event.branch).startswith("refs/tags/") for run in (ours, theirs)) else "branches"
    return f"The group {_shown(member.group)} does not tell {refs} apart, so {harm}.{_about_ref(member, victim)}"


def _about_ref(*members: Member) -> str:
    surprises = (member.at.run.event.about_ref for member in members if member.block.reads_ref)
    return next((f" {sentence}" for sentence in surprises if sentence), "")


def about_siblings(siblings: Sequence[Member], harm: str) -> str:
    *first, last = ("/".join(job.id for job in member.at.jobs) for member in siblings)
    listed = f"{', '.join(first[:5])} and {last if len(first) <= 5 else f'{len(first) - 4} more'}"
    run, group = siblings[0].at.run, _shown(siblings[0].group)
    return f"The jobs {listed} of {_title(run.workflow)} get the one group {group} in the same run, so {harm}."


def _shown(group: str) -> str:
    return repr(_unmarked(group))


def _unmarked(text: str) -> str:
    """Without the marks that tell one made-up value from another."""
    return re.sub(r" [0-9a-f]{6}>", ">", text)


def _title(workflow: Workflow) -> str:
    return workflow.file_name if workflow.dialect is Dialect.GITHUB else workflow.identity or workflow.file_name


def _where(member: Member) -> str:
    return f"{member.block.place.file}:{member.block.place.line}"
