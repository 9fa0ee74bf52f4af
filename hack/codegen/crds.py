"""The two CustomResourceDefinitions, and the admission policy for what their schemas cannot say."""

import json

from hack.codegen import block_policy
from hack.codegen.patterns import NOT_BLANK, in_words
from hack.codegen.schema import structural
from onelane.api import names
from onelane.api.group import MAX_MEMBERS, PATTERN_AND_GROUP, PATTERN_AND_GUESTS, GroupStatus, Policy
from onelane.api.spec import RunSpec
from onelane.api.stand_in import StandInSpec
from onelane.api.status import CancelMode, RunStatus

RUN_PURPOSE = "One execution of a graph of jobs, which takes turns with others in concurrency groups."
GROUP_PURPOSE = "Shows who holds a concurrency group and who waits for it. Declaring one sets the group's policy."


def _column(name, path, kind="string", *, wide=False):
    return {"name": name, "jsonPath": path, "type": kind} | ({"priority": 1} if wide else {})


def _definition(kind, short_name, purpose, spec, status, **version):
    plural = f"{kind.lower()}s"
    # Without this default, kstatus reads an object that the operator has not seen as done.
    status |= {"description": "What the operator has observed.", "default": {"observedGeneration": -1}}
    schema = {
        "type": "object",
        "description": purpose,
        "properties": {
            "apiVersion": {"type": "string", "description": f"Always {names.API_VERSION}."},
            "kind": {"type": "string", "description": f"Always {kind}."},
            "metadata": {"type": "object"},
            "spec": in_words(spec),
            "status": status,
        },
    } | ({} if "default" in spec else {"required": ["spec"]})
    version |= {"subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{names.API_GROUP}"},
        "spec": {
            "group": names.API_GROUP,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural, "shortNames": [short_name], "categories": ["onelane"]},
            "versions": [{"name": names.VERSION, "served": True, "storage": True} | version],
        },
    }


def run_spec(**options):
    """That of a run with jobs, and the fields that a stand-in has instead."""
    spec, stand_in = structural(RunSpec, **options), structural(StandInSpec, **options)
    spec["properties"] |= {
        name: each for name, each in stand_in["properties"].items() if name not in spec["properties"]
    }
    del spec["required"]
    return spec


def workflow_runs():
    immutable = {"rule": "self == oldSelf", "message": "the spec is immutable; create a run with a new name"}
    has_work = {
        "rule": "has(self.jobs) || has(self.lock) || has(self.forJob)",
        "fieldPath": ".jobs",
        "reason": "FieldValueRequired",
        "message": "a run needs at least one job",
    }
    spec = run_spec() | {
        "description": "What to run, and in which groups. It cannot be changed.",
        "x-kubernetes-validations": [immutable, has_work],
    }
    columns = [
        _column("Workflow", ".status.workflow"),
        # A column shows its first match.
        _column("Group", ".status['group','overview.group']"),
        _column("Phase", ".status.phase"),
        _column("Reason", ".status.reason"),
        _column("Turn", ".status.overview.turn"),
        _column("Since", ".status.overview.since", "date"),
        _column("Jobs", ".status.overview.jobs"),
        _column("Duration", ".status.overview.duration"),
        _column("Age", ".metadata.creationTimestamp", "date"),
        _column("Message", ".status.message", wide=True),
    ]
    selectable = [{"jsonPath": ".status.phase"}, {"jsonPath": ".status.group"}]
    status = structural(RunStatus)
    return _definition(
        "WorkflowRun", "wr", RUN_PURPOSE, spec, status, additionalPrinterColumns=columns, selectableFields=selectable
    )


def concurrency_groups():
    fits = {
        "rule": f"self.limit + (has(self.maxPending) ? self.maxPending : {Policy().max_pending}) <= {MAX_MEMBERS}",
        "message": f"limit and maxPending ({Policy().max_pending} unless set) may add up to at most {MAX_MEMBERS}",
    }
    one_name = {
        "rule": "!(has(self.pattern) && has(self.group))",
        "fieldPath": ".pattern",
        "message": PATTERN_AND_GROUP,
    }
    no_guests = {
        "rule": "!(has(self.pattern) && has(self.allowedNamespaces) && self.allowedNamespaces.size() > 0)",
        "fieldPath": ".allowedNamespaces",
        "message": PATTERN_AND_GUESTS,
    }
    spec = structural(Policy) | {
        "description": "The group's policy.",
        "default": {"limit": Policy().limit},
        "x-kubernetes-validations": [fits, one_name, no_guests],
    }
    spec["properties"]["limit"]["default"] = Policy().limit
    for name in ("group", "pattern"):
        spec["properties"][name] |= {"pattern": NOT_BLANK, "maxLength": names.MAX_GROUP_LENGTH}
    # A column shows its first match. The status has a setting only where the spec does not decide it.
    in_force = "..['status','spec']"
    columns = [
        _column("Group", ".status.group"),
        _column("Holder", ".status.holder"),
        _column("Waiting", ".status.waiting", "integer"),
        _column("Limit", f"{in_force}.limit", "integer"),
        _column("Paused", f"{in_force}.paused", "boolean"),
        _column("Age", ".metadata.creationTimestamp", "date"),
        _column("State", '.status.conditions[?(@.type=="Ready")].reason'),
        _column("Protected", f"{in_force}.protected", "boolean", wide=True),
        _column("Ruled-By", ".status.ruledBy", wide=True),
    ]
    status = structural(GroupStatus)
    return _definition("ConcurrencyGroup", "cg", GROUP_PURPOSE, spec, status, additionalPrinterColumns=columns)


def admission_policy():
    name = f"workflowruns.{names.API_GROUP}"
    validations = block_policy.validations()
    modes = [str(mode) for mode in CancelMode]
    cancel = f".metadata.?annotations[?'{names.CANCEL_ANNOTATION}'].orValue('false').lowerAscii()"
    validations.append(
        {
            "expression": f"object{cancel} in {json.dumps([*modes, 'false'])} "
            f"|| (oldObject != null && oldObject{cancel} == object{cancel})",
            "message": f"metadata.annotations[{names.CANCEL_ANNOTATION}]: use one of {', '.join(modes)}",
        }
    )
    resource = {
        "apiGroups": [names.API_GROUP],
        "apiVersions": ["*"],
        "resources": ["workflowruns"],
        "scope": "Namespaced",
    }
    header = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": name}}
    policy = {
        "failurePolicy": "Fail",
        "matchConstraints": {"resourceRules": [resource | {"operations": ["CREATE", "UPDATE"]}]},
        "variables": block_policy.variables(),
        "validations": validations,
    }
    binding = {"policyName": name, "validationActions": ["Deny"]}
    return [
        header | {"kind": "ValidatingAdmissionPolicy", "spec": policy},
        header | {"kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    ]
