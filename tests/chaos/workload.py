"""The runs, ordinary Jobs and locks that chaos is done to."""

import json
import time
from dataclasses import replace

from hack.harness.journal import noted_work
from hack.harness.ordinary_jobs import create_job
from tests.chaos.verdict import Work

# The policy that strips a pod's gate also sets this to "ungated", so that the pod's steps can note it.
BORN_ANNOTATION = "chaos.onelane.test/born"
KINDS = ("lock", "run", "job", "run", "run")
_SETTINGS = [{"queue": "max"}] * 5 + [{}, {}, {"cancelInProgress": True}, {"cancelInProgress": True}, {"queue": "none"}]
_LENGTHS = [1, 1, 1, 2, 2, 3]
_WEIGHTS = [{}] * 7 + [{"weight": weight} for weight in (2, 2, 3, "all")]
_PRIORITIES = [{}] * 7 + [{"priority": priority} for priority in (-5, 1, 10)]
# The first pod to start fails, and notes itself as step 0.
_FIRST_FAILS = "if mkdir /journal/failed-{name} 2>/dev/null; then step=0 code=1; fi"
# Two in five jobs of runs have none. For the others: the block, what the first attempts do, and how many do that.
_RETRIES = [
    *[None] * 4,
    ({"limit": 2}, None, 0),
    ({"limit": 1, "reasons": ["PodLost", "StepFailed"]}, None, 0),
    ({"limit": 3, "reasons": ["PodLost", "StepFailed"]}, "fail", 1),
    ({"limit": 2, "reasons": ["PodLost", "StepFailed"]}, "fail", 2),
    ({"limit": 2, "reasons": ["PodLost", "JobTimeout"]}, "hang", 1),
    # It must not be retried for what it does itself.
    ({"limit": 2}, "fail", 1),
]
_TIMEOUT = "6s"


class Workload:
    def __init__(self, namespaces, locks, dice, journal):
        self.work = []
        self._namespaces = namespaces
        self._locks = locks
        self._dice = dice
        self._journal = journal

    def add(self, number):
        """Half of the members are in the first namespace, which alone has groups that are not shared."""
        kind, home = KINDS[number % len(KINDS)], self._dice.choice([0, 0, 1, 2])
        groups = [group for group in self._namespaces.groups if group.is_shared or group.home == home]
        barred = [group for group in self._namespaces.groups if group not in groups]
        is_stranger = bool(barred) and self._dice.random() < 0.06
        # The first is always taken.
        offered = ([self._dice.choice(barred)] if is_stranger else []) + self._dice.sample(groups, len(groups))
        basics = {"run": f"{kind}-{number}", "kind": kind, "is_stranger": is_stranger, "submitted_at": time.monotonic()}
        add = {"run": self._add_run, "job": self._add_job, "lock": self._add_lock}[kind]
        self.work += add(self._namespaces.spaces[home], offered, basics)

    def _add_run(self, space, groups, basics):
        name, dice, one = basics["run"], self._dice, self._blocks(space, groups)
        other = self._blocks(space, groups[len(one) :])
        of_run, of_job = dice.choice([(one, {}), (one, {}), ({}, one), ({}, one), (one, other)])

        def concurrency(blocks):
            return {"concurrency": _written(blocks)} if blocks else {}

        def add_job(job, own, fails):
            members = dict.fromkeys(of_run, name) | dict.fromkeys(own, f"{name}.{job}")
            steps = dice.choice([1, 1, 2, 3])
            plain = Work(job=job, members=members, fails=fails, steps=steps, **_claims(of_run | own), **basics)
            each, jobs[job] = self._perhaps_retried(plain)
            jobs[job] |= concurrency(own)
            work.append(each)

        work, jobs = [], {}
        add_job("ship", of_job, self._fails())
        if not basics["is_stranger"] and dice.random() < 0.15:
            add_job("test", {}, fails=False)
            jobs["ship"]["needs"] = "test"
        space.create(name, jobs=jobs, **concurrency(of_run))
        return work

    def _add_job(self, space, groups, basics):
        parallelism, completions = self._dice.choice([(1, 1), (1, 1), (1, 2), (2, 2), (2, 3)])
        blocks = self._blocks(space, groups)
        work = self._sole_work(blocks, basics, completions=completions)
        # Kubernetes waits 10 seconds before a retry, so few have one by design. Faults cause the others.
        retries = _FIRST_FAILS.format(name=work.run) if self._dice.random() < 0.25 else ""
        script = f'step=1 code={int(work.fails)}\n{retries}\nWHO="{work.who} $step $(hostname) gated"'
        create_job(
            space,
            work.run,
            groups[0].name,
            self._journal.script(script + noted_work(exit_code="$code", **self._timing(completions))),
            block=json.dumps(_written(blocks)),
            pod={"restartPolicy": self._dice.choice(["Never", "Never", "OnFailure"])},
            parallelism=parallelism,
            completions=completions,
            backoffLimit=0 if work.fails else 2,
        )
        return [work]

    def _add_lock(self, space, groups, basics):
        """Its flags hold for all its groups, so those live in one namespace."""
        blocks = self._blocks(space, [group for group in groups if group.home == groups[0].home])
        settings, *_ = blocks.values()
        work = self._sole_work(dict.fromkeys(blocks, settings), basics)
        self._locks.start(space, work, [block["group"] for block in blocks.values()], settings, **self._timing())
        return [work]

    def _sole_work(self, blocks, basics, **more):
        members = dict.fromkeys(blocks, basics["run"])
        return Work(job="main", members=members, fails=self._fails(), **_claims(blocks), **basics, **more)

    def _blocks(self, space, groups):
        """By the group's key, blocks for the first few of these groups, in any order."""
        taken = groups[: self._dice.choice(_LENGTHS)]
        self._dice.shuffle(taken)
        return {self._namespaces.key(group): self._block(space, group) for group in taken}

    def _block(self, space, group):
        home = self._namespaces.spaces[group.home]
        block = {"group": group.name} | ({} if home is space else {"namespace": home.namespace})
        return block | self._dice.choice(_SETTINGS) | self._dice.choice(_WEIGHTS) | self._dice.choice(_PRIORITIES)

    def _fails(self):
        return self._dice.random() < 0.05

    def _timing(self, parts=1):
        return {"seconds": self._dice.choice([0.2, 1, 3]) / parts, "cleanup": self._dice.choice([0, 1])}

    def _perhaps_retried(self, work):
        """Returns the work as the verdict must know it, and the job that does it."""
        if not (chosen := self._dice.choice(_RETRIES)):
            return work, self._steps(work)
        retry, doom, doomed_attempts = chosen
        reasons = tuple(retry.get("reasons", ["PodLost"]))
        work = replace(work, retries=retry["limit"], retry_reasons=reasons, doomed_attempts=doomed_attempts)
        # A long delay leaves a waiter the time to slip in, and a long clean-up the next attempt the time to overlap.
        delay, cleanup = self._dice.choice([("0s", 4), ("1s", 1), ("3s", 0)])
        job = self._steps(work, doom, cleanup=cleanup) | {"retry": retry | {"delay": delay}}
        return work, job | ({"timeout": _TIMEOUT} if doom == "hang" else {})

    def _steps(self, work, doom=None, **fixed_timing):
        doomed_step = self._dice.randint(1, work.steps)

        def step(number):
            timing = self._timing(work.steps) | fixed_timing
            script = noted_work(exit_code=int(work.fails and number == work.steps), **timing)
            if doom and number == doomed_step:
                doomed = noted_work(hold=doom == "hang", exit_code=1, **timing)
                script = f'\nif [ "$ONELANE_ATTEMPT" -le {work.doomed_attempts} ]; then {doomed}else {script}fi\n'
            return {"run": f'WHO="{work.who} {number} $(hostname) ${{BORN:-gated}} ${{ONELANE_ATTEMPT:-1}}"{script}'}

        job = self._journal.script("", steps=[step(number + 1) for number in range(work.steps)])
        born = {"fieldRef": {"fieldPath": f"metadata.annotations['{BORN_ANNOTATION}']"}}
        job["stepTemplate"]["env"] = [{"name": "BORN", "valueFrom": born}]
        return job


def _written(blocks):
    first, *others = blocks.values()
    return [first, *others] if others else first


def _claims(blocks):
    """What the verdict must know of them."""
    weights = {key: block["weight"] for key, block in blocks.items() if "weight" in block}
    return {"weights": weights, "has_priority": any("priority" in block for block in blocks.values())}
