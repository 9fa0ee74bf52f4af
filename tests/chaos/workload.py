"""The runs that chaos is done to."""

from dataclasses import dataclass

from hack.harness.journal import noted_work

# The policy that strips a pod's gate also sets this to "ungated", so that the pod's steps can note it.
BORN_ANNOTATION = "chaos.onelane.test/born"
_SETTINGS = [{"queue": "max"}] * 5 + [{}, {}, {"cancelInProgress": True}, {"cancelInProgress": True}, {"queue": "none"}]


@dataclass(frozen=True)
class Work:
    """One job, and the member that it counts as in each of its groups."""

    run: str
    job: str
    members: dict[str, str]
    fails: bool
    steps: int = 1

    @property
    def who(self):
        return f"{self.run}.{self.job}"


def policies(count):
    """The declared policy of each group, if any."""
    kinds = [None, {"limit": 2}, {"protected": True}, None, {"queue": "max"}]
    return {f"group-{number}": kinds[number % len(kinds)] for number in range(count)}


def some_run(name, groups, dice, journal):
    """A spec, and the work in it."""
    one, other = dice.sample(groups, 2)
    run_group, job_group = dice.choice([(one, None), (one, None), (None, one), (None, one), (one, other)])

    def concurrency(group):
        return {"concurrency": {"group": group, **dice.choice(_SETTINGS)}} if group else {}

    def some_work(job, members, fails):
        return Work(name, job, members, fails, steps=dice.choice([1, 1, 2, 3]))

    as_run = {run_group: name} if run_group else {}
    work = [some_work("ship", as_run | ({job_group: f"{name}.ship"} if job_group else {}), dice.random() < 0.05)]
    jobs = {"ship": _job(work[0], dice, journal) | concurrency(job_group)}
    if dice.random() < 0.15:
        work.append(some_work("test", as_run, fails=False))
        jobs |= {"test": _job(work[1], dice, journal), "ship": jobs["ship"] | {"needs": "test"}}
    return {"jobs": jobs, **concurrency(run_group)}, work


def _job(work, dice, journal):
    def step(number):
        timing = {"seconds": dice.choice([0.2, 1, 3]) / work.steps, "cleanup": dice.choice([0, 1])}
        script = noted_work(exit_code=int(work.fails and number == work.steps), **timing)
        return {"run": f'WHO="{work.who} {number} $(hostname) ${{BORN:-gated}}"{script}'}

    job = journal.script("", steps=[step(number + 1) for number in range(work.steps)])
    born = {"fieldRef": {"fieldPath": f"metadata.annotations['{BORN_ANNOTATION}']"}}
    job["stepTemplate"]["env"] = [{"name": "BORN", "valueFrom": born}]
    return job
