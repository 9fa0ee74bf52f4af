"""Which jobs and calls of one run can be under way together."""

import re
from collections.abc import Sequence

from onelane.lint.rehearsal import Member
from onelane.lint.workflow import Job

_ONLY_AFTER_A_MISHAP = re.compile(r"(?is)^(?!.*\|\| *success\(|.*success\(\) *\|\|).*(?<![!\w])(failure|cancelled)\(")


def together_with(member: Member, others: Sequence[Member]) -> list[Member]:
    """The member, and as many of the others as can meet it and each other."""
    found = [member]
    for other in others:
        if all(_can_overlap(other.at.jobs, each.at.jobs) for each in found):
            found.append(other)
    return found


def may_run(member: Member) -> bool:
    """Where lint saw no `if` hold, only one that waits for another job's word, as after a look at what has changed."""
    reads = {name for job in member.at.jobs for each in (job, *job.ancestors) for name in each.condition_reads}
    reads.discard("github.event_name")
    return member.at.certain or (bool(reads) and all(name.startswith("needs.") for name in reads))


def _can_overlap(ours: Sequence[Job], theirs: Sequence[Job]) -> bool:
    """Each is the way to a member, from a job of the run through those that it calls."""
    fork = next((depth for depth, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] is not pair[1]), None)
    if fork is None or ours[fork] in theirs[fork].ancestors or theirs[fork] in ours[fork].ancestors:
        return False
    our_jobs, their_jobs = ({*way[fork].ancestors, way[fork]} for way in (ours, theirs))
    return not _may_exclude(our_jobs - their_jobs, their_jobs - our_jobs)


def _may_exclude(ours: set[Job], theirs: set[Job]) -> bool:
    """Whether their conditions may be two sides of a choice that lint cannot evaluate."""
    same = {job.condition for job in ours} & {job.condition for job in theirs}
    ours, theirs = ({job for job in jobs if job.condition not in same} for jobs in (ours, theirs))
    our_reads, their_reads = ({name for job in jobs for name in job.condition_reads} for jobs in (ours, theirs))
    return any(_ONLY_AFTER_A_MISHAP.search(job.condition) for job in ours | theirs) or any(
        name.startswith(("needs.", "vars.", "github.event.", "github.actor")) for name in our_reads & their_reads
    )
