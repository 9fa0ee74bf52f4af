"""Plays one schedule."""

import collections
import random
import traceback

from tests.simulation.api_model import ApiModel
from tests.simulation.checks import CHECKS, Aftermath
from tests.simulation.fault_profile import fault_profile_for
from tests.simulation.platform import Platform
from tests.simulation.replica import Replica
from tests.simulation.timeline import Timeline
from tests.simulation.troubles import Troubles
from tests.simulation.users import Users

_STORM_SECONDS = 12
_MOST_ACTIONS = 50_000


def play(seed, narrate=None):
    """`narrate` hears of every write."""
    dice = random.Random(seed)
    faults = fault_profile_for(seed, dice)
    timeline = Timeline(dice, faults.stall)
    statuses, members = collections.defaultdict(list), set()

    def trace(kind, item, gone):
        # The operator answers only for the statuses that it wrote.
        if kind == "runs" and item.status is not users.history.overwritten.get(item.uid):
            statuses[item.uid].append((timeline.seconds, item.status))
        if kind == "leases":
            members.update(entry.uid for entry in item.entries)
        if narrate:
            narrate(timeline.seconds, kind, item, gone)

    api = ApiModel(timeline, trace)
    platform = Platform(timeline, api, faults)
    users = Users(timeline, api, platform, faults)
    users.plan(_STORM_SECONDS)
    Troubles(timeline, api, platform, faults, users.history).plan()
    for _ in range(faults.operators):
        Replica(timeline, api, faults)
    timeline.at(_STORM_SECONDS, setattr, timeline, "stormy", False)
    came_to_rest = timeline.run(_MOST_ACTIONS)
    return Aftermath(users.history, platform.kubelets, statuses, members, api.first_listed, api.objects, came_to_rest)


def violations(after):
    return [(check.__name__, finding) for check in CHECKS for finding in check(after)]


def judge(seed):
    try:
        after = play(seed)
    except Exception:
        return seed, [("exception", traceback.format_exc())], collections.Counter()
    endings = (after.last_status(uid) for uid in after.history.submissions)
    tally = collections.Counter(str(status.reason or status.phase) if status.final else "deleted" for status in endings)
    return seed, violations(after), tally
