"""Makes up repositories whose groups often meet, from a seed."""

import json
import random
import re

import yaml

FOLDER = ".github/workflows"
# Names that only stand where several workflows take them on purpose.
LOCKS = ["warehouse", "warehouse-${{ vars.SITE }}", "warehouse-${{ github.ref_name }}"]

TRIGGERS = [
    ("push", None),
    ("push", {"branches": ["main"]}),
    ("push", {"branches": ["main", "stable/**"]}),
    ("push", {"tags": ["v*"]}),
    ("pull_request", None),
    ("pull_request", None),
    ("pull_request", {"types": ["closed"]}),
    ("pull_request", {"types": ["synchronize", "closed"]}),
    ("pull_request_target", None),
    ("pull_request_target", {"types": ["closed"]}),
    ("pull_request_review", None),
    ("merge_group", None),
    ("release", {"types": ["published"]}),
    ("release", {"types": ["created", "published"]}),
    ("schedule", [{"cron": "5 4 * * *"}]),
    ("workflow_run", {"workflows": ["w0"], "types": ["completed"]}),
    ("workflow_run", {"workflows": ["elsewhere"]}),
    ("workflow_run", {"workflows": ["w0"], "branches": ["main"]}),
    ("workflow_dispatch", {"inputs": {"zone": {"type": "choice", "options": ["north", "south"]}}}),
    ("issue_comment", None),
    ("repository_dispatch", None),
    ("deployment_status", None),
    ("create", None),
]
GROUPS = [
    "${{ github.workflow }}-${{ github.ref }}",
    "${{ github.workflow }}-${{ github.ref }}",
    "${{ github.workflow }}",
    "${{ github.ref }}",
    "${{ github.head_ref }}",
    "${{ github.head_ref || github.run_id }}",
    "ci-${{ github.event.pull_request.number || github.sha }}",
    "ci-${{ github.ref_name }}",
    "site: ${{ inputs.zone }}",
    "tests",
    "site",
]
JOB_GROUPS = [*GROUPS, "fit-${{ matrix.size }}", "${{ github.job }}-${{ github.ref }}"]
BAD_GROUPS = ["site-${{ secrets.SITE }}", "${{ github.ref", "ci-${{ github.ref }}-${{ steps.a.outputs.b }}"]
CANCELS = [True, True, True, False, "${{ github.event_name == 'pull_request' }}", "${{ github.ref_name != 'main' }}"]
CONDITIONS = [
    "github.event_name == 'push'",
    "github.event_name != 'push'",
    "github.ref == 'refs/heads/main'",
    "startsWith(github.ref, 'refs/tags/')",
    "github.event.pull_request.merged",
    "contains(github.event.pull_request.labels.*.name, 'try')",
    "inputs.zone == 'north'",
    "always()",
    "failure()",
]
MATRICES = [
    {"size": [1, 2]},
    {"size": [1, 2, 3]},
    {"size": [1, 2], "os": ["bsd", "mac"]},
    {"include": [{"size": 1}, {"os": "bsd"}, {"box": {"cpus": 2}}]},
    "${{ fromJSON(vars.LEGS) }}",
]


def repository(seed):
    """The text of each file, by its path."""
    dice = Dice(seed)
    documents = dice.choice([on_github, on_github, on_github, on_h2o, as_runs])(dice)
    for index in range(dice.choice([0, 0, 0, 1, 2])):
        documents[f"group{index}"] = declaration(dice, index)
    return {f"{FOLDER}/{name}.yml": as_text(document, dice) for name, document in documents.items()}


class Dice(random.Random):
    def maybe(self, chance, **choices):
        """Each key with that chance, and one of its values."""
        return {key: self.choice(values) for key, values in choices.items() if self.random() < chance}

    def some(self, values, most):
        return self.sample(values, self.randint(1, most))


def on_github(dice):
    # A small stock of names makes them meet.
    groups, job_groups = dice.some(GROUPS, 3), dice.some(JOB_GROUPS, 2)
    documents, callees = {}, []
    for name in ("inner", "outer")[: dice.choice([0, 0, 1, 2])]:
        on = {"workflow_call": {"inputs": {"zone": {"type": "string", "default": ""}}}}
        documents[name] = {"on": on, **concurrency(dice, groups, 0.6), "jobs": jobs(dice, job_groups, callees)}
        callees.append(name)
    for index in range(dice.randint(1, 3)):
        name = dice.choice([f"w{index}"] * 5 + ["w0"])
        head = {"name": name, "on": dict(dice.some(TRIGGERS, 2)), **concurrency(dice, groups, 0.7)}
        documents[f"w{index}"] = head | {"jobs": jobs(dice, job_groups, callees)}
    if dice.random() < 0.3:
        lock, on = dice.choice(LOCKS), dict([dice.choice(TRIGGERS)])
        for name in ("save", "load"):
            holder = concurrency(dice, [lock], 1, valid=True)
            job = dice.maybe(0.3, strategy=[{"matrix": each} for each in MATRICES], environment=["live"])
            parts = [holder | {"jobs": {name: job}}, {"jobs": {name: job | holder}}]
            documents[name] = {"name": name, "on": on, **dice.choice(parts)}
    return documents


def on_h2o(dice):
    groups = dice.some(["model-${{ .inputs.zone }}", "site", "${{ .inputs.zone }}"], 2)
    documents = {}
    for name in ("w0", "w1")[: dice.randint(1, 2)]:
        job = dice.maybe(0.5, matrix=MATRICES[:3]) | concurrency(dice, [*groups, "fit-${{ .matrix.size }}"], 0.5)
        head = {"id": name, "inputs": {"zone": {"type": "string"}}, **concurrency(dice, groups, 0.7)}
        documents[name] = head | {"jobs": {"fit": job}}
    return {name: json.loads(json.dumps(each).replace("-in-", "_in_")) for name, each in documents.items()}


def as_runs(dice):
    groups = dice.some(["site", "tests", "${{ github.workflow }}", "ci-${{ github.ref }}"], 2)
    documents = {}
    for index in range(dice.randint(1, 3)):
        spec = {"workflow": dice.choice(["fit", "score"]), "github": {"ref": dice.choice(["main", "topic"])}}
        spec |= concurrency(dice, groups, 0.8) | {"jobs": jobs(dice, [*groups, "fit"], [], on_github=False)}
        metadata = {"name": f"r{index}", **dice.maybe(0.2, namespace=["team"])}
        documents[f"r{index}"] = {"kind": "WorkflowRun", "metadata": metadata, "spec": spec}
    return {
        name: json.loads(json.dumps(each).replace("cancel-in-progress", "cancelInProgress"))
        for name, each in documents.items()
    }


def jobs(dice, groups, callees, on_github=True):
    made = {}
    for name in ("one", "two", "three")[: dice.randint(1, 3)]:
        job = dice.maybe(0.3, needs=list(made)) if made else {}
        if dice.random() < 0.25:
            job["strategy"] = {"matrix": dice.choice(MATRICES), **dice.maybe(0.2, **{"max-parallel": [1, 2]})}
        if on_github:
            job |= dice.maybe(0.25, **{"if": CONDITIONS})
        if callees and dice.random() < 0.6:
            job["uses"] = f"./{FOLDER}/{dice.choice(callees)}.yml"
            job["with"] = dice.maybe(0.8, zone=["north", "south", name, "${{ matrix.size }}"])
        elif on_github:
            job |= dice.maybe(0.25, environment=["live", {"name": "trial"}, "${{ inputs.zone }}", ""])
            job |= dice.maybe(0.3, steps=[[{"run": "./note ${{ github.event.number }}"}]])
        made[name] = job | concurrency(dice, groups, 0.35)
    # The same block in two jobs is written as an anchor and an alias.
    first, last = made["one"], made[name]
    if "concurrency" in first and dice.random() < 0.3:
        last["concurrency"] = first["concurrency"]
    return made


def concurrency(dice, groups, chance, valid=False):
    if dice.random() >= chance:
        return {}
    setting = block(dice, groups, valid)
    return {"concurrency": [setting, block(dice, ["gpus", "disk"], valid)] if dice.random() < 0.1 else setting}


def block(dice, groups, valid):
    group = Shared(dice.choice(groups if valid or dice.random() < 0.97 else BAD_GROUPS))
    if dice.random() < 0.25:
        return group
    if dice.random() < 0.15:
        return {"group": group, "queue": dice.choice(["max", "none", "single"]), **dice.maybe(0.4, priority=[5])}
    slips = {} if valid else dice.maybe(0.02, queue=["max", "many"], wieght=[2])
    return {"group": group, **dice.maybe(0.8, **{"cancel-in-progress": CANCELS}), **slips}


def declaration(dice, index):
    spec = dice.choice([{"group": "site"}, {"group": "tests"}, {"pattern": "ci-*"}, {"group": "*-main"}])
    spec |= dice.maybe(0.35, limit=[2, 3], queue=["single", "max", "none"], protected=[True])
    return {"kind": "ConcurrencyGroup", "metadata": {"name": f"group{index}"}, "spec": spec}


class Shared(str):
    """Text that gets an anchor if it stands in two places."""


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return not (isinstance(data, Shared) or (isinstance(data, dict) and "group" in data))


Dumper.add_representer(Shared, lambda dumper, text: dumper.represent_str(str(text)))


def as_text(document, dice):
    text = yaml.dump(document, Dumper=Dumper, sort_keys=False, default_flow_style=dice.choice([False, None]), width=999)
    return re.sub(r"^'on':", "on:", text, flags=re.MULTILINE)
