"""Judges by the lines that the steps, the pods of ordinary Jobs and the commands under locks wrote."""

import collections
from dataclasses import dataclass
from typing import NamedTuple

OUTSIDE = "outside"


@dataclass(frozen=True)
class Work:
    """A run's job, an ordinary Job or a lock's command, and the member that it counts as in each of its groups."""

    run: str
    job: str
    members: dict[str, str]
    fails: bool
    steps: int = 1
    kind: str = "run"
    # How many of an ordinary Job's pods must succeed.
    completions: int = 1
    # Whether its group never listed its namespace.
    is_stranger: bool = False

    @property
    def who(self):
        return f"{self.run}.{self.job}"


class Note(NamedTuple):
    # "start", "signal" or "end", or "killed" by a reboot.
    what: str
    # The job, as run.job.
    who: str
    step: int
    # For a command, its lock.
    pod: str
    # "gated" or "ungated", as the pod was born, or OUTSIDE for a command.
    born: str


def read(lines):
    return [Note(what, who, int(step), pod, born) for what, who, step, pod, born in map(str.split, lines)]


def with_reboots(notes, reboots):
    """Adds the end that a step could not note itself. `reboots` has the number of notes before each."""
    whole, executing = [], {}
    for count, note in enumerate(notes, start=1):
        whole.append(note)
        if note.what == "start" and note.born != OUTSIDE:
            executing[note.pod] = note
        elif note.what == "end":
            executing.pop(note.pod, None)
        if count in reboots:
            whole += [each._replace(what="killed") for each in executing.values()]
            executing.clear()
    return whole


def ungated_replacements(notes, tampered):
    """The pods that no operator can hold back: the Job controller made them for a pod that it no longer knew."""
    return {note.pod for note in notes if note.born == "ungated" and tampered.get(note.who, note.pod) != note.pod}


def overlaps(notes, work, limits):
    """A member executes from the first start of its steps until the last of them has ended."""
    by_who = {each.who: each for each in work}
    ends = {(note.pod, note.step): at for at, note in enumerate(notes) if note.what in ("end", "killed")}
    spans = collections.defaultdict(dict)
    for start, note in enumerate(notes):
        if note.what == "start":
            end = ends.get((note.pod, note.step), len(notes))
            for group, member in by_who[note.who].members.items():
                first, last = spans[group].get(member, (start, end))
                spans[group][member] = (first, max(last, end))
    for group, members in spans.items():
        for start, _ in members.values():
            executing = [member for member, (first, last) in members.items() if first <= start <= last]
            if len(executing) > limits[group]:
                yield f"{executing} in {group}"


def double_starts(notes, work):
    """An ordinary Job may start as often as it likes."""
    once = {each.who for each in work if each.kind != "job"}
    starts = (f"step {note.step} of {note.who}" for note in notes if note.what == "start" and note.who in once)
    return [step for step, count in collections.Counter(starts).items() if count > 1]


def trespasses(notes, work):
    return sorted({each.who for each in work if each.is_stranger} & {note.who for note in notes})


def false_greens(notes, work, statuses, also_green=(), deleted_pods=()):
    """Work is done if each of its steps ended before a signal or a reboot reached it.

    `statuses` are by member. `also_green` has the Jobs that are complete, and the locks whose clients exited 0.
    """
    first_word = {}
    for note in notes:
        if note.what != "start":
            first_word.setdefault((note.who, note.step), note.what)
    completions = _completions(notes, deleted_pods)
    for each in work:
        status = statuses.get(each.run, {})
        phases = (status.get("phase"), status.get("jobs", {}).get(each.job, {}).get("phase"))
        if each.kind == "job":
            is_done = len(completions[each.who]) >= each.completions
        else:
            is_done = all(first_word.get((each.who, number + 1)) == "end" for number in range(each.steps))
        if ("Succeeded" in phases or each.run in also_green) and (each.fails or not is_done):
            yield each.who


def _completions(notes, deleted_pods):
    """By ordinary Job, the pods that did its work. Kubernetes may count one that a user deleted and that exited 0."""
    pods, last_word = collections.defaultdict(set), {}
    for note in notes:
        if (note.what, note.step) == ("end", 1) and (last_word.get(note.pod) == "start" or note.pod in deleted_pods):
            pods[note.who].add(note.pod)
        last_word[note.pod] = note.what
    return pods
