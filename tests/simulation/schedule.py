"""Plays one schedule."""

import collections
import functools
import traceback

from tests.simulation import checks, list_checks, long_checks, mixed_checks
from tests.simulation.aftermath import Aftermath, Writes
from tests.simulation.ambushes import Ambushes
from tests.simulation.api_model import ApiModel
from tests.simulation.fault_profile import dice_for, fault_profile_for
from tests.simulation.job_controller import JobController
from tests.simulation.job_owners import JobOwners
from tests.simulation.list_users import ListUsers
from tests.simulation.lock_client import LockClient
from tests.simulation.mishaps import Mishaps
from tests.simulation.on_call import OnCall
from tests.simulation.platform import Platform
from tests.simulation.replica import Replica
from tests.simulation.setbacks import Setbacks
from tests.simulation.timeline import Timeline
from tests.simulation.troubles import Troubles
from tests.simulation.users import Users

RETRIED = "retried"
_STORM_SECONDS = 12
_MOST_ACTIONS = 50_000
_CHECKS = (*checks.CHECKS, *mixed_checks.CHECKS, *long_checks.CHECKS)


def play(seed, narrate=None):
    """`narrate` hears of every write."""
    dice = dice_for(seed)
    faults = fault_profile_for(seed, dice)
    timeline, writes = Timeline(dice, faults.stall), Writes()

    def trace(kind, item, gone):
        writes.note(timeline.seconds, kind, item, users.history.overwritten)
        if narrate:
            narrate(timeline.seconds, kind, item, gone)

    api = ApiModel(timeline, trace)
    platform = Platform(timeline, api, faults)
    users = (ListUsers if faults.lists else Users)(timeline, api, platform, faults)
    controller = JobController(timeline, api, faults, users.history)
    owners = JobOwners(timeline, api, controller, faults, users)
    users.plan(_STORM_SECONDS, owners.create, functools.partial(LockClient, timeline, api, faults, users))
    Troubles(timeline, api, platform, faults, users.history).plan()
    Setbacks(timeline, api, platform, faults, users).plan()
    replicas = [Replica(timeline, api, faults) for _ in range(faults.operators)]
    if faults.mixed:
        Mishaps(timeline, api, faults, users).plan()
        Ambushes(timeline, api, faults, users, owners, replicas)
        OnCall(timeline, api, platform, controller, users).plan(_STORM_SECONDS)
    timeline.at(_STORM_SECONDS, setattr, timeline, "stormy", False)
    came_to_rest = timeline.run(_MOST_ACTIONS)
    return Aftermath(faults, users.history, writes, api, platform.kubelets, controller.nodes, came_to_rest)


def violations(after):
    chosen = _CHECKS + list_checks.CHECKS if after.faults.lists else _CHECKS
    return [(check.__name__, finding) for check in chosen for finding in check(after)]


def judge(seed):
    try:
        after = play(seed)
    except Exception:
        return seed, [("exception", traceback.format_exc())], collections.Counter()
    endings = ((run.kind, after.last_status(uid)) for uid, (_, run) in after.writes.runs.items())
    tally = collections.Counter((str(kind), str(s.reason or s.phase) if s.final else "deleted") for kind, s in endings)
    jobs = (job for uid in after.history.submissions for job in after.last_status(uid).jobs.values())
    tally.update((RETRIED, str(ended.reason)) for job in jobs for ended in job.earlier_attempts)
    return seed, violations(after), tally
