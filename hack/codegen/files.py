"""Every generated file, by its path in the checkout."""

import json

import yaml

from hack.cluster.tools import CHECKOUT
from hack.codegen import chart, crds, dashboard, job_policies, lifecycle, reference, values

NOTICE = "Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/."
CHART_NOTICE = "Written by `make generate`; change its source in helm/onelane/."


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def as_yaml(*documents, notice=NOTICE):
    return f"# {notice}\n" + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, width=120, allow_unicode=True)


def generated_files():
    runs, groups = crds.workflow_runs(), crds.concurrency_groups()
    policy = [*crds.admission_policy(), *job_policies.validating()]
    # Neither Helm nor kustomize reads a file outside its own folder, so each gets a copy.
    definitions = as_yaml(runs, groups, *policy)
    return {
        "crds/workflowruns.yaml": as_yaml(runs),
        "crds/concurrencygroups.yaml": as_yaml(groups),
        "crds/admission-policy.yaml": as_yaml(*policy),
        "docs/architecture.md": lifecycle.with_generated_parts((CHECKOUT / "docs/architecture.md").read_text()),
        "docs/fields.md": f"<!-- {NOTICE} -->\n{reference.page()}",
        "helm/onelane/files/crds.yaml": definitions,
        "helm/onelane/files/dashboard.json": json.dumps(dashboard.dashboard(), indent=2) + "\n",
        "helm/onelane/files/mutating-policy.yaml": as_yaml(*job_policies.mutating("v1")),
        "helm/onelane/values.schema.json": json.dumps({"$comment": NOTICE} | values.schema(), indent=2) + "\n",
        "manifests/crds.yaml": definitions,
        "manifests/operator.yaml": as_yaml(*chart.plain_manifests(), notice=CHART_NOTICE),
        **dict(_mutating_policy_folders()),
    }


def _mutating_policy_folders():
    """Folders, because an overlay cannot take a single file from outside its own."""
    index = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": ["policy.yaml"]}
    for version in job_policies.MUTATING_VERSIONS:
        yield f"manifests/mutating-policy/{version}/kustomization.yaml", as_yaml(index)
        yield f"manifests/mutating-policy/{version}/policy.yaml", as_yaml(*job_policies.mutating(version))
