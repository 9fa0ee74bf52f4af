"""Judges by the lines that the steps, the pods of ordinary Jobs and the commands under locks wrote."""

import collections
import itertools
import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from hack.harness.space import FINAL

OUTSIDE = "outside"
# For how many seconds an operator that was frozen or cut off may still go by a limit that has been replaced.
STALENESS = 30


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
    # How many attempts may follow the first, and after which ends.
    retries: int = 0
    retry_reasons: tuple[str, ...] = ()
    # How many of the first attempts are written to fail or to hang.
    doomed_attempts: int = 0
    # By group, the weights other than 1.
    weights: dict[str, int | str] = field(default_factory=dict)
    has_priority: bool = False
    # By the monotonic clock, and no later than its creation.
    submitted_at: float = 0

    @property
    def who(self):
        return f"{self.run}.{self.job}"

    @property
    def has_list(self):
        return len(set(self.members.values())) < len(self.members)

    @property
    def is_nested(self):
        """Whether it waits for groups of its own while its run holds others."""
        return len(set(self.members.values())) > 1


class Limit(NamedTuple):
    places: int
    # How many lines the journal had just before it was written.
    since_line: int = 0
    # By the monotonic clock.
    replaced_at: float = math.inf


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
    # As the step read it from its environment.
    attempt: int = 1
    # How many lines the journal had before it.
    line: int = 0


def read(lines):
    """Only the steps of a run note their attempt."""
    return [
        Note(what, who, int(step), pod, born, *map(int, attempt), line=line)
        for line, (what, who, step, pod, born, *attempt) in enumerate(map(str.split, lines))
    ]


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
    ungated = (note for note in notes if note.born == "ungated")
    return {note.pod for note in ungated if tampered.get((note.who, note.attempt), note.pod) != note.pod}


def overlaps(notes, work, limits):
    """`limits` has every `Limit` that each group has had.

    Lowering one stops nobody. But the last of those who execute together was granted after they had all been
    submitted, so they must fit a limit from between then and now.
    """
    for group, line, together in crowds(notes, work):
        submitted_at = max(each.submitted_at for each in together.values())
        recent = (each for each in limits[group] if submitted_at <= each.replaced_at + STALENESS)
        limit = max(each.places for each in recent if each.since_line <= line)
        weights = (each.weights.get(group, 1) for each in together.values())
        # Where a weight counts as the whole limit, it leaves no room for a second member either.
        if sum(math.inf if weight == "all" else weight for weight in weights) > limit:
            yield f"{list(together)} in {group}"


def crowds(notes, work):
    """Each start beside others: the group, the journal's line, and by member the work of all who then execute.

    A member executes from the first start of its steps until the last of them has ended, also between attempts.
    """
    by_who = {each.who: each for each in work}
    for group, members in _spans(notes, lambda note: by_who[note.who].members).items():
        for start, _ in members.values():
            firsts = {member: first for member, (first, last) in members.items() if first <= start <= last}
            if len(firsts) > 1:
                yield group, notes[start].line, {member: by_who[notes[at].who] for member, at in firsts.items()}


def needless_deadlocks(work, statuses):
    """A true cycle passes through a run that holds groups while its job waits. The message names the cycle's runs."""
    nested = {each.run for each in work if each.is_nested}
    for name, status in statuses.items():
        ends = [end for each in (status, *status.get("jobs", {}).values()) for end in (each, each.get("stop", {}))]
        messages = [end.get("message", "") for end in ends if end.get("reason") == "Deadlock"]
        if messages and not nested & {name, *re.findall(r"[\w-]+", " ".join(messages))}:
            yield f"{name}: {messages[0]}"


def overlapping_attempts(notes):
    """Each attempt of a job has ended before any with a higher number starts."""
    for who, attempts in _spans(notes, lambda note: {note.who: note.attempt}).items():
        for (earlier, (_, end)), (later, (start, _)) in itertools.combinations(sorted(attempts.items()), 2):
            if start < end:
                yield f"attempts {earlier} and {later} of {who}"


def double_starts(notes, work):
    """An ordinary Job may start as often as it likes."""
    once = {each.who for each in work if each.kind != "job"}
    starts = (note for note in notes if note.what == "start" and note.who in once)
    counts = collections.Counter(f"step {note.step} of {note.who}, attempt {note.attempt}" for note in starts)
    return [step for step, count in counts.items() if count > 1]


def wrong_retries(notes, work, statuses):
    """Attempts that the job did not ask for, or that its status does not own up to."""
    executed = _last_attempts(notes)
    for each in work:
        job = _job_status(each, statuses)
        counted = job.get("attempt", 1)
        if (last := max(executed[each.who], counted)) > each.retries + 1:
            yield f"{each.who} came to attempt {last}, with a limit of {each.retries} retries"
        if job.get("phase") in FINAL and executed[each.who] > counted:
            yield f"{each.who} executed attempt {executed[each.who]}, and its status counts {counted}"
        for earlier in job.get("earlierAttempts", []):
            if earlier["reason"] not in each.retry_reasons:
                yield f"{each.who} was retried after {earlier['reason']}"


def missed_retries(work, statuses, deleted_runs=()):
    """Jobs that gave up with attempts left, in a run that nothing had stopped."""
    for each in work:
        job = _job_status(each, statuses)
        is_stopped = each.run in deleted_runs or {"stop", "cancel"} & statuses.get(each.run, {}).keys()
        if job.get("reason") in each.retry_reasons and job.get("attempt", 1) <= each.retries and not is_stopped:
            yield f"{each.who} ended {job['reason']} in attempt {job.get('attempt', 1)}"


def trespasses(notes, work):
    return sorted({each.who for each in work if each.is_stranger} & {note.who for note in notes})


def false_greens(notes, work, statuses, also_green=(), deleted_pods=()):
    """Work is done if each step of its last attempt ended before a signal or a reboot reached it.

    `statuses` are by member. `also_green` has the Jobs that are complete, and the locks whose clients exited 0.
    """
    first_word = {}
    for note in notes:
        if note.what != "start":
            first_word.setdefault((note.who, note.attempt, note.step), note.what)
    completions, executed = _completions(notes, deleted_pods), _last_attempts(notes)
    for each in work:
        job = _job_status(each, statuses)
        phases = (statuses.get(each.run, {}).get("phase"), job.get("phase"))
        last = max(executed[each.who], job.get("attempt", 1))
        if each.kind == "job":
            is_done = len(completions[each.who]) >= each.completions
        else:
            is_done = all(first_word.get((each.who, last, number + 1)) == "end" for number in range(each.steps))
        is_doomed = each.fails or last <= each.doomed_attempts
        if ("Succeeded" in phases or each.run in also_green) and (is_doomed or not is_done):
            yield each.who


def _spans(notes, places_of):
    """By place and then by occupant, the positions of its first start and its last end.

    `places_of` gives, for a step's note, the occupant that it counts as in each place.
    """
    ends = {(note.pod, note.step): at for at, note in enumerate(notes) if note.what in ("end", "killed")}
    spans = collections.defaultdict(dict)
    for start, note in enumerate(notes):
        if note.what == "start":
            end = ends.get((note.pod, note.step), len(notes))
            for place, occupant in places_of(note).items():
                first, last = spans[place].get(occupant, (start, end))
                spans[place][occupant] = (first, max(last, end))
    return spans


def _last_attempts(notes):
    """By job, the highest attempt that executed, or 0."""
    last = collections.Counter()
    for note in notes:
        last[note.who] = max(last[note.who], note.attempt)
    return last


def _job_status(work, statuses):
    return statuses.get(work.run, {}).get("jobs", {}).get(work.job, {})


def _completions(notes, deleted_pods):
    """By ordinary Job, the pods that did its work. Kubernetes may count one that a user deleted and that exited 0."""
    pods, last_word = collections.defaultdict(set), {}
    for note in notes:
        if (note.what, note.step) == ("end", 1) and (last_word.get(note.pod) == "start" or note.pod in deleted_pods):
            pods[note.who].add(note.pod)
        last_word[note.pod] = note.what
    return pods
