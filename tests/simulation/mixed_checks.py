"""The checks that only ordinary Jobs, locks and guests call for. Each yields what it finds wrong."""

import itertools

from onelane.api.ledger import State
from onelane.api.objects import Key
from onelane.api.status import Phase, Reason
from tests.simulation.aftermath import FOREVER

DISPLACED = (Reason.SUPERSEDED, Reason.CANCELED_IN_PROGRESS)


def _changes(after):
    """Each entry that a write added or changed, with its Lease, its run, and the times between which it was decided."""
    for versions in after.writes.leases.values():
        for (since, old), (time, lease) in itertools.pairwise([(0.0, None), *versions]):
            for entry in lease.entries:
                if old is None or old.ledger.by_member.get(entry.member) != entry:
                    created, run = after.writes.runs[entry.uid]
                    yield lease, entry, run, max(since, created), time


def green_stand_in(after):
    for uid, (_, run) in after.writes.runs.items():
        if "jobs" in run.spec or after.last_status(uid).phase is not Phase.SUCCEEDED:
            continue
        work = after.history.behind(run)
        # The time of a lock by hand runs out whether or not anyone has used it.
        if not (work and (work.has_done_its_work or "holdFor" in run.spec.get("lock", ()))):
            yield f"{run.name} reads as a success, but what it stands for did not do its work"


def green_job(after):
    """Helm and Argo CD go by the Job's own conditions."""
    for job in after.history.jobs.values():
        if job.complete and not job.has_done_its_work:
            yield f"the Job {job.name} is Complete by a pod that Onelane cut short"


def job_left_waiting(after):
    """Nothing leads to a Job that has lost its label, unless a run had recorded it and is still there."""
    for job in after.api.objects["batch_jobs"].values():
        record = after.history.jobs[job.uid]
        is_known = job.label is not None or (record.recorded and not record.run_taken)
        if is_known and not job.finished:
            yield f"the Job {job.name} has neither finished nor been failed"


def trespass(after):
    for job in after.history.jobs.values():
        is_turned_away = job.run_taken or any(
            status.stop or status.final for uid in after.stand_ins(job) for _, status in after.statuses[uid]
        )
        is_failed = job.uid in after.api.doomed
        lost_a_pod = any(node.record is job and uid in after.api.withdrawn for uid, node in after.nodes.items())
        if not job.labelled and (is_failed or lost_a_pod):
            yield f"an operator wrote to the Job {job.name} ({job.uid}) or its pod, though it has no label"
        elif is_failed and not is_turned_away:
            yield f"the Job {job.name} ({job.uid}) was failed, though nothing had turned it away"


def work_without_a_place(after):
    """An overlap also needs someone else to start, and this finds the cause without that luck."""
    held = {}
    for versions in after.writes.leases.values():
        for (start, lease), (end, _) in itertools.pairwise([*versions, (FOREVER, None)]):
            for entry in lease.ledger.holders if start < end < FOREVER or not lease.deleting else ():
                place = Key(lease.namespace, lease.ledger.group), entry.uid
                held[place] = held.get(place, (start,))[0], end
    for work in (each for each in after.history.outsiders if each.labelled):
        for group, spell in itertools.product(work.groups or [None], work.lasting_spells):
            options = itertools.product((group, work.other_group), after.stand_ins(work))
            places = [held[place] for place in options if place in held]
            if not any(start <= spell.start and (spell.end or FOREVER) <= end for start, end in places):
                yield f"{work.name} executed from {spell.start:.3f} without a place in its group"


def early_ending(after):
    for work in (each for each in after.history.outsiders if len(after.stand_ins(each)) == 1):
        [uid] = after.stand_ins(work)
        ended = next((time for time, status in after.statuses[uid] if status.final), FOREVER)
        if work.labelled and any((spell.end or FOREVER) > ended for spell in work.lasting_spells):
            yield f"{work.name} executed after its run had ended"


def unprotected_stand_in(after):
    for work in after.history.outsiders:
        for group in after.groups_of(work) if any(spell.canceled for spell in work.spells) else ():
            if not work.disturbed and all(policy.protected for policy in after.history.policies_between(group)):
                yield f"{work.name} was stopped in the protected group {group}"


def impostor_joins(after):
    for uid, (_, run) in after.writes.runs.items():
        work = after.history.behind(run)
        if uid in after.members and not (work and work.labelled):
            yield f"{run.name} joined a group, though it stands for no labelled Job"


def stranger_joins(after):
    """A holder finishes, and a waiter that is taken off the list stays only to hear of that."""
    for lease, entry, run, since, time in _changes(after):
        is_news = entry.state in (State.WAITING, State.HOLDING)
        policies = after.history.policies_between(Key(lease.namespace, lease.ledger.group), since, time)
        ever = after.history.policies_between(Key(lease.namespace, lease.ledger.group), 0.0, time)
        if run.namespace != lease.namespace and not any(
            run.namespace in policy.allowed_namespaces for policy in (policies if is_news else ever)
        ):
            yield f"{run.name} of {run.namespace} is {entry.state} in {lease.ledger.group}, which does not list it"


def wrongly_displaced(after):
    for lease, entry, run, _, _ in _changes(after):
        if entry.reason not in DISPLACED:
            continue
        homes = {after.writes.runs[each.uid][1].namespace for each in lease.entries if each.run == entry.by}
        if run.namespace not in (homes or {lease.namespace}):
            yield f"{run.name} of {run.namespace} was displaced by {entry.by}, of another namespace"
        if entry.state is State.STOPPING and run.spec.get("lock", {}).get("byHand"):
            yield f"{run.name}, a lock by hand, was canceled by {entry.by}"


def wrong_format(after):
    """The first release must go on reading what it can, and leave alone what it would misjudge."""
    for _, lease in itertools.chain(*after.writes.leases.values()):
        runs = [after.writes.runs[entry.uid][1] for entry in lease.entries]
        is_new = any(run.namespace != lease.namespace or "jobs" not in run.spec for run in runs)
        for asks in (after.asks_of(entry.member) for entry in lease.entries if after.faults.lists):
            is_new |= len(asks) > 1 or any(block.get("weight", 1) != 1 for block in asks.values())
        # A member that leaves because its status was forged asks for as little as it can.
        is_forged = after.faults.lists and any(run.uid in after.history.overwritten for run in runs)
        if lease.ledger.format != 1 + is_new and not is_forged:
            yield f"the ledger of {[entry.title for entry in lease.entries]} has format {lease.ledger.format}"


def stalled(after):
    yield from after.history.stalls


CHECKS = (
    green_stand_in,
    green_job,
    job_left_waiting,
    trespass,
    work_without_a_place,
    early_ending,
    unprotected_stand_in,
    impostor_joins,
    stranger_joins,
    wrongly_displaced,
    wrong_format,
    stalled,
)
