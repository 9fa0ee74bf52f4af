"""Every generated file, by its path in the checkout."""

import json

import yaml

from hack.cluster.tools import CHECKOUT
from hack.codegen import chart, crds, lifecycle, reference, values

NOTICE = "Written by `make generate`; change its source in hack/codegen/ or operator/onelane/api/."
CHART_NOTICE = "Written by `make generate`; change its source in helm/onelane/."


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def as_yaml(*documents, notice=NOTICE):
    return f"# {notice}\n" + yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, width=120, allow_unicode=True)


def generated_files():
    runs, groups, policy = crds.workflow_runs(), crds.concurrency_groups(), crds.admission_policy()
    # Neither Helm nor kustomize reads a file outside its own folder, so each gets a copy.
    definitions = as_yaml(runs, groups, *policy)
    return {
        "crds/workflowruns.yaml": as_yaml(runs),
        "crds/concurrencygroups.yaml": as_yaml(groups),
        "crds/admission-policy.yaml": as_yaml(*policy),
        "docs/architecture.md": lifecycle.with_generated_parts((CHECKOUT / "docs/architecture.md").read_text()),
        "docs/fields.md": f"<!-- {NOTICE} -->\n{reference.page()}",
        "helm/onelane/files/crds.yaml": definitions,
        "helm/onelane/values.schema.json": json.dumps({"$comment": NOTICE} | values.schema(), indent=2) + "\n",
        "manifests/crds.yaml": definitions,
        "manifests/operator.yaml": as_yaml(*chart.plain_manifests(), notice=CHART_NOTICE),
    }
