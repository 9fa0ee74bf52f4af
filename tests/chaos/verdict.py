"""Judges by the lines that the steps wrote."""

import collections
from typing import NamedTuple


class Note(NamedTuple):
    # "start", "signal" or "end", or "killed" by a reboot.
    what: str
    # The job, as run.job.
    who: str
    step: int
    pod: str
    # Whether the pod was born with its gate.
    gated: bool


def read(lines):
    return [Note(what, who, int(step), pod, born == "gated") for what, who, step, pod, born in map(str.split, lines)]


def with_reboots(notes, reboots):
    """Adds the end that a step could not note itself. `reboots` has the number of notes before each."""
    whole, executing = [], {}
    for count, note in enumerate(notes, start=1):
        whole.append(note)
        if note.what == "start":
            executing[note.pod] = note
        elif note.what == "end":
            executing.pop(note.pod, None)
        if count in reboots:
            whole += [each._replace(what="killed") for each in executing.values()]
            executing.clear()
    return whole


def ungated_replacements(notes, tampered):
    """The pods that no operator can hold back: the Job controller made them for a pod that it no longer knew."""
    return {note.pod for note in notes if not note.gated and tampered.get(note.who, note.pod) != note.pod}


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


def double_starts(notes):
    starts = collections.Counter(f"step {note.step} of {note.who}" for note in notes if note.what == "start")
    return [step for step, count in starts.items() if count > 1]


def false_greens(notes, work, statuses):
    """`statuses` are by run name. Work is done if each of its steps ended before a signal or a reboot reached it."""
    first_word = {}
    for note in notes:
        if note.what != "start":
            first_word.setdefault((note.who, note.step), note.what)
    for each in work:
        status = statuses.get(each.run, {})
        phases = (status.get("phase"), status.get("jobs", {}).get(each.job, {}).get("phase"))
        is_done = all(first_word.get((each.who, number + 1)) == "end" for number in range(each.steps))
        if "Succeeded" in phases and (each.fails or not is_done):
            yield each.who
