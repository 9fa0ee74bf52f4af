"""Whoever is on call during the storm: pauses groups and promotes waiters with the real commands, and edits limits."""

import collections
import subprocess
import time

_LIMITS = (1, 2, 3, 4)


class OnCall:
    def __init__(self, cluster, namespaces, dice, end_after, log_file):
        self.deeds = collections.Counter()
        # The groups' keys.
        self.paused = set()
        self.failures = []
        self.seconds_spent = 0
        self._cluster = cluster
        self._namespaces = namespaces
        self._dice = dice
        self._end_after = end_after
        self._log_file = log_file

    def catch_up(self, count, runs, waiters):
        """Tries each deed that was done fewer times than this. `waiters` has the keys of each one's groups."""
        living = {self._namespaces.key(group): group for group in self._namespaces.groups}
        waits = [(member, key) for member, keys in waiters.items() for key in sorted(keys & living.keys())]
        # A pause or a new limit matters most to a member that has some of its groups.
        aims = [*living, *(key for member, key in waits if len(waiters[member]) > 1 for _ in range(5))]
        if self.deeds["pause"] < count and (keys := [key for key in aims if key not in self.paused]):
            self.pause(self._dice.choice(keys))
        if self.deeds["promotion"] < count and waits:
            member, key = self._dice.choice([wait for wait in waits if wait[1] in self.paused] or waits)
            self._promote(runs[member.partition(".")[0]]["metadata"], key)
        declared = (living[key] for key in aims if living[key].policy is not None)
        groups = [group for group in declared if group.name not in self._namespaces.edited_limits]
        if self.deeds["edit of a limit"] < count and groups:
            self._edit_limit(self._dice.choice(groups))

    def pause(self, key):
        namespace, group = key.split("/")
        deletions = self._namespaces.deletions[key]

        def resume():
            # A namespace or a group's object that was deleted has taken the pause with it.
            if namespace in (space.namespace for space in self._namespaces.spaces):
                self._command("resume", group, "-n", namespace, may_refuse=self._namespaces.deletions[key] > deletions)
            self.paused.remove(key)

        self.paused.add(key)
        self.deeds["pause"] += self._command("pause", group, "-n", namespace, "--reason", "chaos")
        self._end_after(self._dice.uniform(2, 8), resume)

    def _promote(self, run, key):
        """It is refused if the run no longer waits by then."""
        is_through = key in self.paused and self._dice.random() < 0.7
        namespace, group = key.split("/")
        flags = ["-n", run["namespace"], "--group", group, "--group-namespace", namespace, "--reason", "chaos"]
        flags += ["--through-pause"] if is_through else []
        if self._command("promote", run["name"], *flags, may_refuse=True):
            self.deeds["promotion"] += 1
            self.deeds["promotion through a pause"] += is_through

    def _edit_limit(self, group):
        def restore():
            del self._namespaces.edited_limits[group.name]
            self._namespaces.declare()

        others = [limit for limit in _LIMITS if limit != group.usual_limit]
        self._namespaces.edited_limits[group.name] = self._dice.choice(others)
        self._namespaces.declare()
        self.deeds["edit of a limit"] += 1
        self._end_after(self._dice.uniform(3, 15), restore)

    def _command(self, *words, may_refuse=False):
        """Returns whether it succeeded."""
        began, argv = time.monotonic(), ["onelane", *words]
        done = subprocess.run(argv, env=self._cluster.env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.seconds_spent += time.monotonic() - began
        story = f"{' '.join(argv)}: exit {done.returncode}\n{done.stdout}{done.stderr}"
        with self._log_file.open("a") as log:
            log.write(story)
        if "Traceback" in done.stderr or (done.returncode and not may_refuse):
            self.failures.append(story)
        return done.returncode == 0
