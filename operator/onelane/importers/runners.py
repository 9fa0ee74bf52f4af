"""Turns a job's runner into the templates that `--runner` gives for it."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import reduce

from onelane.api.fields import InvalidSpec, Json
from onelane.errors import CommandError
from onelane.expressions import to_text
from onelane.importers.manifest import with_octal_modes
from onelane.importers.node import Node
from onelane.importers.parse import parse_documents
from onelane.importers.scopes import is_switched_off, leg_scopes
from onelane.importers.spelling import did_you_mean
from onelane.importers.translation import Translation
from onelane.plan.plan import Plan
from onelane.plan.scope import Scope
from onelane.plan.templates import merge

_TEMPLATES = ("podTemplate", "stepTemplate", "jobTemplate")
# Beside a label that says more, these ask for nothing that a pod lacks.
_USUAL_LABELS = {"self-hosted", "linux", "x64"}
_MAX_LISTED = 5


def runner_files(given: Sequence[str]) -> dict[str, str]:
    """From NAME=FILE. The last = counts, since labels and expressions can have their own."""
    files = {}
    for text in given:
        name, _, file = text.rpartition("=")
        if not (name.strip() and file):
            raise CommandError(f"--runner takes NAME=FILE, not {text[:80]!r}")
        files[name] = file
    return files


def parse_runner(content: bytes, file: str) -> Node:
    documents = parse_documents(content, file)
    if len(documents) != 1 or not (isinstance(documents[0].content, dict) and documents[0].content):
        raise CommandError(f"{file}: a runner's file must be one map with a podTemplate, a stepTemplate or both")
    for key, template in documents[0].mapping().items():
        if key not in _TEMPLATES:
            hint = did_you_mean(key, _TEMPLATES) or "; a runner's settings go under podTemplate or stepTemplate"
            raise template.error(f"unknown key{hint}")
        template.mapping()
    return with_octal_modes(documents[0])


def with_runners(spec: Node, plan: Plan, given: Mapping[str, Node], translation: Translation) -> Node:
    """The spec itself if no job gets a runner."""
    runners = {name.strip().lower(): templates for name, templates in given.items()}
    jobs, used = {}, set()
    dropped: dict[str, Node] = {}
    for job_id, place in translation.runners.items():
        scopes: list[Scope | None] = [*leg_scopes(plan, job_id)] or [None]
        legs = [_labels(place.value, scope, runners) for scope in scopes]
        used |= {label.lower() for labels in legs for label in labels}
        if all(map(is_switched_off, plan.spec.jobs[job_id].steps)):
            continue
        chosen = [[runners[label.lower()] for label in labels if label.lower() in runners] for labels in legs]
        if any([each.file for each in files] != [each.file for each in chosen[0]] for files in chosen):
            raise _legs_differ(place, scopes, runners)
        if chosen[0]:
            jobs[job_id] = spec["jobs"][job_id].having(**_merged(chosen[0]))
        # A job has one set of templates, so what differs by leg is best named by its expression.
        named = _labels(place.value, scopes[0], [*runners, *map(str.lower, _varying(place, scopes, runners))])
        if any(_dropped(labels, runners) for labels in legs):
            dropped |= {name: place for name in _dropped(named, runners) if name not in dropped}
        if all(_is_windows(_labels(place.value, scope, ())) for scope in scopes):
            translation.on_windows.append(job_id)
    _note_windows(spec["jobs"], plan, translation)
    if dropped:
        flags = " ".join(f"--runner {shlex.quote(name)}=FILE" for name in list(dropped)[:_MAX_LISTED])
        more = f" and {len(dropped) - _MAX_LISTED} more" * (len(dropped) > _MAX_LISTED)
        note = f"dropped, so nothing asks for that runner's nodes and resources; pass {flags}{more}"
        translation.notes.add(next(iter(dropped.values())), note)
    for name in (name for name in given if name.strip().lower() not in used):
        translation.notes.add(
            spec["jobs"], f"--runner {name} is the runner of no job{did_you_mean(name, sorted(used))}"
        )
    return spec.having(jobs=spec["jobs"].mapping() | jobs) if jobs else spec


def _labels(runner: Json, scope: Scope | None, runners: Collection[str]) -> list[str]:
    """Of a name, a list, or GitHub's map of group and labels. An expression that gives none counts as its own text."""
    if isinstance(runner, dict | list):
        items = runner.values() if isinstance(runner, dict) else runner
        return [label for item in items for label in _labels(item, scope, runners)]
    text = to_text(runner).strip()
    with suppress(InvalidSpec):
        if scope and text.lower() not in runners and scope.knows(text, ""):
            return _labels(scope.value(text, ""), None, runners) or list(filter(None, [text]))
    return [text] if text else []


def _varying(place: Node, scopes: Sequence[Scope | None], runners: Collection[str]) -> list[str]:
    """The labels, as they are written, that are not the same for all legs."""
    written = _labels(place.value, None, ())
    return [label for label in written if len({tuple(_labels(label, scope, runners)) for scope in scopes}) > 1]


def _dropped(labels: list[str], runners: Mapping[str, Node]) -> list[str]:
    telling = [label for label in labels if label.lower() not in _USUAL_LABELS or label.lower() in runners]
    return [label for label in telling or labels[:1] if label.lower() not in runners]


def _merged(files: list[Node]) -> dict[str, Node]:
    templates = {}
    for key in _TEMPLATES:
        if nodes := [file[key] for file in files if file[key]]:
            templates[key] = _placed(reduce(merge, (node.value for node in nodes)), nodes)
    return templates


def _placed(value: Json, sources: list[Node]) -> Node:
    """A merged value with each part at its line in the last file that has it, for the sake of errors."""
    last = sources[-1]
    if isinstance(value, dict):
        parts = {key: _placed(item, [s[key] for s in sources if key in s] or [last]) for key, item in value.items()}
        return last.holding(parts)
    if isinstance(value, list):
        items = [item for source in sources if isinstance(source.content, list) for item in source.content]
        return last.holding([next((item for item in items if item.value == each), each) for each in value])
    return last.holding(value)


def _legs_differ(place: Node, scopes: Sequence[Scope | None], runners: Collection[str]) -> CommandError:
    names = ", ".join(dict.fromkeys("+".join(_labels(place.value, scope, runners)) for scope in scopes))
    flags = " ".join(f"--runner {shlex.quote(label)}=FILE" for label in _varying(place, scopes, runners))
    return place.error(
        f"its legs run on {names[:200]}, but a job has one set of templates; split the job, or pass {flags} "
        "with a file whose strings read matrix"
    )


def _is_windows(labels: list[str]) -> bool:
    return any(label.lower().startswith("windows") for label in labels)


def _note_windows(jobs: Node, plan: Plan, translation: Translation) -> None:
    on_windows = translation.on_windows
    # The flag would hand the scripts of all other jobs to PowerShell too.
    way = "pass --shell pwsh" if len(on_windows) == len(jobs.mapping()) else "set shell: pwsh in the job's defaults.run"
    note = f"on Windows this is a script for PowerShell, but here it is one for sh; {way}"
    for job_id in on_windows:
        job = plan.spec.jobs[job_id]
        for step, place in zip(job.steps, jobs[job_id]["steps"].sequence(), strict=True):
            if not (step.shell or is_switched_off(job, step)):
                translation.notes.add(place["run"], note)
