"""What kubectl refuses and shows, and what the operator does where the admission policy is missing."""

import json

import pytest
import yaml

import hack.cluster
from hack.cluster import wait_until
from hack.harness.api import ApiFailure
from hack.harness.operator import Operator
from hack.harness.space import Space, manifest, script
from onelane.kube.kinds import RUNS
from onelane.plan.stand_in import read_stand_in
from onelane.plan.validate import validate

# Each block, with what follows `concurrency` in the refusal.
BAD_BLOCKS = [
    ({"group": "g", "queue": "max", "cancelInProgress": True}, ".cancelInProgress: it cannot be true with queue"),
    ({"group": "g", "queue": "none", "cancel-in-progress": "true"}, ".cancelInProgress: it cannot be true with queue"),
    ({"group": "g", "cancel_in_progress": True, "cancelInProgress": True}, ": cancelInProgress"),
    ({"group": "g", "cancelinprogress": True}, ".cancelinprogress: unknown"),
    ({"group": " "}, ".group: the group is empty"),
    ("", ".group: the group is empty"),
    ("deploy-${{ secrets.TOKEN }}", ".group: "),
    ({"group": "${{ format('{0}', .SECRETS['TOKEN']) }}"}, ".group: "),
    ({"group": "${{ toJSON(secrets) }}"}, ".group: "),
    ({"group": "g", "weight": 0}, ".weight: must be a whole number above 0"),
    ({"group": "g", "priority": "high"}, ".priority: must be a whole number"),
    ([], ": a list takes 1 to 8 groups, not 0"),
    (list("abcdefghi"), ": a list takes 1 to 8 groups, not 9"),
    (["a", "b", {"group": " A"}], "[2].group: "),
    (["a", ["b"]], "[1].group: must be text"),
    (["a", None], "[1].group: must be text"),
    (["a", {"weight": 2}], "[1].group: this field is required"),
    (["a", " "], "[1].group: the group is empty"),
    (["a", "${{ secrets.TOKEN }}"], "[1].group: "),
    (["a", {"group": "b", "wieght": 2}], "[1].wieght: unknown"),
    (["a", {"group": "b", "queue": "all"}], "[1].queue: must be"),
    (["a", {"group": "b", "queue": "max", "cancelInProgress": True}], "[1].cancelInProgress: it cannot be true"),
    (["a", {"group": "b", "weight": "-1"}], "[1].weight: must be a whole number above 0"),
    (["a", {"group": "b", "weight": True}], "[1].weight: must be a whole number above 0"),
    ([{"group": "a", "priority": 1.5}], "[0].priority: must be a whole number"),
]
GOOD_BLOCKS = [
    42,
    "rotate-secrets.prod",
    "${{ inputs.secrets.name }}-secrets.x",
    "x${{ inputs.list[0].secrets.name }}${{ fromJSON('{}').secrets.name }}",
    "${{ inputs.my-secrets.name || 'secrets.TOKEN' }}",
    {"group": True, "cancel-in-progress": True},
    {"group": "g", "cancel_in_progress": False, "queue": "max"},
    {"group": "g", "cancelInProgress": "${{ false }}", "queue": "none"},
    {"group": "g", "weight": 2, "priority": -3},
    [{"group": "a", "weight": "all", "priority": "+07"}, {"group": "b", "weight": "02", "namespace": None}],
    [{"group": "a", "weight": "${{ 2 }}", "priority": "${{ 1 }}0"}, 42, True],
    ["db", {"group": "db", "namespace": "shared"}, {"group": "db", "namespace": "${{ 'other' }}"}],
    list("abcdefgh"),
]


def placements(block):
    """A run with the block on itself and one with it on a job, by the block's path."""
    common = {"secrets": {"TOKEN": {"name": "a", "key": "b"}}, "inputs": {"secrets": {"name": "n"}}}
    jobs = {"build": script("true", concurrency="fine"), "deploy": script("true", concurrency=block)}
    return {
        "spec.concurrency": manifest("run", concurrency=block, **common),
        "spec.jobs.deploy.concurrency": manifest("run", jobs=jobs, **common),
    }


def refusal(space, body):
    try:
        space.api.request("POST", RUNS.path(space.namespace), body, dryRun="All")
    except ApiFailure as failure:
        return json.loads(str(failure).partition(": ")[2])["message"]
    return None


@pytest.fixture
def guarded(space):
    """The API server takes a moment to compile a new policy."""
    wait_until(lambda: refusal(space, manifest("run", concurrency="")), "the admission policy")
    return space


def test_a_bad_concurrency_block_is_refused_by_its_field(guarded):
    for block, words in BAD_BLOCKS:
        for path, run in placements(block).items():
            assert path + words in (refusal(guarded, run) or ""), block


def test_the_policy_lets_through_what_the_operator_accepts(guarded):
    for block in GOOD_BLOCKS:
        for run in placements(block).values():
            assert refusal(guarded, run) is None, block
            validate(run["spec"], generate_name=None, run_id="id")


def test_a_stand_in_is_judged_as_the_operator_judges_it(guarded):
    def lock(block):
        return manifest("lock") | {"spec": {"lock": {"user": "ana"}, "concurrency": block}}

    for block, words in BAD_BLOCKS:
        run = lock(block)
        # A lock's group is plain text, and so reads no secret.
        if "secrets" in str(block).lower():
            assert refusal(guarded, run) is None, block
            read_stand_in(run["spec"], guarded.namespace)
        else:
            assert f"spec.concurrency{words}" in (refusal(guarded, run) or ""), block
    assert refusal(guarded, lock({"group": "db", "namespace": "shared", "queue": "none"})) is None
    assert refusal(guarded, manifest("job") | {"spec": {"forJob": {"name": "a", "uid": "b"}}}) is None
    assert "a run needs at least one job" in refusal(guarded, manifest("none") | {"spec": {"concurrency": "db"}})


def test_kubectl_apply_names_each_field_that_breaks_the_schema(guarded):
    faults = {
        'unknown field "spec.jobs.main.timeout-minutes"': {"jobs": {"main": script("true", **{"timeout-minutes": 5})}},
        'unknown field "spec.jobs.main.steps[0].uses"': {"jobs": {"main": {"steps": [{"uses": "actions/checkout"}]}}},
        "a duration needs a unit": {"jobs": {"main": script("true", timeout=20)}},
        "spec.maxQueuedDuration: Invalid value": {"maxQueuedDuration": "2 days"},
        "spec.concurrency.queue: Unsupported value": {"concurrency": {"group": "g", "queue": "all"}},
        "spec.concurrency.group: Required": {"concurrency": {"queue": "max"}},
        "spec.jobs: Too many": {"jobs": {f"job-{number}": script("true") for number in range(257)}},
        "spec.jobs.main.steps: Too many": {"jobs": {"main": {"steps": [{"run": "true"}] * 65}}},
        "spec.concurrency.group: the group is empty": {"concurrency": ""},
    }
    runs = [manifest(f"run-{number}", **spec) for number, spec in enumerate(faults.values())]

    errors = guarded.kubectl("apply", "-f", "-", input=yaml.safe_dump_all(runs), check=False).stderr

    assert [words for words in faults if words not in errors] == []
    assert guarded.runs() == []


def test_no_part_of_a_spec_can_change(space):
    spec = {"concurrency": "g", "inputs": {"a": {"b": 1}}, "env": {"A": 1}, "podTemplate": {"spec": {"hostname": "a"}}}
    space.create("run", jobs={"main": script("true", concurrency={"group": "j", "cancel-in-progress": False})}, **spec)
    changes = [
        {"image": "other"},
        {"concurrency": "h"},
        {"concurrency": None},
        {"inputs": {"a": {"b": 2}}},
        {"env": {"A": 2}},
        {"podTemplate": {"spec": {"hostname": "b"}}},
        {"jobs": {"main": {"steps": [{"run": "false"}]}}},
        {"jobs": {"main": {"concurrency": {"cancel-in-progress": True}}}},
    ]
    for change in changes:
        with pytest.raises(ApiFailure, match="the spec is immutable"):
            space.api.patch(RUNS.path(space.namespace, "run"), {"spec": change})


def test_a_run_at_the_limits_can_be_created_and_canceled(guarded):
    job = {"concurrency": {"group": "${{ inputs.x }}" + "g" * 900}, "timeout": "1h", "steps": [{"run": ":"}]}
    longest = {"longest": job | {"steps": job["steps"] * 64}}
    guarded.create("run", jobs={f"job-{number}": job for number in range(255)} | longest)

    with pytest.raises(ApiFailure, match="use one of true, force, abandon"):
        guarded.cancel("run", "yes")
    guarded.cancel("run", "force")


def test_the_policy_can_afford_to_judge_the_longest_lists(guarded):
    def run(last_weight):
        blocks = [{"group": f"{n}{'g' * 180}", "queue": "max", "weight": "2", "priority": -5} for n in range(8)]
        jobs = {f"job-{number}": {"concurrency": blocks, "steps": [{"run": ":"}]} for number in range(256)}
        jobs["job-255"]["concurrency"] = [*blocks[:7], {"group": "last", "weight": last_weight}]
        return manifest("run", concurrency=blocks, jobs=jobs)

    assert refusal(guarded, run(1)) is None
    assert "spec.jobs.job-255.concurrency[7].weight: must be" in refusal(guarded, run(0))


def test_a_pattern_takes_neither_a_group_nor_guests(space):
    with pytest.raises(ApiFailure, match=r"spec\.pattern: .*cannot be set together with group"):
        space.declare("previews", pattern="preview-*", group="preview")
    with pytest.raises(ApiFailure, match=r"spec\.allowedNamespaces: .*a pattern takes no guests"):
        space.declare("previews", pattern="preview-*", allowedNamespaces=["team-a"])
    space.declare("previews", pattern="preview-*", allowedNamespaces=[])


def test_kubectl_explains_every_field(space):
    def undescribed(schema, path):
        for name, field in schema.get("properties", {}).items():
            if not field.get("description") and name != "metadata":
                yield f"{path}.{name}"
            yield from undescribed(field.get("items") or field.get("additionalProperties") or field, f"{path}.{name}")

    for kind in ("workflowruns", "concurrencygroups"):
        definition = space.api.get(f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{kind}.onelane.dev")
        assert list(undescribed(definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"], kind)) == []
    explained = wait_until(lambda: space.kubectl("explain", "wr.spec.jobs.concurrency", check=False).stdout, "OpenAPI")
    assert "cancel-in-progress" in explained


def test_kubectl_get_shows_and_selects_by_group_and_phase(start_operator, space):
    space.declare("deploy", paused=True)
    space.create("waits", workflow="ship", concurrency="deploy")
    space.create("broken", jobs={"main": script("true", needs="nobody")})
    assert space.status("waits") == {"observedGeneration": -1}
    start_operator()
    space.wait("waits", phase="Queued")
    space.kubectl("wait", "--for=condition=Finished", "wr/broken", "--timeout=120s")

    def table(*options):
        return [line.split() for line in space.kubectl("get", "wr", *options).stdout.splitlines()]

    heading, waits = table("--field-selector=status.group=deploy")
    assert heading == ["NAME", "WORKFLOW", "GROUP", "PHASE", "REASON", "TURN", "SINCE", "JOBS", "DURATION", "AGE"]
    assert waits[:4] == ["waits", "ship", "deploy", "Queued"]
    heading, broken = table("--field-selector=status.phase=Failed", "-o", "wide")
    assert heading[-1] == "MESSAGE"
    assert broken[:3] == ["broken", "Failed", "InvalidSpec"]
    assert " ".join(broken[4:]) == "spec.jobs.main.needs: there is no job 'nobody'."


@pytest.mark.usefixtures("api_server")
def test_without_the_policy_the_operator_refuses_the_same_blocks(tmp_path):
    with hack.cluster.start(node=False) as cluster, Operator(cluster, tmp_path / "operator.log") as operator:
        cluster.kubectl("delete", "-f", hack.cluster.base.CRDS / "admission-policy.yaml")
        space = Space(cluster, "default")
        wait_until(lambda: not refusal(space, manifest("run", concurrency="")), "the admission policy to go")
        expected = {}
        for block, words in BAD_BLOCKS:
            for path, run in placements(block).items():
                name = f"run-{len(expected)}"
                expected[name] = path + words
                space.create(name, **run["spec"])

        for name, words in expected.items():
            status = space.finished(name)
            assert (status["failureReason"], status["reason"]) == ("Invalid", "InvalidSpec")
            assert status["message"].startswith(words)
        assert space.leases() == []
        assert "Traceback" not in operator.log
