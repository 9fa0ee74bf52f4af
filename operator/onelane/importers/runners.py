"""Turns a job's runner into the templates that `--runner` gives for it."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce

from onelane.api.fields import InvalidSpec, Json
from onelane.errors import CommandError
from onelane.expressions import to_text
from onelane.importers.manifest import with_octal_modes
from onelane.importers.node import Node
from onelane.importers.parse import parse_documents
from onelane.importers.scopes import leg_scopes
from onelane.importers.spelling import did_you_mean
from onelane.importers.translation import Translation
from onelane.plan.plan import Plan
from onelane.plan.scope import Scope
from onelane.plan.templates import merge

_TEMPLATES = ("podTemplate", "stepTemplate", "jobTemplate")
# Beside a label that says more, these ask for nothing that a pod lacks.
_USUAL_LABELS = {"self-hosted", "linux", "x64"}
_MAX_LISTED = 5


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
    runners = {name.lower(): templates for name, templates in given.items()}
    jobs, used = {}, set()
    dropped: dict[str, Node] = {}
    for job_id, place in translation.runners.items():
        legs = [_labels(place.value, scope, runners) for scope in leg_scopes(plan, job_id)]
        legs = legs or [_labels(place.value, None, runners)]
        chosen = [[runners[label.lower()] for label in labels if label.lower() in runners] for labels in legs]
        if any([each.file for each in files] != [each.file for each in chosen[0]] for files in chosen):
            raise _legs_differ(place, legs)
        if chosen[0]:
            jobs[job_id] = spec["jobs"][job_id].having(**_merged(chosen[0]))
        used |= {label.lower() for labels in legs for label in labels}
        dropped = {name: place for labels in legs for name in _dropped(labels, runners)} | dropped
        _note_windows(spec["jobs"][job_id], legs, translation)
    if dropped:
        names = sorted(dropped, key=lambda name: dropped[name].line)
        flags = " ".join(f"--runner {shlex.quote(name)}=FILE" for name in names[:_MAX_LISTED])
        note = f"dropped, so the job gets any node and no resources; to choose them, pass {flags}"
        translation.notes.add(dropped[names[0]], note + f" and {len(names) - _MAX_LISTED} more" * (len(names) > 5))
    for name in (name for name in given if name.lower() not in used):
        translation.notes.add(spec["jobs"], f"--runner {name} is the runner of no job{did_you_mean(name, used)}")
    return spec.having(jobs=spec["jobs"].mapping() | jobs) if jobs else spec


def _labels(runner: Json, scope: Scope | None, runners: Mapping[str, Node]) -> list[str]:
    """Of a name, a list, or GitHub's map of group and labels. An expression that gives none counts as its own text."""
    if isinstance(runner, dict | list):
        items = runner.values() if isinstance(runner, dict) else runner
        return [label for item in items for label in _labels(item, scope, runners)]
    text = to_text(runner).strip()
    with suppress(InvalidSpec):
        if scope and text.lower() not in runners and scope.knows(text, ""):
            return _labels(scope.value(text, ""), None, runners) or list(filter(None, [text]))
    return [text] if text else []


def _dropped(labels: list[str], runners: Mapping[str, Node]) -> list[str]:
    telling = [label for label in labels if label.lower() not in _USUAL_LABELS or label.lower() in runners]
    return [label for label in telling or labels[:1] if label.lower() not in runners]


def _merged(files: list[Node]) -> dict[str, Node]:
    """The templates of one file keep their lines, for the sake of errors."""
    templates = {}
    for key in _TEMPLATES:
        if nodes := [file[key] for file in files if file[key]]:
            templates[key] = nodes[0].holding(reduce(merge, (n.value for n in nodes))) if nodes[1:] else nodes[0]
    return templates


def _legs_differ(place: Node, legs: list[list[str]]) -> CommandError:
    runners = ", ".join(dict.fromkeys("+".join(labels) for labels in legs))
    written = next(label for label in _labels(place.value, None, {}) if "${{" in label)
    return place.error(
        f"its legs run on {runners[:200]}, but a job has one set of templates; split the job, or pass "
        f"--runner {shlex.quote(written)}=FILE with a file whose strings read matrix"
    )


def _note_windows(job: Node, legs: list[list[str]], translation: Translation) -> None:
    if all(any(label.lower().startswith("windows") for label in labels) for labels in legs):
        for step in job["steps"].sequence():
            if not step["shell"] and step["if"].content is not False:
                note = "on Windows this is a script for PowerShell, but here it is one for sh; pass --shell pwsh"
                translation.notes.add(step["run"], note)
