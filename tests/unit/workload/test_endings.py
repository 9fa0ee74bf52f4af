"""What a pod's containers say about its job: whether it has stopped, how it ended, and its outputs."""

import pytest

from onelane.api.fields import InvalidSpec
from onelane.api.objects import Container, Event, Pod
from onelane.api.spec import Job
from onelane.plan.scope import Scope
from onelane.workload import result
from onelane.workload.blockers import pod_blocker
from onelane.workload.outputs import job_outputs, parse_output_file

RUNNING, WAITING = {"running": True}, {}


def exited(code, message=""):
    return {"exit_code": code, "message": message}


def pod(*steps, others=(), **fields):
    containers = [*others, *(Container(name=f"step-{i + 1}", step=i, **state) for i, state in enumerate(steps))]
    identity = {"namespace": "n", "name": "p", "uid": "u", "version": 1, "run_name": "r", "run_uid": "r"}
    return Pod(**identity, job_name="j", containers=tuple(containers), **fields)


@pytest.mark.parametrize(
    ("steps", "stopped"),
    [
        ([WAITING], False),
        ([exited(0), WAITING], False),
        ([exited(0), RUNNING], False),
        ([exited(1), WAITING], True),
        ([exited(0), exited(0)], True),
    ],
)
def test_a_pod_has_stopped_once_no_step_can_start(steps, stopped):
    sidecar = Container(name="proxy", native_sidecar=True, running=True)

    assert result.has_stopped(pod(*steps, others=[sidecar])) is stopped


def test_only_the_success_of_every_step_is_no_failure():
    sidecar = Container(name="proxy", is_init=True, native_sidecar=True, exit_code=137)
    setup = Container(name="setup", is_init=True, exit_code=1)

    assert result.failure(pod(exited(0), exited(0), others=[sidecar])) is None
    assert result.failure(pod(exited(0), exited(2))).reason == "StepFailed"
    assert result.failure(pod(WAITING, others=[setup], phase="Failed")).reason == "StartFailed"
    assert result.failure(pod(exited(0), WAITING, phase="Succeeded")).reason == "PodLost"


def test_an_exit_code_that_the_kubelet_made_up_proves_nothing():
    never = exited(137) | {"reason": "ContainerStatusUnknown"}

    assert not result.has_stopped(pod(never))
    assert result.has_stopped(pod(never, phase="Failed"))
    assert result.last_exit_code(pod(never)) is None
    assert result.last_exit_code(pod(exited(143), never)) == 143


def test_a_sidecar_that_outlives_the_steps_shows_that_they_ended_by_themselves():
    ended = pod(exited(0), others=[Container(name="proxy", native_sidecar=True, running=True)], phase="Running")

    assert not result.awaits_reason(ended)
    assert not result.may_hide_a_kill(ended)


@pytest.mark.parametrize(
    ("step", "state", "doubtful"),
    [
        (exited(0), {"phase": "Running", "sandbox_ready": True}, False),
        (exited(0) | {"probed": True}, {"phase": "Running", "sandbox_ready": True}, True),
        (exited(0), {"phase": "Succeeded"}, True),
        (exited(1), {"phase": "Failed"}, False),
    ],
)
def test_events_are_needed_only_for_a_success_that_the_kubelet_may_have_caused(step, state, doubtful):
    assert result.may_hide_a_kill(pod(step, **state)) is doubtful


def test_only_an_eviction_or_the_killing_of_the_last_step_spoils_a_success():
    ended, evicted = pod(exited(0), exited(0)), Event("Evicted", "Too much storage. ")
    sidecar, step = (Event("Killing", f"Stopping container {name}", name) for name in ("proxy", "step-2"))

    assert result.reported_kill(ended, [sidecar, Event("Started", "Started it", "step-2")]) is None
    assert "killed step-2" in result.reported_kill(ended, [sidecar, step])
    assert result.reported_kill(ended, [step, evicted]) == "Too much storage."


def test_a_variable_that_the_runtime_refuses_is_not_quoted():
    words = 'OCI runtime create failed: environment variable holds a NUL: "KEY=hunter2"'

    ended = result.failure(pod(exited(128, words) | {"reason": "StartError"})).message
    waiting = pod_blocker(pod({"reason": "RunContainerError", "message": words})).message

    assert "refused an environment variable" in ended
    assert "hunter2" not in ended + waiting


def test_only_an_injected_container_has_to_be_stopped():
    assert result.lingers(pod(exited(0), others=[Container(name="mesh", running=True)]))
    assert not result.lingers(pod(RUNNING, others=[Container(name="mesh", running=True)]))
    assert not result.lingers(pod(exited(0), others=[Container(name="proxy", native_sidecar=True, running=True)]))


def test_the_output_file_has_githubs_format():
    text = "a=1\n\nurl=x=y<<z\nlines<<END=\none=1\n\nEND=\na=2\nempty=\n"

    assert parse_output_file(text) == {"a": "2", "url": "x=y<<z", "lines": "one=1\n", "empty": ""}


def outputs_of(*messages, text="${{ steps.s0.outputs.x }}"):
    steps = [{"id": f"s{index}", "run": ""} for index in range(len(messages))]
    job = Job.model_validate({"steps": steps, "outputs": {"o": text}})
    return job_outputs(job, "job", Scope({}, {}), pod(*(exited(0, message) for message in messages)))


@pytest.mark.parametrize("message", ["hunter2", "x<<END\nhunter2\n"])
def test_a_malformed_output_file_is_an_error_that_quotes_none_of_it(message):
    with pytest.raises(InvalidSpec, match=r"job.steps\[0\]: in \$GITHUB_OUTPUT") as refusal:
        outputs_of(message)

    assert "hunter2" not in str(refusal.value)
    assert outputs_of("x=1", message) == {"o": "1"}


@pytest.mark.parametrize(("steps", "room"), [(1, 4096), (3, 4096), (4, 3072), (64, 192)])
def test_a_message_that_fills_its_room_may_have_been_cut(steps, room):
    others = [""] * (steps - 1)

    assert outputs_of("x=" + "v" * (room - 3), *others) == {"o": "v" * (room - 3)}
    with pytest.raises(InvalidSpec, match=f"the {room - 1} bytes that fit"):
        outputs_of("x=" + "é" * (room // 2 - 1), *others)


def test_a_jobs_outputs_may_add_up_to_12_kib():
    with pytest.raises(InvalidSpec, match="more than 12 KiB"):
        outputs_of("x=" + "v" * 4000, text="${{ steps.s0.outputs.x }}" * 4)


def test_debug_containers_take_their_share_of_the_room():
    job = Job.model_validate({"steps": [{"id": "s", "run": ""}], "outputs": {"o": "${{ steps.s.outputs.x }}"}})

    with pytest.raises(InvalidSpec, match="the 3071 bytes that fit since kubectl debug"):
        job_outputs(job, "job", Scope({}, {}), pod(exited(0, "x=" + "v" * 3070), debuggers=3))


OUT_OF_MEMORY = exited(0) | {"reason": "OOMKilled"}
DOWN, UP = {"sandbox_down": True}, {"sandbox_ready": True}


def init(**state):
    return [Container(name="setup", is_init=True, **state)]


@pytest.mark.parametrize(
    ("steps", "state", "reason"),
    [
        ([exited(0), WAITING], DOWN, "PodLost"),
        ([WAITING], DOWN | {"others": init(exit_code=0)}, "PodLost"),
        ([WAITING], DOWN | {"others": init(native_sidecar=True, exit_code=255)}, "PodLost"),
        ([OUT_OF_MEMORY, WAITING], UP, "StepFailed"),
        ([OUT_OF_MEMORY, RUNNING], UP, "StepFailed"),
        ([WAITING], DOWN | {"others": init(**OUT_OF_MEMORY)}, "StartFailed"),
        # These still go on, or end by themselves.
        ([WAITING, WAITING], DOWN, None),
        ([exited(0), WAITING], UP, None),
        ([exited(0), WAITING], {}, None),
        ([exited(0), exited(0)], DOWN, None),
        ([WAITING], DOWN | {"others": init(exit_code=1)}, None),
        ([RUNNING], UP | {"others": init(native_sidecar=True, **OUT_OF_MEMORY)}, None),
    ],
)
def test_a_pod_that_the_kubelet_has_given_up_is_a_dead_end(steps, state, reason):
    stop = result.dead_end(pod(*steps, **state))

    assert (stop and stop.reason) == reason


@pytest.mark.parametrize("reason", ["Unknown", "ContainerStatusUnknown"])
def test_a_step_that_did_not_outlive_a_reboot_is_lost_and_not_failed(reason):
    assert result.failure(pod(exited(255) | {"reason": reason}, phase="Failed")).reason == "PodLost"


def test_a_failed_init_container_is_blamed_before_the_ends_that_the_kubelet_makes_up():
    never = exited(137) | {"reason": "ContainerStatusUnknown"}

    assert result.failure(pod(never, others=init(exit_code=1), phase="Failed")).reason == "StartFailed"


def test_a_step_that_was_started_again_is_no_success():
    assert result.interference(pod(exited(0) | {"restarted": True})).reason == "PodLost"
    assert result.interference(pod(exited(0), others=init(native_sidecar=True, restarted=True))) is None
