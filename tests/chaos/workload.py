"""The runs, ordinary Jobs and locks that chaos is done to."""

import json
from dataclasses import replace

from hack.harness.journal import noted_work
from hack.harness.ordinary_jobs import create_job
from tests.chaos.verdict import Work

# The policy that strips a pod's gate also sets this to "ungated", so that the pod's steps can note it.
BORN_ANNOTATION = "chaos.onelane.test/born"
KINDS = ("lock", "run", "job", "run", "run")
_SETTINGS = [{"queue": "max"}] * 5 + [{}, {}, {"cancelInProgress": True}, {"cancelInProgress": True}, {"queue": "none"}]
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
        chosen = [self._dice.choice(barred)] if is_stranger else self._dice.sample(groups, min(2, len(groups)))
        basics = {"run": f"{kind}-{number}", "kind": kind, "is_stranger": is_stranger}
        add = {"run": self._add_run, "job": self._add_job, "lock": self._add_lock}[kind]
        self.work += add(self._namespaces.spaces[home], chosen, basics)

    def _add_run(self, space, groups, basics):
        name, dice, (one, other, *_) = basics["run"], self._dice, [*groups, None]
        run_group, job_group = dice.choice([(one, None), (one, None), (None, one), (None, one), (one, other)])

        def concurrency(group):
            return {"concurrency": self._concurrency(space, group)} if group else {}

        def add_job(job, members, fails):
            plain = Work(job=job, members=members, fails=fails, steps=dice.choice([1, 1, 2, 3]), **basics)
            each, jobs[job] = self._perhaps_retried(plain)
            work.append(each)

        work, jobs, as_run = [], {}, self._member(run_group, name)
        add_job("ship", as_run | self._member(job_group, f"{name}.ship"), self._fails())
        jobs["ship"] |= concurrency(job_group)
        if not basics["is_stranger"] and dice.random() < 0.15:
            add_job("test", as_run, fails=False)
            jobs["ship"]["needs"] = "test"
        space.create(name, jobs=jobs, **concurrency(run_group))
        return work

    def _add_job(self, space, groups, basics):
        parallelism, completions = self._dice.choice([(1, 1), (1, 1), (1, 2), (2, 2), (2, 3)])
        work = self._sole_work(groups[0], basics, completions=completions)
        # Kubernetes waits 10 seconds before a retry, so few have one by design. Faults cause the others.
        retries = _FIRST_FAILS.format(name=work.run) if self._dice.random() < 0.25 else ""
        script = f'step=1 code={int(work.fails)}\n{retries}\nWHO="{work.who} $step $(hostname) gated"'
        create_job(
            space,
            work.run,
            groups[0].name,
            self._journal.script(script + noted_work(exit_code="$code", **self._timing(completions))),
            block=json.dumps(self._concurrency(space, groups[0])),
            pod={"restartPolicy": self._dice.choice(["Never", "Never", "OnFailure"])},
            parallelism=parallelism,
            completions=completions,
            backoffLimit=0 if work.fails else 2,
        )
        return [work]

    def _add_lock(self, space, groups, basics):
        work = self._sole_work(groups[0], basics)
        self._locks.start(space, work, self._concurrency(space, groups[0]), **self._timing())
        return [work]

    def _sole_work(self, group, basics, **more):
        return Work(job="main", members=self._member(group, basics["run"]), fails=self._fails(), **basics, **more)

    def _member(self, group, name):
        return {self._namespaces.key(group): name} if group else {}

    def _concurrency(self, space, group):
        home = self._namespaces.spaces[group.home]
        elsewhere = {} if home is space else {"namespace": home.namespace}
        return {"group": group.name, **elsewhere, **self._dice.choice(_SETTINGS)}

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
