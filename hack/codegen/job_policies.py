"""The admission policies that see to it that the pods of a labelled Job are born behind the gate.

A policy that may fail a request on an error of its own selects by the label, so it is never asked about another Job.
No selector reaches into a CronJob's template, so the policies that must look there ignore their errors.
"""

from onelane.api.names import API_GROUP, CONCURRENCY_ANNOTATION, CONCURRENCY_GATE, CONCURRENCY_LABEL

MUTATING_VERSIONS = ("v1", "v1beta1")
# How the mutating policy tells the validating one that a CronJob's Jobs will get the gate. A gate in the CronJob
# itself would outlive both the label and Onelane, and keep its Jobs waiting for ever.
GATED_MARK = f"{API_GROUP}/jobs-get-the-gate"

_GATE_LINE = f"schedulingGates: [{{name: {CONCURRENCY_GATE}}}]"
_ONLY_LABELLED = {"objectSelector": {"matchExpressions": [{"key": CONCURRENCY_LABEL, "operator": "Exists"}]}}


def validating():
    return [
        *_pair("Validating", "v1", "job-advice", _advice(), validationActions=["Warn"]),
        *_pair("Validating", "v1", "jobs", _jobs_need_the_gate(), validationActions=["Deny"]),
        *_pair("Validating", "v1", "cronjobs", _cron_jobs_need_the_gate(), validationActions=["Deny"]),
    ]


def mutating(version):
    return [
        *_pair("Mutating", version, "jobs", _add_the_gate()),
        *_pair("Mutating", version, "cronjobs", _mark_cron_jobs()),
    ]


def _jobs_need_the_gate():
    has_finished = (
        "oldObject.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
    )
    need = f"a Job with the label {CONCURRENCY_LABEL} needs a gate, or its pods would not wait for their turn"
    return {
        "failurePolicy": "Fail",
        "matchConstraints": _matching(jobs=["CREATE", "UPDATE"]) | _ONLY_LABELLED,
        "validations": [
            {
                "expression": f"oldObject != null || !{_lacks_gate('object')}",
                "message": f"spec.template.spec: {need}; add this line: {_GATE_LINE}",
            },
            {
                "expression": f"oldObject == null || {has_finished} || {_unless_old(_lacks_gate)}",
                "message": f"spec.template.spec: {need}; create the Job anew, with this line: {_GATE_LINE}",
            },
        ],
    }


def _cron_jobs_need_the_gate():
    def lacks_gate(cron_job):
        return f"({_lacks_gate(f'{cron_job}.spec.jobTemplate')} && !{_has(cron_job, 'annotations', GATED_MARK)})"

    def has_stray_label(cron_job):
        job = f"{cron_job}.spec.jobTemplate"
        return f"(!{_labelled(job)} && ({_labelled(cron_job)} || {_labelled(f'{job}.spec.template')}))"

    return {
        "failurePolicy": "Ignore",
        "matchConstraints": _matching(cronjobs=["CREATE", "UPDATE"]),
        "validations": [
            {
                "expression": _unless_old(lacks_gate),
                "message": f"spec.jobTemplate.spec.template.spec: Jobs with the label {CONCURRENCY_LABEL} need a gate, "
                f"or their pods would not wait for their turn; add this line: {_GATE_LINE}",
            },
            {
                "expression": _unless_old(has_stray_label),
                "message": f"spec.jobTemplate.metadata.labels: put the label {CONCURRENCY_LABEL} here, not on the "
                "CronJob itself or on its pods; only a Job's own label joins a group",
            },
        ],
    }


def _advice():
    """Only warnings, since a Job without the label is never refused, and the operator fails one with a nodeName."""
    job, pod = "variables.job", "variables.job.spec.template"
    faults = {
        f"!{_labelled(job)} && ({_labelled(pod)} || {_annotated(job)})": (
            f"this Job joins no group, as the label {CONCURRENCY_LABEL} is not in the Job's own metadata"
        ),
        f"!{_labelled(job)} && {_gated(job)}": (
            f"this Job's pods will wait for ever, as they have the gate {CONCURRENCY_GATE} but the Job lacks the label"
        ),
        f"{_labelled(job)} && !{_annotated(job)} && ({_annotated('object')} || {_annotated(pod)})": (
            f"the annotation {CONCURRENCY_ANNOTATION} is ignored, as it is not in the Job's own metadata"
        ),
        f"{_labelled(job)} && {pod}.spec.?nodeName.orValue('') != ''": (
            "Onelane will fail this Job, as a pod with a nodeName cannot wait at a gate; use a nodeSelector"
        ),
    }
    return {
        "failurePolicy": "Ignore",
        "matchConstraints": _matching(jobs=["CREATE"], cronjobs=["CREATE", "UPDATE"]),
        "variables": [
            {"name": "job", "expression": "request.kind.kind == 'Job' ? dyn(object) : dyn(object).spec.jobTemplate"}
        ],
        "validations": [{"expression": f"!({fault})", "message": words} for fault, words in faults.items()],
    }


def _add_the_gate():
    gates, gate = "/spec/template/spec/schedulingGates", f"{{'name': '{CONCURRENCY_GATE}'}}"
    append, create = _json_patch(f"{gates}/-", gate), _json_patch(gates, f"[{gate}]")
    patch = f"{_gated('object')} ? [] : has(object.spec.template.spec.schedulingGates) ? {append} : {create}"
    # A Job's pod template cannot change later.
    return _mutation(patch) | {"failurePolicy": "Fail", "matchConstraints": _matching(jobs=["CREATE"]) | _ONLY_LABELLED}


def _mark_cron_jobs():
    append = _json_patch(f"/metadata/annotations/{GATED_MARK.replace('/', '~1')}", "'true'")
    create = _json_patch("/metadata/annotations", f"{{'{GATED_MARK}': 'true'}}")
    return _mutation(f"has(object.metadata.annotations) ? {append} : {create}") | {
        "failurePolicy": "Ignore",
        "matchConstraints": _matching(cronjobs=["CREATE", "UPDATE"]),
        "matchConditions": [{"name": "label-alone", "expression": _lacks_gate("object.spec.jobTemplate")}],
    }


def _mutation(patch):
    # A webhook that comes later may replace the whole list of gates.
    return {
        "reinvocationPolicy": "IfNeeded",
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}],
    }


def _json_patch(path, value):
    return f"[JSONPatch{{op: 'add', path: '{path}', value: {value}}}]"


def _unless_old(fault):
    """An object that had the fault before must stay updatable, or its finalizers could never come off."""
    return f"!{fault('object')} || (oldObject != null && {fault('oldObject')})"


def _has(holder, field, key):
    return f"{holder}.?metadata.?{field}[?'{key}'].hasValue()"


def _labelled(holder):
    return _has(holder, "labels", CONCURRENCY_LABEL)


def _annotated(holder):
    return _has(holder, "annotations", CONCURRENCY_ANNOTATION)


def _gated(job):
    return f"{job}.spec.template.spec.?schedulingGates.orValue([]).exists(gate, gate.name == '{CONCURRENCY_GATE}')"


def _lacks_gate(job):
    return f"({_labelled(job)} && !{_gated(job)})"


def _matching(**operations):
    # Argo CD takes a default that the API server fills into this list for drift, so the scope is spelled out.
    batch = {"apiGroups": ["batch"], "apiVersions": ["v1"], "scope": "Namespaced"}
    return {"resourceRules": [batch | {"resources": [name], "operations": each} for name, each in operations.items()]}


def _pair(effect, version, subject, policy, **binding):
    name, kind = f"{subject}.{API_GROUP}", f"{effect}AdmissionPolicy"
    header = {"apiVersion": f"admissionregistration.k8s.io/{version}", "kind": kind, "metadata": {"name": name}}
    return [
        header | {"spec": policy},
        header | {"kind": f"{kind}Binding", "spec": {"policyName": name, **binding}},
    ]
