"""Real `onelane lock` processes, and the person who clears up after one that was killed."""

import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

from hack.cluster import wait_until
from hack.harness.api import ApiFailure
from hack.harness.journal import noted_work
from hack.harness.space import Space, is_unfinished
from onelane.api import names
from tests.chaos.verdict import OUTSIDE, read

# How long a command goes on once its client's silence is known, so that a wrong hand-over can show.
_OVERTIME = 4
# The command that takes the mark works until it is released, and its client is killed meanwhile.
_COMMAND = """WHO="{who}"
if mv /journal/mark /journal/marked-{name} 2>/dev/null; then {held}else {timed}fi
"""
_FLAGS = {"queue": "--queue", "namespace": "--group-namespace", "weight": "--weight", "priority": "--priority"}


@dataclass
class Client:
    name: str
    who: str
    space: Space
    process: subprocess.Popen
    silent_since: float | None = None


class Locks:
    def __init__(self, journal, logs):
        self.clients = []
        self.abandoned = set()
        self._journal = journal
        self._logs = logs
        self._killed = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for client in self.living():
            client.process.kill()
            client.process.wait()
        self._journal.release()
        with suppress(TimeoutError):
            wait_until(lambda: not any(map(self._executes, self.clients)), "the commands to end", timeout=10)

    def start(self, space, work, groups, settings, **timing):
        """`settings` are the fields of a block, and hold in all its groups."""
        who = f"{work.who} 1 {work.run} {OUTSIDE}"
        scripts = {"held": noted_work(hold=True), "timed": noted_work(exit_code=int(work.fails), **timing)}
        command = _COMMAND.format(who=who, name=work.run, **scripts).replace("/journal/", f"{self._journal.folder}/")
        argv = ["onelane", "lock", *groups, "-n", space.namespace, "--name", work.run]
        argv += ["--cancel-in-progress"] if settings.get("cancelInProgress") else []
        argv += [f"{flag}={settings[field]}" for field, flag in _FLAGS.items() if field in settings]
        with self._log_of(work.run).open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(
                [*argv, "--", "sh", "-c", command], env=space.cluster.env, start_new_session=True, **streams
            )
        self.clients.append(Client(work.run, who, space, process))

    def living(self):
        return [client for client in self.clients if client.process.poll() is None]

    def crashed(self):
        logs = (self._log_of(client.name) for client in self.clients)
        return [str(log) for log in logs if "Traceback" in log.read_text()]

    def kill(self, client):
        client.process.kill()
        if client.process.wait() == -signal.SIGKILL:
            self._killed.append(client)

    def mark_the_next_holder(self):
        (self._journal.folder / "mark").touch()

    def tend(self):
        for client in self.living():
            if (self._journal.folder / f"marked-{client.name}").exists():
                self.kill(client)
        self._killed = [client for client in self._killed if not self._clear_up(client)]

    def _clear_up(self, client):
        """Returns whether that is done. A waiter is left alone, as it must end by itself."""
        run = client.space.get(client.name)
        has_ended = run is None or not is_unfinished(run)
        if not (has_ended or run["status"].get("lock", {}).get("silentSince")):
            return False
        client.silent_since = client.silent_since or time.monotonic()
        if self._executes(client):
            if time.monotonic() > client.silent_since + _OVERTIME:
                self._journal.release(client.who)
            return False
        if not has_ended and names.ACCEPTED_ANNOTATION in run["metadata"].get("annotations", {}):
            # It may have ended and gone since it was read.
            with suppress(ApiFailure):
                client.space.cancel(client.name, "abandon")
                self.abandoned.add(client.name)
        return has_ended

    def _executes(self, client):
        return {note.what for note in read(self._journal.lines) if note.pod == client.name} & {"start", "end"} == {
            "start"
        }

    def _log_of(self, name):
        return self._logs / f"{name}.log"
