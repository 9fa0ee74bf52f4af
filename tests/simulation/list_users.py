"""People who list several groups, give weights and priorities, and who edit limits, pause and promote."""

import fnmatch
import itertools

from onelane.api.group import Policy
from onelane.api.objects import Key
from onelane.api.on_call import Promotion
from onelane.api.status import Phase
from tests.simulation.api_model import HOME
from tests.simulation.fault_profile import Trouble
from tests.simulation.users import UNSERVED, Users, block_for

# The first matches every group.
_PATTERNS = ("*e*", "gre*")


class ListUsers(Users):
    def __init__(self, timeline, api, platform, faults):
        super().__init__(timeline, api, platform, faults)
        self._groups = (*self._groups, Key(HOME, "green"), Key(HOME, "grey"))[: faults.group_count]
        self._orders = itertools.count(1)
        self._seen = set()

    def plan(self, duration, create_job, create_lock):
        dice, faults = self._dice, self._faults
        super().plan(duration, create_job, create_lock)
        for pattern in (each for each in _PATTERNS if dice.random() < 0.3):
            self._set_pattern(pattern)
        deeds = [self._edit_limit] * faults.limit_edits + [self._pause] * faults.pauses
        for deed in deeds + [self._promote] * faults.promotions:
            latest = 0.5 if faults.hunt == "pause chains" else faults.spread + dice.choice([0.2, 1, 3])
            self._timeline.at(dice.uniform(0, latest), deed, dice.choice(self._groups))
        self._api.listeners.append(self._pounce_on_grant)
        if faults.hunt == "tickets":
            self._api.listeners.append(self._pounce_on_ticket)

    # Members

    def _some_of(self, groups):
        is_list = len(groups) > 1 and self._dice.random() < self._faults.lists
        return self._dice.sample(groups, self._dice.randint(2, len(groups)) if is_list else 1)

    def some_groups(self):
        return self._some_of(self._groups) + [UNSERVED] * (self._dice.random() < self._faults.guests / 10)

    def _some_levels(self):
        level = self._dice.choices(["run", "job", "both", "both"], self._faults.levels)[0]
        if level != "both":
            return (self._some_of(self._groups), []) if level == "run" else ([], self._some_of(self._groups))
        shuffled, cut = self._dice.sample(self._groups, len(self._groups)), self._dice.randrange(1, len(self._groups))
        return self._some_of(shuffled[:cut]), self._some_of(shuffled[cut:])

    def concurrency(self, groups, namespace):
        blocks = [block_for(group, namespace) | self._some_claim() for group in groups]
        if len(blocks) == 1 and self._dice.random() < 0.9:
            return {"concurrency": blocks[0]}
        return {"concurrency": blocks} if blocks else {}

    def _some_claim(self):
        dice, faults = self._dice, self._faults
        weight = {"weight": dice.choice([1, 2, 2, 3, 9, "all", "all"])} if dice.random() < faults.weights else {}
        priority = {"priority": dice.choice([-1, 1, 1, 5])} if dice.random() < faults.priorities else {}
        return super()._some_claim() | weight | priority

    # Policies

    def _some_policy(self):
        return super()._some_policy().model_copy(update={"limit": self._dice.choice(self._faults.limits)})

    def set_policy(self, group, policy):
        if group.namespace not in self._api.terminating:
            self._store(group, policy and policy.model_copy(update={"pattern": None}))
            self._note_policies()

    def _set_pattern(self, pattern):
        policy = self._some_policy().model_copy(update={"pattern": pattern, "allowed_namespaces": []})
        self._store(Key(HOME, f"pattern{_PATTERNS.index(pattern)}"), policy, title=pattern)
        self._note_policies()

    def _edit(self):
        if self._dice.random() < 0.7:
            super()._edit()
        elif self._timeline.stormy:
            self._set_pattern(self._dice.choice(_PATTERNS))

    def _ruling_object(self, group):
        """A declaration by name wins over a pattern, and a longer pattern over a shorter."""
        patterns = (each for each in self._api.within("groups", group.namespace) if each.policy.pattern)
        matching = (each for each in patterns if fnmatch.fnmatchcase(group.name, each.title))
        return self._api.find("groups", group) or max(matching, key=lambda each: len(each.title), default=None)

    def _note_policies(self):
        for group in self._groups:
            ruling, automatic = self._ruling_object(group), self._api.find("groups", _automatic(group))
            policy = ruling.policy if ruling else Policy()
            if automatic and automatic.policy.paused:
                policy = policy.model_copy(update={"paused": True})
            changes = self.history.policies.setdefault(group, [])
            if not changes or changes[-1][1] != policy:
                changes.append((self._timeline.seconds, policy))

    def _change(self, stored, **fields):
        self._api.put("groups", stored, policy=stored.policy.model_copy(update=fields))
        self._note_policies()

    def _edit_limit(self, group):
        """Mostly across 1, which changes the order in which groups are taken."""
        if (ruling := self._ruling_object(group)) is None:
            self.set_policy(group, Policy(limit=2))
        else:
            limits = [each for each in self._faults.limits if each != ruling.policy.limit]
            self._change(ruling, limit=self._dice.choice(limits))

    # On call

    def _object_to_annotate(self, group):
        """It outlasts any declaration here, so that a promotion is never taken back."""
        key = _automatic(group)
        return self._api.find("groups", key) or self._declare(key, Policy(), title=group.name, automatic=True)

    def _pause(self, group, seconds=None):
        if self._timeline.stormy and group.namespace not in self._api.terminating:
            stored = self._api.find("groups", group) or self._object_to_annotate(group)
            self._change(stored, paused=True)
            lengths = [4, 8] if self._faults.hunt == "pause chains" else [0.05, 1, 4]
            self._timeline.after(seconds or self._dice.choice(lengths), self._resume, stored)

    def _resume(self, known):
        if (stored := self._api.current("groups", known)) and stored.policy.paused:
            self._change(stored, paused=False)

    def _unpause(self):
        for stored in list(self._api.objects["groups"].values()):
            self._resume(stored)

    def _promote(self, group):
        leases = (each for each in self._api.within("leases", group.namespace) if each.ledger.group == group.name)
        waiters = [entry for lease in leases for entry in lease.ledger.waiters]
        if not waiters or group.namespace in self._api.terminating:
            return
        waiter, stored, through = self._dice.choice(waiters), self._object_to_annotate(group), self._dice.random() < 0.5
        promotion = Promotion(run=waiter.run, order=next(self._orders), time=self._timeline.now(), throughPause=through)
        self.history.promotions.setdefault((group, waiter.uid), []).append((self._timeline.seconds, promotion))
        self._api.put("groups", stored, promotions={**stored.promotions, waiter.uid: promotion})

    # The worst moments

    def _pounce_on_grant(self, kind, lease, gone):
        dice, timeline = self._dice, self._timeline
        for entry in lease.ledger.holders if kind == "leases" else ():
            if not entry.several or (lease.uid, entry.member) in self._seen:
                continue
            self._seen.add((lease.uid, entry.member))
            if timeline.chance(self._faults.upsets):
                if not self._faults.is_calm:
                    timeline.hiccup()
                short_pause = (self._pause, dice.choice(self._groups), dice.uniform(0.01, 0.1))
                deed = dice.choice([short_pause, short_pause, (self._edit_limit, dice.choice(self._groups))])
                timeline.after(dice.uniform(0, 0.01), *deed)
            # Nothing could find a pod that has lost both its record and its labels.
            if timeline.chance(self._faults.forgeries) and Trouble.LABELS not in self._faults.troubles:
                run = Key(entry.namespace or lease.namespace, entry.run)
                timeline.after(dice.uniform(0, dice.choice([0.03, 0.5, 1])), self._forge_ticket, run, entry.job)

    def _pounce_on_ticket(self, kind, run, gone):
        """The pause ends while the places are on their way back."""
        tickets = sum(each.ticket for each in run.status.members.values()) if kind == "runs" else 0
        if tickets and (run.uid, tickets) not in self._seen:
            self._seen.add((run.uid, tickets))
            self._timeline.after(self._dice.uniform(0.005, 0.03), self._unpause)

    def _forge_ticket(self, key, job):
        run = self._api.get_run(key)
        if run is None or run.status.final or job not in run.status.members or not self.may_overwrite(run):
            return
        status = run.status.model_copy(deep=True)
        member = status.members[job]
        raised = {"ticket": member.ticket + 1}
        unstarted = raised | {"granted_at": None}
        # The CRD of an earlier release prunes all three.
        pruned = {"ticket": 0, "groups": [], "claims": []}
        edits = [
            raised,
            raised,
            unstarted,
            unstarted | {"started_at": None, "phase": Phase.QUEUED},
            {"ticket": 0},
            pruned,
        ]
        edit = self._dice.choice(edits)
        # The promise ends where a Job's grant is taken away while a request to open its gate may be under way.
        if "granted_at" in edit and member.granted_at and self._has_a_gated_pod(run):
            return
        for field, value in edit.items():
            setattr(member, field, value)
        self.history.behind(run).disturbed = True
        self.forge(run, status)

    def _has_a_gated_pod(self, run):
        job = run.spec.get("forJob", {}).get("uid")
        return any(pod.owner_uid == job and pod.awaits_turn for pod in self._api.objects["job_pods"].values())


def _automatic(group):
    return Key(group.namespace, f"{group.name}-automatic")
