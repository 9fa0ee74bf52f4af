"""The checks that only lists, weights, priorities, promotions and pauses call for. Each yields what it finds wrong."""

import itertools

from onelane.api.ledger import State
from onelane.api.status import Reason
from tests.simulation.checks import is_older, keeps_its_turn
from tests.simulation.long_checks import REACTION, shortest_queue_limit
from tests.simulation.mixed_checks import DISPLACED
from tests.simulation.scene import Scene
from tests.simulation.timeline import EPOCH


def _changes(after):
    """The times at which a ledger, a policy or a promotion changed."""
    logs = (after.writes.leases, after.history.policies, after.history.promotions)
    return sorted({time for log in logs for versions in log.values() for time, _ in versions})


def _can_be_timed(after):
    faults = after.faults
    return faults.is_calm and not (faults.troubles or faults.mishaps or after.history.overwritten)


def _scenes_at_rest(after):
    spans = itertools.pairwise(_changes(after)) if _can_be_timed(after) else ()
    return (Scene(after, start) for start, end in spans if end - start > REACTION)


def _first_writes(after, has_happened):
    """For each member, the first status of which this is true, with its time. Forged runs are left out."""
    found = {}
    for uid, statuses in after.statuses.items():
        for time, status in statuses if uid not in after.history.overwritten else ():
            for key, progress in status.members.items():
                if has_happened(progress):
                    found.setdefault((uid, key), (time, progress))
    return found


def _endings(after, reason):
    """Without the jobs that end because their run does."""
    ended = _first_writes(after, lambda each: reason in (each.reason, each.stop and each.stop.reason))
    first = {uid: min(time for (other, _), (time, _) in ended.items() if other == uid) for uid, _ in ended}
    stopped = {uid for (uid, key), (time, progress) in ended.items() if key is None and progress.stop}
    return {
        (uid, key): found
        for (uid, key), found in ended.items()
        if (key is None and found[0] == first[uid] and uid in stopped) or (key and uid not in stopped)
    }


# Places


def start_without_all_groups(after):
    for group, tenures in after.tenures.items():
        for tenure in (each for each in tenures if each.run.uid in after.history.submissions):
            member = tenure.run.uid, tenure.run.job_keys.get(tenure.job)
            if member not in Scene(after, tenure.start).holders[group]:
                yield f"{tenure.job or tenure.run.name} started at {tenure.start:.3f} without a place in {group}"


def hoarding(after):
    for scene in _scenes_at_rest(after):
        for member in list(scene.lacking):
            for group in (each for each in scene.held[member] if scene.must_stand_aside(member, each)):
                yield f"{scene.name(member)} keeps a place in {group} at {scene.time:.3f}, while it waits elsewhere"


def idle_places(after):
    """Only a waiter ahead that does not fit, and has a claim on the group, is a reason to leave a place free."""

    def has_its_turn(scene, member, group):
        rivals = (each for each in scene.ahead_of(member, group) if not scene.must_stand_aside(each, group))
        return all(scene.fits(each, group, scene.holders[group]) for each in (member, *rivals))

    for scene in _scenes_at_rest(after):
        for member, groups in list(scene.lacking.items()):
            is_free = scene.has_joined(member) and not scene.is_paused(member)
            if is_free and all(has_its_turn(scene, member, group) for group in groups):
                yield f"{scene.name(member)} waits at {scene.time:.3f}, though all its groups have room for it"


def false_deadlock(after):
    """The operator may have read the ledgers long before its write."""
    for (uid, _), (time, _) in _endings(after, Reason.DEADLOCK).items():
        scenes = (Scene(after, each) for each in reversed(_changes(after)) if after.writes.runs[uid][0] <= each <= time)
        if not any(_is_in_a_cycle_through_a_run(scene, uid) for scene in scenes):
            yield f"{after.work_of(uid).name} ended Deadlock, though in no cycle through a run's group and its job's"


def _is_in_a_cycle_through_a_run(scene, uid):
    for run in {(each, None) for each, key in scene.lacking if key and (each, None) in scene.held}:
        if any(member[0] == uid and run in scene.awaited_by(member) for member in scene.awaited_by(run)):
            return True
    return False


# Order


def _ranks(after, write, member):
    """Each promotion and priority that the decision may have gone by. A priority counts only under queue: max."""
    history, work, block = after.history, after.work_of(member[0]), after.asks_of(member).get(write.group, {})
    own = block.get("queue", "single" if member[0] in history.submissions or "cancelInProgress" in block else "max")
    modes = {
        each.queue or ("max" if each.allowed_namespaces and own == "single" else own)
        for each in history.policies_between(write.group, work.created, write.time)
    }
    promotions = history.promotions_between(write.group, member[0], write.since, write.time)
    priorities = [block.get("priority", 0) if mode == "max" else 0 for mode in modes]
    return set(itertools.product((each.order if each else 0 for each in promotions), priorities))


def _goes_before(after, write, member, other):
    ours, theirs = _ranks(after, write, member), _ranks(after, write, other)
    if min(ours) != max(theirs):
        return min(ours) > max(theirs)
    one, two = after.work_of(member[0]), after.work_of(other[0])
    if member[1] is None and other[1] is None and keeps_its_turn(after, write.group, one, two):
        return is_older(after, one, two)
    # Jobs arrive by the operators' clocks, so among equals the line that the ledger had is all there is to go by.
    line = [entry.member for entry in write.old.waiters]
    are_equals = len(ours | theirs) == 1 and len({(each.promoted, each.priority) for each in write.old.waiters}) == 1
    return are_equals and other in line and line.index(member) < line.index(other)


def _lacks_only_this_group(after, write, member):
    history, groups = after.history, after.asks_of(member)
    since = write.since if len(groups) == 1 else max(write.time - REACTION, 0)
    for group in groups:
        is_let_through = all(
            each and each.through_pause for each in history.promotions_between(group, member[0], since, write.time)
        )
        if not is_let_through and any(each.paused for each in history.policies_between(group, since, write.time)):
            return False
    if len(groups) == 1 or not _can_be_timed(after):
        return len(groups) == 1
    # It takes a moment to hear of the other groups, and an edit of a limit makes it give some of them back.
    is_edited = any(len(history.policies_between(group, max(since - REACTION, 0), write.time)) > 1 for group in groups)
    scenes = (Scene(after, since), Scene(after, write.time))
    return not is_edited and all({*scene.held[member], write.group} == groups.keys() for scene in scenes)


def _overtakings(after):
    for write in after.ledger_writes:
        stayed = {entry.member for entry in write.old.waiters}
        for winner, waiter in itertools.product(write.granted, write.new.waiters):
            is_sound = not {winner.uid, waiter.uid} & after.history.overwritten.keys()
            is_ahead = is_sound and waiter.member in stayed and _goes_before(after, write, waiter.member, winner.member)
            if (
                is_ahead
                and _lacks_only_this_group(after, write, waiter.member)
                and not _is_leaving(after, waiter, write)
            ):
                fits = Scene(after, write.time).fits(waiter.member, write.group, _others(write, winner))
                yield fits, f"{winner.title} overtook {waiter.title} in {write.group} at {write.time:.3f}"


def _others(write, winner):
    return [entry.member for entry in write.new.holders if entry is not winner]


def _is_leaving(after, entry, write):
    """Its ledgers are the last to hear of that."""
    last = after.writes.latest[entry.uid]
    progress = last.status.members.get(entry.job)
    has_ended = progress and progress.finished_at and (progress.finished_at - EPOCH).total_seconds() <= write.time
    return entry.several and (has_ended or last.deleting or last.cancel or last.canceled_jobs)


def out_of_turn(after):
    return (finding for fits, finding in _overtakings(after) if fits)


def heavy_overtaken(after):
    return (finding for fits, finding in _overtakings(after) if not fits)


# Pauses


def grant_in_a_pause(after):
    """A pause of any of its groups counts, from before the member got the last of them."""
    for member, (time, _) in _first_writes(after, lambda each: each.granted_at).items():
        grants = [
            each for each in after.ledger_writes if each.time <= time and member in (e.member for e in each.granted)
        ]
        for group in after.asks_of(member) if grants else ():
            since = max(grants[-1].since, after.writes.runs[member[0]][0])
            if after.history.is_paused_for(group, member[0], since, time):
                yield f"{Scene(after, time).name(member)} was let in at {time:.3f}, while {group} was paused"


def timed_out_by_a_pause(after):
    for member, (time, progress) in _endings(after, Reason.QUEUE_TIMEOUT).items() if _can_be_timed(after) else ():
        if progress.granted_at or not progress.group:
            continue
        start = (progress.queued_at - EPOCH).total_seconds()
        statuses = (each for versions in after.statuses.values() for each, _ in versions)
        moments = sorted({start, time, *(each for each in (*_changes(after), *statuses) if start < each < time)})
        spans = itertools.pairwise(moments)
        counted = sum(end - since for since, end in spans if member not in Scene(after, since).held_up_by_a_pause())
        groups = [*after.asks_of(member), *after.asks_of((member[0], None))]
        if counted < shortest_queue_limit(after, groups) - REACTION:
            yield f"{Scene(after, time).name(member)} ended QueueTimeout, after {counted:.3f} s outside a pause"


# Displacing


def _displacements(after):
    """Each loser, with the members of the winning run that the ledger lists."""
    for write in after.ledger_writes:
        for entry in write.new.entries:
            old = write.old.by_member.get(entry.member)
            if entry.reason in DISPLACED and not (old and old.reason):
                rivals = (each for each in write.new.entries if each.run == entry.by and each is not entry)
                yield entry, [each for each in rivals if each.namespace == entry.namespace]


def _is_refused_on_arrival(after, member):
    for group in after.asks_of(member):
        listings = (each for each in after.ledger_writes if each.group == group and member in each.new.by_member)
        if (first := next(listings, None)) is None:
            return True
        entry = first.new.by_member[member]
        # One write can take a member in, and then a newer one that supersedes it.
        settled = {each.member for each in first.old.entries if not each.joining}
        has_met_a_newcomer = any(each.run == entry.by and each.member not in settled for each in first.new.entries)
        if entry.state is State.REFUSED and not has_met_a_newcomer:
            return True
    return False


def displaced_by_the_refused(after):
    for loser, winners in _displacements(after):
        is_sound = winners and not any(each.uid in after.history.overwritten for each in winners)
        if is_sound and all(_is_refused_on_arrival(after, each.member) for each in winners):
            yield f"{loser.title} was displaced by {loser.by}, which one of its groups did not take in"


def mutual_displacement(after):
    pairs = {(loser.member, winners[0].member): loser for loser, winners in _displacements(after) if len(winners) == 1}
    for (one, other), loser in pairs.items():
        if (other, one) in pairs:
            yield f"{loser.title} and {loser.by} displaced each other"


CHECKS = (
    start_without_all_groups,
    hoarding,
    idle_places,
    false_deadlock,
    out_of_turn,
    heavy_overtaken,
    grant_in_a_pause,
    timed_out_by_a_pause,
    displaced_by_the_refused,
    mutual_displacement,
)
