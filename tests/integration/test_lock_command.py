"""`onelane lock` and `unlock` with a real operator and the submitter's rights, judged by what executed."""

import contextlib
import io
import os
import pty
import re
import shlex
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hack.cluster import tools, wait_until
from hack.harness.accounts import grant, shipped_rules
from hack.harness.journal import one_after_another
from hack.harness.space import NEVER_SCHEDULED, Space
from onelane.client import Client, InvalidRequest
from tests.support.locks import ONELANE, BadLine, Locker, local_work, submitters_kubeconfig
from tests.support.samples import TRAIN
from tests.unit.cli.program import in_process


@pytest.fixture
def kubeconfig(space, tmp_path):
    return submitters_kubeconfig(space, tmp_path)


@pytest.fixture
def onelane(monkeypatch, capsys, kubeconfig):
    return in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig)


@pytest.fixture
def lock(kubeconfig, space, tmp_path):
    started = []

    def start(who, script, *flags, kubeconfig=kubeconfig):
        started.append(Locker(kubeconfig, tmp_path, who, script, "-n", space.namespace, *flags))
        return started[-1]

    yield start
    for each in started:
        each.kill()
        print(each.err)


def test_commands_take_turns_whatever_ends_them(operator, space, journal, lock):
    in_background = f"({local_work(journal, hold=True)}) & echo $ONELANE_RUN; exit 7"
    first = lock("first", in_background)
    journal.wait_for("start first")
    canceled = lock("canceled", local_work(journal, hold=True, hold_cleanup=True))
    canceled.says(f"held by first (locked by system:serviceaccount:{space.namespace}:submitter on ")
    impatient = lock("impatient", local_work(journal))
    impatient.says("with 1 more ahead")
    impatient.process.send_signal(signal.SIGINT)
    last = lock("last", f"echo start last >> {journal.folder}/log; exec sleep 600")
    space.wait_for_queue("canceled", "last")

    first.says("the lock holds until its process group")
    journal.release("first")
    journal.wait_for("start canceled")
    space.cancel("canceled")
    journal.wait_for("signal canceled")
    space.wait("canceled", stop=bool)
    journal.release("canceled")
    journal.wait_for("start last")
    last.process.send_signal(signal.SIGTERM)

    assert [each.exit_code() for each in (first, canceled, impatient, last)] == [7, 3, 3, 128 + signal.SIGTERM]
    assert journal.lines == [
        "start first",
        "end first",
        "start canceled",
        "signal canceled",
        "end canceled",
        "start last",
    ]
    assert (first.out, canceled.out) == ("first\n", "")
    endings = space.endings("first", "canceled", "impatient", "last")
    assert endings == ["StepFailed", "CanceledByUser", "CanceledByUser", "StepFailed"]


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def test_a_lock_by_hand_holds_until_it_is_unlocked(start_operator, space, onelane, kubeconfig, monkeypatch):
    unheard = onelane("lock", "db", "--timeout", "500ms")
    assert (unheard.code, unheard.out) == (3, "")
    assert "no operator has answered" in unheard.err
    start_operator()

    taken = onelane("lock", "Prod DB", "--reason", "reindex\x1b[2J")
    (name,) = taken.out.splitlines()
    assert (taken.code, onelane("lock", "prod db", "--queue", "none").code) == (0, 3)
    assert "a name that is unused" in onelane("lock", "other", "--name", name).err
    assert "it is a lock" in onelane("rerun", name).err

    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    unasked = onelane("unlock", "prod db")
    assert unasked.code == 2
    assert re.search(rf"{name} has held .*:submitter on .*: reindex\\x1b\[2J\n.*pass --yes", unasked.err)
    monkeypatch.setattr("sys.stdin", Keyboard("n\n"))
    assert onelane("unlock", "prod db").code == 1
    assert onelane("lock", "prod db", "--queue", "none").code == 3
    monkeypatch.setattr("sys.stdin", Keyboard("y\n"))
    assert onelane("unlock", "prod db").out.endswith(f"Unlocked {name}.\n")

    brief = onelane("lock", "prod db", "--for", "300ms").out.strip()
    assert onelane("lock", "prod db", "--name", "named").code == 0
    assert [onelane("unlock", "named").code for _ in range(2)] == [0, 0]
    assert space.endings(name, brief, "named") == ["Succeeded"] * 3

    space.create("run", concurrency="jobs", podTemplate=NEVER_SCHEDULED)
    with Client(kubeconfig=kubeconfig).lock("code", name="block"):
        wait_until(lambda: {"run", "block"} <= {each["status"].get("holder") for each in space.groups()}, "holders")
        for reference in ("run", "jobs", "block", "code"):
            refused = onelane("unlock", reference, "--yes")
            assert refused.code == 2
            assert "unlock ends only a lock by hand" in refused.err


def test_a_lock_takes_several_groups_with_a_weight_and_a_priority(operator, space, onelane, kubeconfig):
    space.declare("pools", pattern="gpu-*", limit=3)
    client = Client(kubeconfig=kubeconfig)
    assert onelane("lock", "model", "gpu-a", "--weight", "2", "--name", "train").code == 0
    assert onelane("lock", "spare", "gpu-a", "--weight", "2", "--queue", "none").code == 3
    with client.lock("spare", "gpu-a"), pytest.raises(InvalidRequest, match="on the group 'gpu-a', and would wait"):
        client.lock(["other", "GPU-A"]).acquire()

    def work(lock):
        with lock:
            order.append(lock.name)

    order = []
    with ThreadPoolExecutor() as threads:
        for name, priority in (("usual", None), ("urgent", 5)):
            lock = client.lock(f"for-{name}", "gpu-a", weight="all", priority=priority, name=name, timeout=120)
            threads.submit(work, lock)
            wait_until(lambda name=name: name in str([each["status"].get("queue") for each in space.groups()]), name)
        unlocked = onelane("unlock", "gpu-a", "--yes")

    assert "train has held the groups 'model' and 'gpu-a'" in unlocked.err
    assert order == ["urgent", "usual"]


class Shell:
    """An interactive bash on a terminal of its own."""

    def __init__(self, kubeconfig):
        self._keys, screen = pty.openpty()
        env = {"PATH": f"{ONELANE.parent}:{os.environ['PATH']}", "KUBECONFIG": str(kubeconfig), "TERM": "dumb"}
        argv = ["setsid", "--ctty", "bash", "--norc", "--noediting", "-i"]
        self.process = subprocess.Popen(argv, stdin=screen, stdout=screen, stderr=screen, env=env | {"HISTFILE": ""})
        os.close(screen)
        self.shown, self._read_to = "", 0
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with contextlib.suppress(OSError):
            while chunk := os.read(self._keys, 4096):
                self.shown += chunk.decode()

    def type(self, keys, *, then):
        os.write(self._keys, keys.encode())
        found = wait_until(lambda: re.compile(then).search(self.shown, self._read_to), f"{then!r} on the terminal")
        self._read_to = found.end()


@pytest.fixture
def shell(kubeconfig):
    started = Shell(kubeconfig)
    yield started
    started.process.send_signal(signal.SIGHUP)
    started.process.wait()
    print(started.shown)


# It prints no word as it is typed, so that the terminal's echo is never taken for its output.
ASKING = "sh -c " + shlex.quote('echo "rea""dy"; while read answer; do echo "got $answer"; done')
EXIT_CODE = 'echo "code $?"\n'


def test_the_command_has_the_terminal(operator, space, shell):
    shell.type(f"onelane lock db --name asking -- {ASKING}\n", then="ready")
    shell.type("yes\n", then="got yes")
    shell.type("\x1a", then="Stopped")
    shell.type(EXIT_CODE, then=f"code {128 + signal.SIGTSTP}")
    assert not space.status("asking").get("finishedAt")
    shell.type("fg\nagain\n", then="got again")
    shell.type("\x03", then=r"bash\S*[$#] ")
    shell.type(EXIT_CODE, then="code 130")
    assert space.endings("asking") == ["StepFailed"]


@pytest.mark.slow
def test_the_terminal_is_shared_with_a_pipeline_and_a_suspended_command_learns_of_a_cancel(operator, space, shell):
    shell.type(f"onelane lock db --name piped -- {ASKING} | cat\n", then="ready")
    shell.type("yes\n", then="got yes")
    shell.type("\x1a", then="Stopped")
    space.cancel("piped")
    assert space.wait("piped", stop=bool)["phase"] == "Running"
    shell.type('fg; echo "code $?"\n', then=r"was canceled[\s\S]*code \d")
    assert space.endings("piped") == ["CanceledByUser"]

    pager = """(read line; read key < /dev/tty; echo "$line $key")"""
    shell.type(f"""onelane lock db -- sh -c 'echo paged; echo "rea""dy" >&2; sleep 600' | {pager}\n""", then="ready")
    shell.type("q\n", then="paged q")
    shell.type("\x03", then=r"bash\S*[$#] ")
    shell.type('echo "code ${PIPESTATUS[0]}"\n', then="code 130")

    shell.type(f"set -b; onelane lock db -- {ASKING} &\n", then="Stopped")
    shell.type("fg\nlate\n", then="got late")
    shell.type("\x04", then=r"bash\S*[$#] ")
    shell.type(EXIT_CODE, then="code 0")


@pytest.mark.slow
def test_a_lock_within_a_lock_on_the_same_group_is_refused(operator, journal, lock, kubeconfig):
    inner = f"{ONELANE} lock --kubeconfig {kubeconfig}"
    outer = lock("outer", f"{inner} cache -- sh -c 'echo middle; {inner} DB -- echo inner'")

    assert (outer.exit_code(), outer.out) == (2, "middle\n")
    assert "already runs under the lock outer" in outer.err


@pytest.mark.slow
def test_a_killed_client_keeps_its_group_until_it_is_abandoned(operator, space, journal, lock, onelane):
    holder = lock("holder", local_work(journal, hold=True))
    journal.wait_for("start holder")
    waiter = lock("waiter", local_work(journal))
    space.wait_for_queue("waiter")
    patient = lock("patient", local_work(journal))
    space.wait_for_queue("waiter", "patient")
    holder.kill()
    waiter.kill()

    assert space.endings("waiter") == ["ClientLost"]
    assert "--abandon" in space.wait("holder", lock=lambda lock: "silentSince" in lock)["message"]
    assert onelane("cancel", "holder").code == 0
    space.wait("holder", stop=bool)
    journal.release("holder")
    journal.wait_for("end holder")
    assert journal.started == ["holder"]

    assert onelane("cancel", "holder", "--abandon").code == 0
    assert patient.exit_code() == 0
    assert journal.lines == one_after_another("holder", "patient")


@pytest.mark.slow
def test_a_holder_that_is_cut_off_goes_on_and_says_how_to_free_its_group(operator, space, journal, lock, tmp_path):
    with BadLine(space.cluster, tmp_path) as line:
        holder = lock("holder", local_work(journal, hold=True), kubeconfig=line.kubeconfig)
        journal.wait_for("start holder")
        waiter = lock("waiter", local_work(journal, hold=True), kubeconfig=line.kubeconfig)
        space.wait_for_queue("waiter")
        line.cut()
        holder.says("the work goes on and the group stays held")
        journal.release("holder")
        holder.says(f"stays held until you run: onelane cancel holder -n {space.namespace}")
        assert journal.started == ["holder"]

        # The watches stay dead, so the waiter learns of its turn from a heartbeat.
        line.is_down = False
        assert holder.exit_code() == 0
        journal.wait_for("start waiter")
        line.cut()
        journal.release("waiter")
        waiter.says("cannot release waiter yet")
        waiter.process.send_signal(signal.SIGINT)
        assert waiter.exit_code() == 0
        assert "waiter was NOT released" in waiter.err

    assert journal.lines == one_after_another("holder", "waiter")
    assert (space.endings("holder"), space.status("waiter")["phase"]) == (["Succeeded"], "Running")


@pytest.mark.slow
def test_the_manuals_credentials_can_lock_and_start_no_pod(start_operator, space, monkeypatch, capsys, tmp_path):
    page = (tools.CHECKOUT / "docs/locks.md").read_text()
    guests = f"{space.namespace}-locks"
    setup = page.partition("## Credentials that may only lock")[2].split("```")
    commands, declaration = setup[1].removeprefix("sh"), setup[3].removeprefix("yaml")
    role = f"{guests}-submitter"
    rules = shipped_rules(("ClusterRole", "onelane-submitter"))
    grant(space, "ClusterRole", role, rules)
    commands = re.sub(r"\blocks\b", guests, commands).replace("onelane-submitter", role)
    subprocess.run(["sh", "-ec", commands], env=space.cluster.env, check=True)
    space.kubectl(
        "apply", "-f-", input=re.sub(r"\blocks\b", guests, declaration).replace("prod}", f"{space.namespace}}}")
    )
    start_operator("-n", guests)
    login = ("-n", guests, "--as", f"system:serviceaccount:{guests}:ci")
    onelane = in_process(monkeypatch, capsys, *login)
    guest = ("prod-db", "--group-namespace", space.namespace)

    assert onelane("lock", *guest, "--name", "guest").code == 0
    home = in_process(monkeypatch, capsys, "-n", space.namespace)
    assert home("lock", "prod-db", "--queue", "none").code == 3
    waiter = Locker(space.cluster.kubeconfig, tmp_path, "waiter", "echo ran", *login, *guest[1:], group=guest[0])
    waiter.says(f"held by guest ({guests})")
    assert onelane("unlock", *guest, "--yes").code == 0
    assert (waiter.exit_code(), waiter.out) == (0, "ran\n")

    run = onelane("submit", *TRAIN, "-o", "name").out.strip().partition("/")[2]
    theirs = Space(space.cluster, guests)
    theirs.wait(run, message=lambda message: "exceeded quota" in message)
    assert not theirs.pods(run)
    space.cluster.kubectl("delete", "clusterrole,clusterrolebinding", role)
    space.cluster.kubectl("delete", "namespace", guests, "--wait=false")
