"""A file that steps append to, so that exclusion is judged by what really ran and not by any status."""

from hack.cluster import wait_until

_WORK = """
note() {{ echo "$1 $WHO" >> /journal/log; }}
trap 'note signal; {cleanup}; note end; exit 0' TERM
note start
{body}
note end
exit {exit_code}
"""
_UNTIL_RELEASED = 'until [ -e "/journal/release-$WHO" ] || [ -e /journal/release-all ]; do sleep 0.2; done'


def noted_work(*, hold=False, seconds=0.2, cleanup=0, hold_cleanup=False, exit_code=0):
    """A script that notes its start and its end under the name in $WHO.

    With `hold` it works until it is released. With `hold_cleanup` it also goes on until then after a signal.
    """
    body = _UNTIL_RELEASED if hold else f"sleep {seconds}"
    cleanup = _UNTIL_RELEASED if hold_cleanup else f"sleep {cleanup}"
    return _WORK.format(body=body, cleanup=cleanup, exit_code=exit_code)


class Journal:
    def __init__(self, cluster, name):
        self.folder = cluster.shared_dir / name
        self.folder.mkdir()
        self.folder.chmod(0o777)
        self._volume = {"name": "journal", "hostPath": {"path": f"{cluster.shared_dir_on_node}/{name}"}}

    def job(self, who, *, hold=False, seconds=0.2, cleanup=0, hold_cleanup=False, exit_code=0, **job):
        """A job of one step that does `noted_work`."""
        text = noted_work(hold=hold, seconds=seconds, cleanup=cleanup, hold_cleanup=hold_cleanup, exit_code=exit_code)
        return self.script(text, env={"WHO": who}, **job)

    def script(self, text, **job):
        """A job of one step that has the journal's folder at /journal."""
        return {
            "steps": [{"run": text}],
            "podTemplate": {"spec": {"volumes": [self._volume]}},
            "stepTemplate": {"volumeMounts": [{"name": "journal", "mountPath": "/journal"}]},
            **job,
        }

    def release(self, who="all"):
        (self.folder / f"release-{who}").touch()

    @property
    def lines(self):
        log = self.folder / "log"
        return log.read_text().splitlines() if log.exists() else []

    @property
    def started(self):
        return [line.removeprefix("start ") for line in self.lines if line.startswith("start ")]

    def wait_for(self, *lines):
        wait_until(lambda: set(lines) <= set(self.lines), f"{lines} in the journal")

    def most_at_once(self, among=lambda who: True):
        running = most = 0
        for what, _, who in (line.partition(" ") for line in self.lines):
            if among(who):
                running += {"start": 1, "end": -1}.get(what, 0)
                most = max(most, running)
        return most


def one_after_another(*members):
    return [f"{what} {who}" for who in members for what in ("start", "end")]
