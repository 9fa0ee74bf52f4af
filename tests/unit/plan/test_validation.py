import functools
import json
import random
from datetime import timedelta

import pytest

from onelane.api.fields import InvalidSpec
from onelane.plan.validate import validate
from tests.unit.plan.builders import SECRETS, accept, job, refuse, with_job, with_step

STEP = "spec.jobs.a.steps[0]"
SECRET_ENV = {"env": {"KEY": "x${{ secrets.TOKEN }}"}}


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), 1)


def pod(**spec):
    return {"podTemplate": {"spec": spec}}


FAULTS = [
    ({"concurrency": {"group": "db", "namespace": "${{ inputs.none }}"}}, "spec.concurrency.namespace: '' is not"),
    ({"concurrency": {"group": "db", "namespace": "${{ secrets.TOKEN }}"}}, "spec.concurrency.namespace: it reads"),
    (
        {"jobTemplate": {"metadata": {"labels": {"onelane.dev/concurrency": "db"}}}},
        "spec.jobTemplate.metadata.labels.onelane.dev/concurrency: this label is for Jobs that Onelane does not make",
    ),
    ({"jobs": {"1st": job()}}, "spec.jobs.1st: an id has only ASCII letters"),
    ({"jobs": {"a": job(), "A": job()}}, "spec.jobs: two names differ only in case"),
    ({"secrets": SECRETS | {"token": SECRETS["TOKEN"]}}, "spec.secrets: two names differ only in case"),
    ({"image": None}, f"{STEP}.image: no image is set"),
    ({"image": "${{ inputs.image }}"}, "spec.image: the image is empty"),
    ({"env": {"A B": "x"}}, "spec.env.A B: a variable's name has only"),
    ({"env": {"A": ["x"]}}, "spec.env.A: must be text, a number or a boolean"),
    ({"env": {"ONELANE_SECRET_0": "x"}}, "spec.env.ONELANE_SECRET_0: Onelane sets this variable"),
    ({"env": {"A": "${{ matrix.x }}"}}, "spec.env.A: the context 'matrix' is not available"),
    ({"maxQueuedDuration": "1d"}, "spec.maxQueuedDuration: '1d' is not a duration"),
    ({"concurrency": "${{ needs.a.result }}"}, "spec.concurrency.group: the context 'needs' is not available"),
    ({"concurrency": {"group": "g", "cancelInProgress": "yes"}}, "spec.concurrency.cancelInProgress: must be true,"),
    (with_job(needs="b"), "spec.jobs.a.needs: there is no job 'b'"),
    (with_job(needs="a"), "spec.jobs.a.needs: these jobs need each other"),
    (with_job(needs={"b": 1}), "spec.jobs.a.needs: must be a list"),
    (with_job(condition="a = 1"), 'spec.jobs.a.if: equality is written ==, at position 3 of "a = 1"'),
    (with_job(condition="${{ inputs.a }} == 1"), "spec.jobs.a.if: a condition that mixes text"),
    (with_job("${{ needs.b.result }}"), f"{STEP}.run: the job 'b' is not among this job's needs"),
    (with_job(outputs={"o": "${{ steps.s.outcome }}"}), "spec.jobs.a.outputs.o: no step of this job has the id 's'"),
    (with_job(strategy={"matrix": {"x": [1]}, "maxParallel": 0}), "spec.jobs.a.strategy.maxParallel: must be a whole"),
    (with_job(strategy={"matrix": {"x": [1]}, "maxParallel": "${{ 'x' }}"}), "spec.jobs.a.strategy.maxParallel: must"),
    (with_job(strategy={"matrix": "${{ fromJSON(inputs.m) }}"}), "spec.jobs.a.strategy.matrix: fromJSON was given"),
    (with_job(steps=[{"id": "s", "run": ""}, {"id": "S", "run": ""}]), "spec.jobs.a.steps[1].id: an earlier step"),
    (with_job(steps=[{"name": "nothing"}]), f"{STEP}: a step needs either run or command"),
    (with_job(steps=[{"run": "true"}] * 65), "spec.jobs.a.steps: list should have at most 64"),
    (with_step(command=["x"], continueOnError=True), f"{STEP}: shell and continueOnError need a script"),
    (with_step(command=["x"], workingDir="src"), f"{STEP}.workingDir: must be absolute"),
    (with_step(shell="bash -e"), f"{STEP}.shell: must be one program, or a command with {{0}}"),
    (with_step(shell="sh '{0}", **{"if": False}), f"{STEP}.shell: it cannot be read as a command"),
    (with_step(shell="${{ inputs.shell }}"), f"{STEP}.shell: the shell takes no expression"),
    (with_step(**{"if": "always()"}), f"{STEP}.if: status functions only work in a job's if; use continueOnError"),
    (with_job("echo ${{ steps.s.outputs.x }}"), f"{STEP}.run: steps cannot be read inside a step; pass values through"),
    (with_job("cat <<E\n${{ '$(id)' }}\nE"), f"{STEP}.run: the value on line 2 cannot be kept as text"),
    (with_job("echo ${{ 0x" + "f" * 4000 + " }}"), f"{STEP}.run: a number has more than 4,000 digits"),
    ({"env": {"A": "é" * 66_000}}, f"{STEP}: the variable A is longer than the 128 KiB"),
    ({"env": {"A": "\0"}}, f"{STEP}: the variable A holds a NUL"),
    *[
        (pod(**{field: value}), f"spec.podTemplate.spec.{field}: Onelane sets this field itself")
        for field, value in [
            ("containers", []),
            ("restartPolicy", "Never"),
            ("nodeName", "n"),
            ("shareProcessNamespace", True),
            ("hostPID", True),
        ]
    ],
    (pod(volumes={"name": "v"}), "spec.podTemplate.spec.volumes: must be a list of objects"),
    (pod(initContainers=[{"name": "step-1"}]), "spec.podTemplate.spec.initContainers[0].name: "),
    (
        pod(initContainers=[{"name": "proxy", "restartPolicyRules": [{"action": "RestartAllContainers"}]}]),
        "spec.podTemplate.spec.initContainers[0].restartPolicyRules: such a rule can restart the whole pod",
    ),
    (with_job(stepTemplate={"command": ["x"]}), "spec.jobs.a.stepTemplate.command: Onelane sets this field"),
    ({"podTemplate": {"metadata": {"name": "n"}}}, "spec.podTemplate.metadata.name: only maps of labels"),
    ({"inputs": {"text": "x" * 512 * 1024}}, "spec: it is larger than 512 KiB"),
    ({"inputs": {"text": "<" * 100 * 1024}}, "spec: it is larger than 512 KiB"),
    (with_job(strategy={"matrix": {"x": nested(400)}}), "spec: a value is nested more than 64 levels"),
]


@pytest.mark.parametrize(("spec", "message"), FAULTS, ids=[message[:70] for _, message in FAULTS])
def test_a_fault_is_named_by_its_field_and_cause(spec, message):
    assert refuse(**spec).startswith(message)


def test_a_hostile_key_neither_hides_the_cause_nor_steers_a_terminal():
    message = refuse(env={"\x1b[2J\n" + "x" * 5000: "value"})

    assert message.isprintable()
    assert "a variable's name has only" in message[:400]


@pytest.mark.parametrize(
    "expression",
    [
        *["secrets.TOKEN", "SECRETS.token", ".secrets.TOKEN", "secrets['TOKEN']", "secrets[inputs.name]", "secrets.*"],
        *["toJSON(secrets)", "(secrets).TOKEN", "inputs.a || secrets.TOKEN", "inputs[secrets.TOKEN]"],
        *["env.KEY", "Env.key", "env['KEY']", "env[inputs.name]", "toJSON(env)", "join(env.*)"],
    ],
)
def test_no_spelling_brings_a_secret_into_a_group(expression):
    text = f"g-${{{{ {expression} }}}}"
    by_way_of_two = with_job(env={"KEY": "${{ env.FIRST }}"}, concurrency=text, condition=False)

    assert refuse(concurrency=text, **SECRET_ENV).startswith("spec.concurrency.group: it reads a secret")
    assert "cancelInProgress: it reads" in refuse(concurrency={"group": "g", "cancelInProgress": text}, **SECRET_ENV)
    assert refuse(env={"FIRST": "${{ secrets.TOKEN }}"}, **by_way_of_two).startswith("spec.jobs.a.concurrency.group")


@pytest.mark.parametrize("text", ["${{ secrets.TOKEN }}", "${{ env.KEY }}"])
def test_a_secret_stands_in_no_field_that_is_stored(text):
    places = [
        {"image": text},
        pod(serviceAccountName=text),
        {"stepTemplate": {"env": [{"name": "A", "value": text}]}},
        with_job(condition=text),
        with_job(outputs={"o": text}),
        with_job(strategy={"matrix": {"x": [text]}}),
        with_step(name=text),
        with_step(command=["echo", text]),
        with_step(workingDir=text),
    ]
    for place in places:
        assert "secrets only work in env and run" in refuse(**place, **SECRET_ENV)


def test_a_secret_must_be_declared_and_stand_under_no_operator():
    assert "'OTHER' is not declared in spec.secrets" in refuse(**with_job("${{ secrets.OTHER }}"))
    assert "under an operator or function" in refuse(**with_job("${{ secrets.TOKEN || 'x' }}"))
    assert "under an operator or function" in refuse(**with_job("${{ format('{0}', env.KEY) }}"), **SECRET_ENV)


def test_a_group_may_contain_the_word_and_read_other_variables():
    env = SECRET_ENV["env"] | {"secrets": "plain"}
    plan = accept(concurrency="secrets.TOKEN-${{ 'secrets.TOKEN' }}-${{ env.secrets }}", env=env)

    assert plan.concurrency[0].group == "secrets.TOKEN-secrets.TOKEN-plain"


def test_numbers_and_booleans_need_no_quotes():
    spec = accept(env={"A": 1, "B": True, "C": 1.5}, concurrency=7, **with_job(condition=True, timeout=0)).spec

    assert spec.env == {"A": "1", "B": "true", "C": "1.5"}
    assert (spec.concurrency.group, spec.jobs["a"].condition, spec.jobs["a"].timeout) == ("7", "true", timedelta(0))


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("1h30m", 5400), ("1.5h", 5400), (".5s", 0.5), ("0", 0)])
def test_durations_are_written_as_in_go(text, seconds):
    assert accept(maxQueuedDuration=text).spec.max_queued_duration == timedelta(seconds=seconds)


def test_any_value_in_any_field_is_accepted_or_refused_but_never_crashes():
    template = {
        "podTemplate": {"metadata": {"labels": {"a": "b"}}, "spec": {"initContainers": [{"name": "i", "env": []}]}},
        "stepTemplate": {"env": [{"name": "A", "value": "b"}], "volumeMounts": [{"mountPath": "/m"}]},
        "env": {"A": "${{ inputs.x }}"},
    }
    step = {"id": "s", "name": "n", "if": "true", "run": "echo ${{ matrix.x }}", "shell": "sh", "workingDir": "w"}
    strategy = {"matrix": {"x": [1], "include": [{"x": 1}], "exclude": [{"x": 2}]}, "failFast": True, "maxParallel": 1}
    block = {"group": "g-${{ env.A }}", "cancelInProgress": False, "queue": "max"}
    rich = job(steps=[step, {"command": ["c"]}], needs=["b"], strategy=strategy, concurrency=block, timeout="1h")
    rich |= {"if": "always()", "outputs": {"o": "v"}, "image": "i", **template}
    whole = {"jobs": {"a": rich, "b": job()}, "github": {"workflow": "w"}, "inputs": {"x": 1}, **template}
    whole |= {"concurrency": {"group": "run", "cancel-in-progress": True}, "secrets": SECRETS}
    sources = ["inputs", "NaN", "0x" + "f" * 4000, "needs.b", "env.A", "secrets.TOKEN", "fromJSON('[{}]')", "("]
    values = [None, True, 0, -1.5, "", " ", "\0", "${{", [], [None], [[]], [{}], {}, {"a": None}, {"$patch": "delete"}]
    values += ["999999999h" * 6, *(f"${{{{ {source} }}}}" for source in sources)]

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    chance, outcomes = random.Random(3), set()
    for _ in range(1500):
        spec = json.loads(json.dumps(whole))
        for parent, key in chance.sample(list(places(spec)), chance.choice([1, 1, 2])):
            parent[key] = chance.choice(values)
        try:
            accept(**spec)
            outcomes.add("accepted")
        except InvalidSpec as error:
            outcomes.add(error.field.partition(".")[0])

    assert outcomes == {"accepted", "spec"}


def test_a_jobs_group_is_its_runs_own_only_in_the_same_namespace():
    def plan(home):
        jobs = {"a": job(concurrency={"group": "db", "namespace": home})}
        return validate(
            {"image": "i", "concurrency": "db", "jobs": jobs}, generate_name=None, run_id="", namespace="ci"
        )

    assert plan("shared").concurrency[0].claim.namespace is None
    with pytest.raises(InvalidSpec, match="its own run's group"):
        plan("ci")
