"""Checks that need no values: the job graph, the templates, and which contexts each expression reads."""

import graphlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import Concurrency, Job, RunSpec, Step, blocks_of
from onelane.expressions import Expression, Reference, charge, parse_condition, parse_template
from onelane.plan.concurrency import check_cancel_fits_queue, listed_twice
from onelane.plan.scope import blame
from onelane.plan.script import ScriptError, parse_shell
from onelane.plan.templates import is_list_of_objects, map_strings

RUN_CONTEXTS = frozenset({"github", "inputs", "vars", "env"})
JOB_CONTEXTS = RUN_CONTEXTS | {"needs", "legs", "strategy", "matrix"}

# Parsing a character of an expression takes as long as reading this many.
_PARSING_COST = 24
_OWNED_POD_FIELDS = ("containers", "restartPolicy", "nodeName", "shareProcessNamespace", "hostPID")
_OWNED_STEP_FIELDS = (
    "name",
    "image",
    "command",
    "args",
    "restartPolicy",
    "restartPolicyRules",
    "terminationMessagePath",
    "terminationMessagePolicy",
)
_INSTEAD_OF_CONTEXT = {
    "runner": "write the value out, such as Linux for runner.os or /tmp for runner.temp",
    "job": "for job.status, read needs.JOB.result in a later job; write any other value out",
    "steps": "list the value in the job's outputs, and read it through needs",
}
_OWNED_VARIABLE = re.compile(r"ONELANE_(WORKSPACE|(SECRET|VALUE)_[0-9]+)")


@dataclass(frozen=True)
class Rules:
    """What the expressions of one place may read. Names are in lower case."""

    contexts: frozenset[str]
    secrets: frozenset[str] = frozenset()
    # The variables in env whose value holds a secret.
    secret_env: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()
    # Those of the run's jobs that have a matrix.
    matrices: frozenset[str] = frozenset()
    step_ids: frozenset[str] = frozenset()
    in_step: bool = False

    def check(self, text: object, path: str, *, secrets: bool = False) -> bool:
        """Checks a field's expressions, and says whether they read a secret."""
        if not isinstance(text, str):
            return False
        with blame(path):
            expressions = [part for part in parse_template(text) if isinstance(part, Expression)]
        charge(sum(_PARSING_COST * len(each.source) for each in expressions))
        for expression in expressions:
            self._refuse_status_functions(expression, path)
        found = [self._check_references(expression, path, secrets) for expression in expressions]
        return any(found)

    def check_condition(self, text: str | None, path: str) -> None:
        if text:
            with blame(path):
                expression = parse_condition(text)
            charge(_PARSING_COST * len(text))
            if self.in_step:
                self._refuse_status_functions(expression, path)
            self._check_references(expression, path, secrets=False)

    def check_all(self, value: Json, path: str) -> None:
        map_strings(value, path, self.check)

    def with_env(self, env: Mapping[str, str], path: str) -> Self:
        if owned := next(filter(_OWNED_VARIABLE.fullmatch, env), None):
            raise InvalidSpec(f"{path}.{owned}", "Onelane sets this variable itself; use another name")
        secret = {name.lower() for name, text in env.items() if self.check(text, f"{path}.{name}", secrets=True)}
        return replace(self, secret_env=self.secret_env | secret) if secret else self

    def _refuse_status_functions(self, expression: Expression, path: str) -> None:
        if expression.uses_status:
            way = "use continueOnError on the steps before, or a job with needs and this if; success() can just go"
            raise InvalidSpec(path, f"status functions only work in a job's if; {way}")

    def _check_references(self, expression: Expression, path: str, secrets: bool) -> bool:
        found = False
        for reference in expression.references:
            if self._is_secret(reference):
                self._check_secret(expression, reference, path, secrets)
                found = True
            elif cause := self._objection(reference):
                raise InvalidSpec(path, f"{cause} (in {expression.source.strip()[:80]!r})", "unreadable")
        return found

    def _is_secret(self, reference: Reference) -> bool:
        if reference.context == "env" and self.secret_env:
            name = _first(reference)
            return name is None or name in self.secret_env
        return reference.context == "secrets"

    def _check_secret(self, expression: Expression, reference: Reference, path: str, allowed: bool) -> None:
        source = "a secret" if reference.context == "secrets" else "a secret by way of env"
        if not allowed:
            cause = f"it reads {source}, but this field is stored; secrets only work in env and run"
            raise InvalidSpec(path, f"{cause}, so use or test it in the script")
        if expression.bare is None or len(reference.path) != 1:
            cause = f"it reads {source} under an operator or function, but only the pod has its value"
            way = "put each secret alone in env, with its name written out, and work on those variables in the script"
            raise InvalidSpec(path, f"{cause}; {way}")
        if reference.context == "secrets" and _first(reference) not in self.secrets:
            cause = f"the secret {reference.path[0]!r} is not declared in spec.secrets"
            raise InvalidSpec(path, cause, "undeclared_secret")

    def _objection(self, reference: Reference) -> str | None:
        context, name = reference.context, _first(reference)
        if context == "steps" and self.in_step:
            return "steps cannot be read inside a step; pass values through a file in $ONELANE_WORKSPACE"
        if context not in self.contexts:
            cause = f"the context {context!r} is not available here, only {', '.join(sorted(self.contexts))}"
            return f"{cause}; {_INSTEAD_OF_CONTEXT.get(context, 'write the value out, or read it from one of those')}"
        if context in ("needs", "legs") and name and name not in self.needs:
            return f"the job {name!r} is not among this job's needs; add it there"
        if context == "legs" and name and name not in self.matrices:
            return f"the job {name!r} has no matrix, so read it through needs"
        if context == "steps" and name and name not in self.step_ids:
            return f"no step of this job has the id {name!r}; give that id to the step that writes the output"
        return None


def check_spec(spec: RunSpec) -> None:
    _check_graph(spec)
    secrets = frozenset(name.lower() for name in spec.secrets)
    matrices = frozenset(job_id.lower() for job_id, job in spec.jobs.items() if job.strategy)
    rules = Rules(RUN_CONTEXTS - {"env"}, secrets, matrices=matrices).with_env(spec.env, "spec.env")
    rules = replace(rules, contexts=RUN_CONTEXTS)
    check_concurrency(spec.concurrency, "spec.concurrency", rules)

    # The run's image and templates are evaluated for each job, with that job's env and needs.
    secret_env = rules.secret_env
    for job_id, job in spec.jobs.items():
        secret_env |= _check_job(spec, job, f"spec.jobs.{job_id}", rules)
    shared = replace(rules, contexts=JOB_CONTEXTS, secret_env=secret_env, needs=frozenset(map(str.lower, spec.jobs)))
    shared.check(spec.image, "spec.image")
    _check_templates(spec, "spec", shared)
    _check_rerun(spec)


def check_concurrency(setting: Concurrency | list[Concurrency] | None, field: str, rules: Rules) -> None:
    written: set[tuple[str, str | None]] = set()
    for path, block in blocks_of(setting, field).items():
        if not block.group.strip():
            raise InvalidSpec(f"{path}.group", "the group is empty; give it a name")
        rules.check(block.group, f"{path}.group")
        rules.check(block.namespace, f"{path}.namespace")
        rules.check(block.cancel_in_progress, f"{path}.cancelInProgress")
        rules.check(block.weight, f"{path}.weight")
        rules.check(block.priority, f"{path}.priority")
        check_cancel_fits_queue(block.cancel_in_progress is True, block.queue, path)
        if (name := (names.group_key(block.group), block.namespace)) in written:
            raise listed_twice(block.group, path)
        written.add(name)


def _check_graph(spec: RunSpec) -> None:
    for job_id, job in spec.jobs.items():
        for needed in job.needs:
            if needed not in spec.jobs:
                cause = f"there is no job {needed[:100]!r}"
                raise InvalidSpec(f"spec.jobs.{job_id}.needs", cause, advice="name one of the run's jobs")
    try:
        graphlib.TopologicalSorter({job_id: job.needs for job_id, job in spec.jobs.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        cause = f"these jobs need each other: {', '.join(cycle)}; take one of them out of needs"
        raise InvalidSpec(f"spec.jobs.{cycle[0]}.needs", cause) from None


def _check_rerun(spec: RunSpec) -> None:
    for key, success in spec.rerun_of.succeeded.items() if spec.rerun_of else ():
        job, path = spec.jobs.get(names.job_id_of(key)), f"spec.rerunOf.succeeded.{key}"
        if job is None or names.is_leg(key) != bool(job.strategy):
            raise InvalidSpec(path, "the run has no such job or leg; remove this entry")
        if success.outputs.keys() != job.outputs.keys():
            raise InvalidSpec(f"{path}.outputs", "they are not the outputs that the job declares; remove this entry")


def _check_job(spec: RunSpec, job: Job, path: str, run_rules: Rules) -> frozenset[str]:
    """Returns the job's variables that hold secrets."""
    rules = replace(run_rules, needs=frozenset(map(str.lower, job.needs)))
    if job.strategy:
        before_matrix = replace(rules, contexts=RUN_CONTEXTS | {"needs", "legs"})
        before_matrix.check_all(job.strategy.model_dump(by_alias=True), f"{path}.strategy")
    rules = replace(rules, contexts=JOB_CONTEXTS).with_env(job.env, f"{path}.env")
    rules.check_condition(job.condition, f"{path}.if")
    check_concurrency(job.concurrency, f"{path}.concurrency", rules)
    rules.check(job.image, f"{path}.image")
    _check_templates(job, path, rules)

    step_ids: set[str] = set()
    for index, step in enumerate(job.steps):
        step_path = f"{path}.steps[{index}]"
        if not (step.image or job.image or spec.image):
            raise InvalidSpec(f"{step_path}.image", "no image is set here, on the job or on the run", "no_image")
        if step.id and step.id.lower() in step_ids:
            raise InvalidSpec(f"{step_path}.id", f"an earlier step already has the id {step.id!r}; rename one")
        step_ids.add((step.id or "").lower())
        _check_step(step, step_path, replace(rules, in_step=True))

    after_steps = replace(rules, contexts=JOB_CONTEXTS | {"steps"}, step_ids=frozenset(step_ids))
    after_steps.check_all(job.outputs, f"{path}.outputs")
    return rules.secret_env


def _check_step(step: Step, path: str, job_rules: Rules) -> None:
    rules = job_rules.with_env(step.env, f"{path}.env")
    rules.check_condition(step.condition, f"{path}.if")
    rules.check(step.run, f"{path}.run", secrets=True)
    rules.check_all(step.model_dump(by_alias=True, exclude={"env", "condition", "run", "shell"}), path)
    if step.shell and "${{" in step.shell:
        raise InvalidSpec(f"{path}.shell", "the shell takes no expression; write a step for each shell, with an if")
    try:
        parse_shell(step.shell)
    except ScriptError as error:
        raise InvalidSpec(f"{path}.shell", str(error)) from None


def _check_templates(owner: RunSpec | Job, parent: str, rules: Rules) -> None:
    pod, step = owner.pod_template, owner.step_template
    pod_path, step_path = f"{parent}.podTemplate", f"{parent}.stepTemplate"
    _check_metadata(owner.job_template.metadata, f"{parent}.jobTemplate.metadata", rules)
    if names.CONCURRENCY_LABEL in owner.job_template.metadata.get("labels", ()):
        cause = "this label is for Jobs that Onelane does not make; give the job a concurrency block instead"
        raise InvalidSpec(f"{parent}.jobTemplate.metadata.labels.{names.CONCURRENCY_LABEL}", cause)
    _check_metadata(pod.metadata, f"{pod_path}.metadata", rules)
    rules.check_all(pod.spec, f"{pod_path}.spec")
    rules.check_all(step, step_path)
    for fields, owned, path in [
        (pod.spec, _OWNED_POD_FIELDS, f"{pod_path}.spec"),
        (step, _OWNED_STEP_FIELDS, step_path),
    ]:
        for name in owned:
            if fields.get(name) not in (None, False):
                raise InvalidSpec(f"{path}.{name}", "Onelane sets this field itself or cannot work with it; remove it")
    for name in ("initContainers", "volumes", "schedulingGates"):
        check_list(pod.spec.get(name), f"{pod_path}.spec.{name}")
    for name in ("env", "volumeMounts"):
        check_list(step.get(name), f"{step_path}.{name}")
    for index, container in enumerate(pod.spec.get("initContainers") or ()):
        name = str(container.get("name"))
        if names.step_index(name) is not None or "${{" in name:
            cause = "it must be plain text, and names such as step-1 are kept for the steps; rename it"
            raise InvalidSpec(f"{pod_path}.spec.initContainers[{index}].name", cause)
        if container.get("restartPolicyRules"):
            cause = "such a rule can restart the whole pod, and so run its steps twice; remove it"
            raise InvalidSpec(f"{pod_path}.spec.initContainers[{index}].restartPolicyRules", cause)


def _check_metadata(metadata: Mapping[str, Json], path: str, rules: Rules) -> None:
    rules.check_all(metadata, path)
    for name, value in metadata.items():
        if name not in ("labels", "annotations") or not isinstance(value, dict):
            raise InvalidSpec(f"{path}.{name}", "only maps of labels and annotations can be set; remove any other")


def check_list(value: Json, path: str) -> None:
    if value is not None and not is_list_of_objects(value):
        raise InvalidSpec(path, "must be a list of objects")


def _first(reference: Reference) -> str | None:
    return reference.path[0].lower() if reference.path and reference.path[0] is not None else None
