"""Evaluates the pod template of one job or matrix leg. All steps but the last are init containers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.objects import Body
from onelane.api.spec import RunSpec, SecretKey, Step
from onelane.expressions import MAX_TEXT, parse_condition
from onelane.plan.scope import Pieces, Scope, plain_text
from onelane.plan.script import MAX_STRING_BYTES, ScriptError, Value, build_command
from onelane.plan.templates import escape_dollars, fill, merge, merge_templates

_WORKSPACE_VOLUME = "workspace"
_WORKSPACE_VARIABLE = re.compile(r"\A\$(?:ONELANE_WORKSPACE\b|\{ONELANE_WORKSPACE\})")
_OUTPUT_FILE = "/dev/termination-log"
# Each `run` step leaves a file here as it starts. The workspace would not do: steps clean it, and pods may share it.
_STARTED = {"name": "onelane-started", "mountPath": "/onelane/started"}
# The kubelet refuses to start a container whose subPathExpr comes out empty, as this one does without the annotation.
_START_ONCE = {
    "env": [
        {
            "name": "ONELANE_UNSTARTED",
            "valueFrom": {"fieldRef": {"fieldPath": f"metadata.annotations['{names.UNSTARTED_ANNOTATION}']"}},
        }
    ],
    "volumeMounts": [_STARTED | {"subPathExpr": "$(ONELANE_UNSTARTED)"}],
}


@dataclass(frozen=True)
class ChosenStep:
    index: int
    step: Step
    path: str
    scope: Scope


def choose_steps(spec: RunSpec, job_id: str, scope: Scope) -> list[ChosenStep]:
    """The steps whose `if` holds. A preview leaves out those that it cannot decide."""
    chosen = []
    for index, step in enumerate(spec.jobs[job_id].steps):
        path = f"spec.jobs.{job_id}.steps[{index}]"
        if not step.condition or scope.holds(parse_condition(step.condition), step.env, path):
            chosen.append(ChosenStep(index, step, path, scope.with_env(step.env, f"{path}.env")))
    return chosen


def build_pod(spec: RunSpec, job_id: str, scope: Scope, attempt: int = 1) -> Body | None:
    """The pod template for a job, or None if every step is skipped."""
    path = f"spec.jobs.{job_id}"
    _, pod, template = merge_templates(spec, job_id, partial(fill, scope=scope))
    own: dict[str, Pieces] = {"ONELANE_WORKSPACE": (names.WORKSPACE,), "GITHUB_OUTPUT": (_OUTPUT_FILE,)}
    own |= {"ONELANE_ATTEMPT": (str(attempt),)} if spec.jobs[job_id].retry else {}
    steps, containers, size = choose_steps(spec, job_id, scope), [], 0
    for chosen in steps:
        scope.spend_on(template, chosen.path)
        scope.spend(chosen.path, items=sum(map(len, chosen.scope.env.values())))
        containers.append(_container(chosen, _image(spec, job_id, scope, chosen), template, own))
        size += len(str(containers[-1]))
        if size > MAX_TEXT:
            raise InvalidSpec(
                path, "its steps add up to more than 1 MiB of evaluated text; pass large values in a volume"
            )
    if not containers:
        return None
    if len(steps) > 1 and steps[0].step.command:
        # A kubelet that has forgotten the pod starts again at its first step, and a `command` has no shell to refuse.
        containers[0] = merge(containers[0], _START_ONCE)
        pod = merge(pod, {"metadata": {"annotations": {names.UNSTARTED_ANNOTATION: "true"}}})
    return assemble_pod(pod, containers)


def assemble_pod(pod: Body, containers: list[Body]) -> Body:
    """Adds the steps' containers, and all else that is Onelane's own, to a merged podTemplate."""
    volumes = [{"name": name, "emptyDir": {}} for name in (_WORKSPACE_VOLUME, _STARTED["name"])]
    own = {"spec": {"restartPolicy": "Never", "schedulingGates": [{"name": names.SCHEDULING_GATE}]}}
    pod = merge(merge({"spec": {"volumes": volumes}}, pod), own)
    pod["spec"]["initContainers"] = [*pod["spec"].get("initContainers", []), *containers[:-1]]
    pod["spec"]["containers"] = containers[-1:]
    # With 0 every delete is a forced one, and the pod would vanish while its step still runs.
    if isinstance(grace := pod["spec"].get("terminationGracePeriodSeconds"), int | float) and grace < 1:
        pod["spec"]["terminationGracePeriodSeconds"] = 1
    return dict(pod)


def _image(spec: RunSpec, job_id: str, job_scope: Scope, chosen: ChosenStep) -> str:
    candidates = [
        (chosen.step.image, f"{chosen.path}.image"),
        (spec.jobs[job_id].image, f"spec.jobs.{job_id}.image"),
        (spec.image, "spec.image"),
    ]
    text, path = next(((text, path) for text, path in candidates if text), ("", f"{chosen.path}.image"))
    if image := (chosen.scope if chosen.step.image else job_scope).text(text, path).strip():
        return image
    raise InvalidSpec(path, "the image is empty; end its expression with || 'IMAGE'")


def _container(chosen: ChosenStep, image: str, template: Body, own: Mapping[str, Pieces]) -> Body:
    step, path, scope = chosen.step, chosen.path, chosen.scope
    folder = _folder(chosen)
    argv, values = _command(chosen, "" if folder.startswith("/") else folder)
    container: Body = {
        "name": names.step_container(chosen.index, step.id or scope.text(step.name or "", f"{path}.name")),
        "image": image,
        "terminationMessagePath": _OUTPUT_FILE,
        "terminationMessagePolicy": "File",
    }
    mounts = [] if step.command else [_STARTED]
    if not any(mount.get("mountPath") == names.WORKSPACE for mount in template.get("volumeMounts", ())):
        mounts.insert(0, {"name": _WORKSPACE_VOLUME, "mountPath": names.WORKSPACE})
    if mounts:
        container["volumeMounts"] = mounts
    if folder.startswith("/"):
        container["workingDir"] = folder
    for word in argv:
        _check_fits(word, f"{path}.{'command' if step.command else 'run'}", "it")
    container["command"] = [escape_dollars(word) for word in argv]
    references, container["env"] = _environment({**scope.env, **values, **own}, path)
    # The kubelet only fills in what comes earlier, and a variable that overrides the template's takes its place.
    return dict(merge(merge({"env": references}, template), container))


def _folder(chosen: ChosenStep) -> str:
    text, path = chosen.step.working_dir, f"{chosen.path}.workingDir"
    if not text:
        return ""
    folder = chosen.scope.text(_WORKSPACE_VARIABLE.sub(names.WORKSPACE, text), path)
    _check_fits(folder, path, "it")
    if folder and not folder.startswith("/") and chosen.step.command and chosen.scope.knows(text, path):
        raise InvalidSpec(path, "must be absolute for a step with command")
    return folder


def _command(chosen: ChosenStep, folder: str) -> tuple[list[str], dict[str, Pieces]]:
    """A step's command line, and the variables that carry the values of its script's expressions."""
    step, path, scope = chosen.step, chosen.path, chosen.scope
    if step.command:
        return [scope.text(word, f"{path}.command[{index}]") for index, word in enumerate(step.command)], {}
    parts = scope.parts(step.run or "", f"{path}.run")
    scope.spend(f"{path}.shell", items=len(step.shell or "") // 2)
    try:
        command = build_command(
            [part if isinstance(part, str) else Value(plain_text(part)) for part in parts],
            shell=step.shell,
            continue_on_error=scope.flag(step.continue_on_error, f"{path}.continueOnError"),
            folder=folder,
            marker=f"{_STARTED['mountPath']}/{chosen.index + 1}",
        )
    except ScriptError as error:
        raise InvalidSpec(f"{path}.run", str(error)) from None
    return command.argv, {name: tuple(parts[index]) for name, index in command.variables.items()}


def _environment(variables: Mapping[str, Pieces], path: str) -> tuple[list[Body], list[Body]]:
    """References to secrets, and the variables themselves, into which the kubelet puts those secrets."""
    secrets: dict[SecretKey, str] = {}

    def spell(piece: str | SecretKey) -> str:
        if isinstance(piece, str):
            return escape_dollars(piece)
        return f"$({secrets.setdefault(piece, f'ONELANE_SECRET_{len(secrets)}')})"

    plain = []
    for name, pieces in variables.items():
        _check_fits(f"{name}=" + "".join(p for p in pieces if isinstance(p, str)), path, f"the variable {name}")
        plain.append({"name": name, "value": "".join(map(spell, pieces))})
    references = [{"name": name, "valueFrom": {"secretKeyRef": key.model_dump()}} for key, name in secrets.items()]
    return references, plain


def _check_fits(text: str, path: str, subject: str) -> None:
    if "\0" in text:
        raise InvalidSpec(path, f"{subject} holds a NUL character, which cannot be passed to a program; remove it")
    if len(text.encode(errors="replace")) >= MAX_STRING_BYTES:
        raise InvalidSpec(path, f"{subject} is longer than the 128 KiB that Linux passes to a program; use a volume")
