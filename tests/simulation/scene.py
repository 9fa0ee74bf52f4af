"""Who held and who waited at one moment, with the limits, weights and pauses that people had really written."""

import collections
import itertools

from onelane.api.ledger import State
from onelane.api.objects import Key
from tests.simulation.history import places_of


class Scene:
    def __init__(self, after, time):
        self._after, self.time = after, time
        # By group, its members in the order of the ledger, and by member, its groups.
        self.holders, self.waiters = collections.defaultdict(list), collections.defaultdict(list)
        self.held, self.lacking = collections.defaultdict(list), collections.defaultdict(list)
        for versions in after.writes.leases.values():
            lease = _as_of(versions, time)
            for entry in lease.entries if lease and lease.finalizers else ():
                group = Key(lease.namespace, lease.ledger.group)
                if entry.occupies:
                    self.holders[group].append(entry.member)
                    self.held[entry.member].append(group)
                elif entry.state is State.WAITING:
                    self.waiters[group].append(entry.member)
                    self.lacking[entry.member].append(group)

    def name(self, member):
        return "/".join(filter(None, [self._after.writes.runs[member[0]][1].name, member[1]]))

    def limit(self, group):
        return self._after.history.policies_between(group, self.time, self.time)[0].limit

    def is_paused(self, member):
        history, groups = self._after.history, self._after.asks_of(member)
        return any(history.is_paused_for(group, member[0], self.time, self.time) for group in groups)

    def has_joined(self, member):
        return {*self.held[member], *self.lacking.get(member, ())} == self._after.asks_of(member).keys()

    def fits(self, member, group, holders):
        limit = self.limit(group)
        blocks = (self._after.asks_of(each).get(group, {}) for each in (member, *holders))
        return sum(places_of(block, limit) for block in blocks) <= limit

    def ahead_of(self, member, group):
        return list(itertools.takewhile(lambda each: each != member, self.waiters[group]))

    def must_stand_aside(self, member, group):
        """While it waits for a group with a limit of 1, it has no claim on a larger one. In a pause it has none."""
        lacks_a_mutex = any(self.limit(each) == 1 for each in self.lacking[member])
        return self.is_paused(member) or (lacks_a_mutex and self.limit(group) > 1)

    def held_up_by_a_pause(self):
        """The waiters that only a resume can let in."""
        found = {member for member in self.lacking if self.is_paused(member)}
        while True:
            stuck = found | {(uid, None) for uid, _ in found if self._only_waits(uid, found)}
            behind = {
                member
                for group, waiters in self.waiters.items()
                for member in waiters
                if not self.fits(member, group, [each for each in self.holders[group] if each in stuck])
            }
            if behind <= found:
                return found
            found |= behind

    def _only_waits(self, uid, waiters):
        jobs = _as_of(self._after.statuses[uid], self.time).jobs
        return all((uid, key) in waiters for key, job in jobs.items() if job.queued_at and not job.final)

    def awaited_by(self, member):
        """All that it may be waiting for, directly or not. A run that holds a group waits for its jobs."""
        found, frontier = set(), [member]
        while frontier:
            one = frontier.pop()
            direct = {each for each in self.lacking if one == (each[0], None) != each}
            for group in self.lacking.get(one, ()):
                direct.update(self.holders[group], self.ahead_of(one, group))
            frontier += direct - found
            found |= direct
        return found


def _as_of(versions, time):
    return next((value for since, value in reversed(versions) if since <= time), None)
