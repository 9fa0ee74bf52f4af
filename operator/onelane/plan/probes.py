"""Makes Jobs that show Kubernetes a run's templates, so that it finds a slip in them before the run cancels anyone."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.objects import Body
from onelane.api.spec import Job, RunSpec
from onelane.plan.plan import Plan
from onelane.plan.pod_template import assemble_pod, choose_steps
from onelane.plan.preview import never_run, scope_of_any_leg
from onelane.plan.templates import map_strings, merge, merge_templates

_PROBE_NAME = "onelane-template-check"
_PREAMBLE = re.compile(r".*?(cannot be handled as a Job|is invalid): (strict decoding error: |json: )?")
QUANTITY_FIELD = re.compile(r"\.(resources\.limits|resources\.requests|spec\.overhead)\.|\.(sizeLimit|divisor)$")
_QUANTITY = re.compile(r"[+-]?[0-9.]+([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?")


@dataclass(frozen=True)
class Probe:
    job_id: str
    manifest: Body
    # False if values were left out that are not known yet. Only the form can then be judged.
    whole: bool
    # Equal for two that the API server judges alike.
    digest: str


def probes(plan: Plan) -> Iterator[Probe]:
    """One for each set of templates that differs, and none for a run without any."""
    seen = set()
    for probe in (probe_of(plan, job_id) for job_id in jobs_to_probe(plan)):
        if probe.digest not in seen:
            seen.add(probe.digest)
            yield probe


def jobs_to_probe(plan: Plan) -> list[str]:
    job_ids = [each for each in plan.order if _own_templates(plan.spec) or _own_templates(plan.spec.jobs[each])]
    skipped = never_run(plan) if job_ids else set()
    return [each for each in job_ids if each not in skipped]


def slip(plan: Plan, probe: Probe, complaint: str) -> InvalidSpec:
    """Restates what was said against a probe in the run's own fields."""
    job, before = plan.spec.jobs[probe.job_id], probe.manifest["spec"]["template"]["spec"]["initContainers"]
    steps = [rf"initContainers\[{i}\]" for i, each in enumerate(before) if each.get("name") == _step_name(0)]
    fields = {
        rf"spec\.template\.spec\.({'|'.join([r'containers(.0.)?', *steps])})(?=\.)": "stepTemplate",
        r"spec\.template(?=\.(spec|metadata))": "podTemplate",
        r"spec\.template(?=\.(labels|annotations))": "podTemplate.metadata",
        r"(?<!podTemplate\.)metadata(?=\.(labels|annotations))": "jobTemplate.metadata",
    }
    cause = ("quantit" in complaint and bad_quantity(probe.manifest)) or _PREAMBLE.sub("", complaint, count=1)
    for pattern, field in fields.items():
        cause = re.sub(pattern, field, cause)
    named = re.search("(job|pod|step)Template", cause)
    is_jobs_own = named[0] in _own_templates(job) if named else bool(_own_templates(job))
    path = [f"spec.jobs.{probe.job_id}" if is_jobs_own else "spec", named and named[0]]
    advice = "remove it, or spell it as in a pod's spec" if "unknown field" in complaint else ""
    return InvalidSpec(".".join(filter(None, path)), f"Kubernetes would refuse the Job: {cause}", advice=advice)


def bad_quantity(manifest: Body) -> str | None:
    """The API server refuses one without saying where it stands."""
    texts: dict[str, str] = {}
    map_strings(manifest["spec"], "spec", lambda text, path: texts.setdefault(path, text))
    for path, text in texts.items():
        if QUANTITY_FIELD.search(path) and not _QUANTITY.fullmatch(text.strip()):
            return f"{path}: {text[:40]!r} is no quantity, such as 500m, 2 or 64Mi"
    return None


def _own_templates(owner: RunSpec | Job) -> list[str]:
    pod = owner.pod_template.metadata or owner.pod_template.spec
    templates = {"jobTemplate": owner.job_template.metadata, "podTemplate": pod, "stepTemplate": owner.step_template}
    return [name for name, template in templates.items() if template]


def probe_of(plan: Plan, job_id: str) -> Probe:
    jobs, left_out = plan.spec.jobs, []
    # An `if` may be there to keep a bad value from being used.
    may_be_skipped = any(jobs[each].condition for each in (job_id, *plan.ancestors[job_id]))
    scope = scope_of_any_leg(plan, job_id)

    def evaluate(text: str, path: str) -> str | None:
        if "${{" not in text:
            return text
        with suppress(InvalidSpec):
            if not may_be_skipped and (own := plan.job_scope(job_id, scope)).knows(text, path):
                return own.text(text, path)
        left_out.append(path)
        return None

    job, pod, step = merge_templates(plan.spec, job_id, lambda template, path: map_strings(template, path, evaluate))
    certain = 1
    with suppress(InvalidSpec):
        certain = len(choose_steps(plan.spec, job_id, plan.job_scope(job_id, scope)))
    steps = [merge(step, {"name": _step_name(index), "image": "image"}) for index in range(2 if certain > 1 else 1)]
    # A Job without labels is given its pod's, and a fault in those would then be blamed on the jobTemplate.
    metadata = {"name": _PROBE_NAME, "labels": {names.JOB_LABEL: _PROBE_NAME}}
    manifest: Body = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata}
    manifest["spec"] = {"backoffLimit": 0, "template": assemble_pod(pod, steps)}
    manifest, whole = merge(job, manifest), not left_out
    return Probe(job_id, manifest, whole, names.digest(json.dumps([manifest, whole]), 32))


def _step_name(index: int) -> str:
    return names.step_container(index, "")
