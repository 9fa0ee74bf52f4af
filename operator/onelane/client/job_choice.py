"""Joins a command's arguments and its --job flags, either of which may be written RUN/JOB."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.objects import Run
from onelane.client.errors import InvalidRequest
from onelane.client.references import RunOrJob
from onelane.client.spellings import readings, reference_to, without_kind


class Choice(NamedTuple):
    run: Run
    # Ids of jobs and keys of legs. With none, the whole run is meant.
    jobs: list[str]


def names_its_run(flag: str) -> bool:
    """No job's id has a slash."""
    return "/" in flag


def choose(subjects: Sequence[RunOrJob], flags: Sequence[str]) -> list[Choice]:
    """Each run once. A whole run is chosen only if it was named without a job, and there is no flag."""
    runs = {run.uid: run for run in (Run.read(each.body) for each in subjects)}
    for flag in filter(names_its_run, flags):
        if runs and not any(_job_in(flag, run) for run in runs.values()):
            named = " or ".join(run.name for run in runs.values())
            raise InvalidRequest(f"--job: {quoted(flag)} names no job of {named}")
    return [
        Choice(run, _jobs(run, [each.job for each in subjects if each.body["metadata"]["uid"] == uid], flags))
        for uid, run in runs.items()
    ]


def runs_mentioned(texts: Collection[str]) -> set[str]:
    return {without_kind(reading.run) for text in texts for reading in readings(text) if reading.job}


def _jobs(run: Run, named: Sequence[str | None], flags: Sequence[str]) -> list[str]:
    if not flags:
        return [] if None in named else list(dict.fromkeys(filter(None, named)))
    flagged = list(dict.fromkeys(job for flag in flags if (job := _job_in(flag, run)) is not None))
    if not flagged:
        raise InvalidRequest(f"--job names no job of {run.name}; leave that run out, or name one of its jobs")
    for job in filter(None, named):
        # A flag may narrow a matrix down to a leg.
        if other := next((each for each in flagged if job not in (each, names.job_id_of(each))), None):
            raise InvalidRequest(f"{reference_to(run.name, job)} is a job already, and --job names {quoted(other)}")
    return flagged


def _job_in(flag: str, run: Run) -> str | None:
    if not names_its_run(flag):
        return flag
    own = (each for each in readings(flag) if each.job and each.namespace in (None, run.namespace))
    return next((each.job for each in own if without_kind(each.run) == run.name), None)
