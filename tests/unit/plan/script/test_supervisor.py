"""The supervisor as PID 1 of a PID namespace, which is what it is in a container."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAM = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("program.py"))])


@pytest.fixture(scope="module")
def unshare():
    for as_user in ([], ["--map-root-user"]):
        command = ["unshare", *as_user, "--pid", "--fork", "--kill-child", "--mount-proc"]
        if shutil.which("unshare") and subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    pytest.skip("this user may not make a PID namespace with unshare")


class Container:
    def __init__(self, process):
        self.process = process

    @property
    def pid(self):
        for folder in sorted(Path("/proc").glob("[0-9]*"), key=lambda each: abs(int(each.name) - self.process.pid)):
            with contextlib.suppress(OSError):
                if int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1]) == self.process.pid:
                    return int(folder.name)
        raise AssertionError("the supervisor has ended")

    def cancel_when_ready(self, stop_signal=signal.SIGTERM):
        assert self.process.stdout.readline() == b"ready\n"
        os.kill(self.pid, stop_signal)
        return self.result()

    def result(self):
        output, errors = self.process.communicate(timeout=60)
        self.errors = errors.decode()
        return self.process.returncode, output.decode().splitlines()


@pytest.fixture
def start(image, unshare):
    with contextlib.ExitStack() as stack:

        def start(script, *, under=(), edit=lambda supervisor: supervisor, **options):
            arguments = image.process(script, **options)
            argv = arguments.pop("args")
            argv[2] = edit(argv[2])
            process = stack.enter_context(
                subprocess.Popen(
                    [*unshare, *under, *argv], **arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
                )
            )
            stack.callback(process.kill)
            return Container(process)

        yield start


def test_a_long_sleep_ends_and_nothing_after_it_runs(start):
    container = start("echo ready; sleep 300 || true; echo carried on")

    assert container.cancel_when_ready() == (143, [])
    assert container.errors == ""


def test_an_images_own_stop_signal_cancels_too(start):
    assert start("echo ready; sleep 300").cancel_when_ready(signal.SIGQUIT) == (143, [])


def test_a_program_under_two_wrappers_gets_the_signal_once(start, image):
    (image.workspace / "outer").write_text("sh inner; echo outer carried on")
    (image.workspace / "inner").write_text(f"{PROGRAM} 0; echo inner carried on")

    assert start("sh outer").cancel_when_ready() == (143, ["saved"])


@pytest.mark.parametrize("script", ["{}", "exec {}", "(cd /; {}; :)", "{} & wait"])
def test_a_trainer_saves_while_its_workers_are_alive(start, script):
    container = start(script.format(f"{PROGRAM} 2"))

    assert container.cancel_when_ready() == (143, ["saved", "worker stopped", "worker stopped"])


@pytest.mark.parametrize("shell", [None, "sh {0}"])
def test_a_shell_that_traps_the_signal_cleans_up_undisturbed(start, image, shell):
    container = start(f'trap "{PROGRAM} clean-up; exit 0" TERM; {PROGRAM} 0', shell=shell)

    assert container.cancel_when_ready() == (143, ["saved", "cleaned up"])
    assert not list(image.workspace.iterdir())


def test_a_daemon_that_was_orphaned_earlier_gets_the_signal_once(start):
    assert start(f"({PROGRAM} 0 &); sleep 300").cancel_when_ready() == (143, ["saved"])


def test_a_cancel_is_never_taken_for_an_error_to_continue_after(start, image):
    container = start(f"trap 'exit 5' TERM; {PROGRAM} 0", continue_on_error=True)

    assert container.cancel_when_ready() == (143, ["saved"])
    assert image.output.read_text() == ""


@pytest.mark.parametrize("line", ["look() {", 'launch "$@" &', "wait $!"])
def test_a_signal_that_arrives_as_the_script_starts_is_not_lost(start, line):
    def signal_before_line(supervisor):
        assert supervisor.count(f"\n{line}") == 1
        return supervisor.replace(f"\n{line}", f"\nkill -TERM $$\n{line}")

    assert start("sleep 300", edit=signal_before_line).result() == (143, [])


def test_a_program_that_was_signaled_before_its_exec_is_signaled_again(start):
    about_to_exec = "(trap 'exec sleep 300' TERM; echo ready; while :; do sleep 0.1; done)"

    assert start(f"trap 'exit 0' TERM; {about_to_exec}").cancel_when_ready() == (143, [])


def test_the_shell_of_a_script_without_traps_does_not_catch_the_signal(image):
    caught = image.run("grep SigCgt /proc/$$/status").stdout.split()[1]

    assert not int(caught, 16) & 1 << signal.SIGTERM - 1


def test_no_signal_is_lost_from_the_supervisors_first_line_on(start):
    def announce(supervisor):
        return supervisor.replace("\n", "\necho $$\n", 1)

    for delay in range(20):
        container = start("sleep 300", edit=announce, folder=".")
        container.process.stdout.readline()
        time.sleep(delay / 4000)
        os.kill(container.pid, signal.SIGTERM)

        assert container.result() == (143, [])


def test_a_relative_folder_stays_text_and_must_exist(image):
    (image.workspace / "-a $(b)").mkdir()

    assert image.run('basename "$PWD"', folder="-a $(b)", shell="sh {0}").stdout == "-a $(b)\n"
    missing = image.run("echo ran", folder="missing")
    assert missing.returncode != 0
    assert missing.stdout == ""


def test_a_script_can_be_interrupted(start, image):
    if image.run("env --default-signal true").returncode != 0:
        pytest.xfail("without GNU's env, a step starts with SIGINT ignored")

    assert start("trap 'echo interrupted' INT; kill -INT $$").result() == (0, ["interrupted"])


def test_a_script_that_ends_does_not_wait_for_what_it_left_running(start):
    assert start("sleep 300 & exit 9").result() == (9, [])


def test_an_orphan_that_ends_does_not_end_the_step(start):
    assert start("echo $( (exit 3) & ) done").result() == (0, ["done"])


def test_a_supervisor_that_is_not_pid_1_leaves_other_processes_alone(start):
    # `wait` tells which signal ended the bystander: 137 for this script's own, 143 for the supervisor's.
    init = 'sleep 300 & bystander=$!; "$@"; echo $?; kill -KILL $bystander; wait $bystander; echo $?'
    container = start("kill -TERM $PPID; sleep 300", under=["sh", "-c", init, "init"])

    assert container.result() == (0, ["143", "137"])
