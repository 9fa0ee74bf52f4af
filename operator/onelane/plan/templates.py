"""Fills in and merges jobTemplate, podTemplate and stepTemplate."""

import re
from collections.abc import Callable
from typing import NamedTuple

from onelane.api.fields import Json
from onelane.api.objects import Body
from onelane.api.spec import Job, RunSpec
from onelane.plan.scope import Pieces, Scope, check_text_size, plain_text

# The lists that a strategic merge joins item by item, with their keys. It replaces any other list.
_MERGE_KEYS = {
    "env": "name",
    "hostAliases": "ip",
    "imagePullSecrets": "name",
    "initContainers": "name",
    "ports": "containerPort",
    "resourceClaims": "name",
    "schedulingGates": "name",
    "topologySpreadConstraints": "topologyKey",
    "volumeDevices": "devicePath",
    "volumeMounts": "mountPath",
    "volumes": "name",
}
_REPLACE_ALL = {"$patch": "replace"}
# The fields in which the kubelet rewrites $(VAR) and $$. A lifecycle hook's command is not among them.
_EXPANDED_BY_KUBELET = re.compile(
    r"(?:(?:(?<!postStart\.exec)(?<!preStop\.exec)\.command|\.args)\[\d+\]|\.env\[\d+\]\.value|\.subPathExpr)$"
)


# Takes a template and its path.
Evaluate = Callable[[Json, str], Json]


class Templates(NamedTuple):
    job: Body
    pod: Body
    step: Body


def merge_templates(spec: RunSpec, job_id: str, evaluate: Evaluate) -> Templates:
    """A job's templates over its run's."""
    pod: Body = {"metadata": {}, "spec": {}}
    step: Body = {}
    for owner, path in _owners(spec, job_id):
        if owner.pod_template.metadata or owner.pod_template.spec:
            pod = merge(pod, evaluate(dict(owner.pod_template), f"{path}.podTemplate"))
        if owner.step_template:
            step = merge(step, evaluate(owner.step_template, f"{path}.stepTemplate")) or {}
    return Templates(merge_job_template(spec, job_id, evaluate), pod, step)


def merge_job_template(spec: RunSpec, job_id: str, evaluate: Evaluate) -> Body:
    job: Body = {}
    for owner, path in _owners(spec, job_id):
        if owner.job_template.metadata:
            job = merge(job, evaluate(dict(owner.job_template), f"{path}.jobTemplate"))
    return job


def _owners(spec: RunSpec, job_id: str) -> list[tuple[RunSpec | Job, str]]:
    return [(spec, "spec"), (spec.jobs[job_id], f"spec.jobs.{job_id}")]


def escape_dollars(text: str) -> str:
    """Keeps the kubelet from rewriting $(VAR) and $$ in a container's command, args and env."""
    return text.replace("$", "$$")


def map_strings(value: Json, path: str, change: Callable[[str, str], Json]) -> Json:
    if isinstance(value, str):
        return change(value, path)
    if isinstance(value, dict):
        return {key: map_strings(item, f"{path}.{key}", change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(item, f"{path}[{index}]", change) for index, item in enumerate(value)]
    return value


def fill(template: Json, path: str, scope: Scope) -> Json:
    """Evaluates a template's strings. Its own $(VAR) references keep working; a value never becomes one."""
    scope.spend_on(template, path)
    size = 0

    def evaluate(text: str, field: str) -> str:
        nonlocal size
        expanded = _EXPANDED_BY_KUBELET.search(field[-40:])
        filled = _shield_values(scope.parts(text, field)) if expanded else scope.text(text, field)
        size += len(filled)
        check_text_size(size, path)
        return filled

    return map_strings(template, path, evaluate)


def _shield_values(parts: list[str | Pieces]) -> str:
    texts = []
    for number, part in enumerate(parts, 1):
        if isinstance(part, str):
            # A single $ right before a value would pair up with that value's first character.
            unpaired = number < len(parts) and (len(part) - len(part.rstrip("$"))) % 2
            texts.append(part + "$" * unpaired)
        else:
            texts.append(escape_dollars(plain_text(part) or ""))
    return "".join(texts)


def merge(base: Json, patch: Json, field: str = "") -> Json:
    """A strategic merge: null removes a field, and `$patch` can `delete` or `replace` an object or a list's items."""
    if isinstance(patch, dict):
        if patch.get("$patch") == "delete":
            return None
        kept = base if isinstance(base, dict) and patch.get("$patch") != "replace" else {}
        merged = dict(kept)
        for key, value in patch.items():
            if key != "$patch":
                merged[key] = value if isinstance(value, str) else merge(kept.get(key), value, key)
        return {key: value for key, value in merged.items() if value is not None} if None in merged.values() else merged
    if field in _MERGE_KEYS and is_list_of_objects(patch):
        replaces = _REPLACE_ALL in patch or not is_list_of_objects(base)
        return _merge_items([] if replaces else base, [item for item in patch if item != _REPLACE_ALL], field)
    return patch


def _merge_items(base: list[Json], patch: list[Json], field: str) -> list[Json]:
    key, items = _MERGE_KEYS[field], list(base)
    places = {str(item.get(key)): index for index, item in enumerate(base)}
    for item in patch:
        index = places.get(str(item.get(key)))
        if index is None:
            items.append(merge(None, item))
        else:
            # A volume or variable has exactly one source, so two merged would be invalid.
            items[index] = merge(None if field in ("volumes", "env") else items[index], item)
    return [item for item in items if item is not None]


def is_list_of_objects(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
