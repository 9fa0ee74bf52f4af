"""What the chart and the manifests render to."""

import json
import re
import shutil

import pytest
import typer
import yaml

from hack.cluster import tools
from hack.cluster.commands import CommandFailed, run
from hack.codegen.chart import CHART, render
from onelane.cli.commands.operator import operator
from tests.install import manual

DIGEST = "sha256:" + "ab" * 32
MUTATING = ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding")
EVERYTHING = {
    "image": {"repository": "registry.example.com:5000/onelane", "digest": DIGEST},
    "imagePullSecrets": [{"name": "registry"}],
    "namespaces": ["ci", "123"],
    "dispatch": {"maxQueuedDuration": 0, "maxStartDuration": "1h30m"},
    "ttlAfterFinished": 0,
    "savedLogs": False,
    "mutatingPolicy": "v1beta1",
    "log": {"format": "text", "level": "debug"},
    "httpPort": 9000,
    "podDisruptionBudget": {"maxUnavailable": "50%"},
    "serviceAccount": {"name": "robot", "annotations": {"team": "platform"}},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    "prometheusRule": {"enabled": True, "labels": {"release": "prometheus"}},
    "grafanaDashboard": {"enabled": True, "labels": {"team": "platform"}, "annotations": {"grafana_folder": "CI"}},
    "podSecurityContext": {"runAsUser": None, "runAsGroup": None},
    "podLabels": {"team": "platform", "app.kubernetes.io/name": "other"},
    "podAnnotations": {"note": "a: b\n{{ c }}"},
    "extraEnv": [{"name": "NO_PROXY", "value": "*"}],
    "priorityClassName": "system-cluster-critical",
    "nodeSelector": {"pool": "system"},
    "tolerations": [{"operator": "Exists"}],
    "topologySpreadConstraints": [
        {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}
    ],
}


def of_kind(objects, *kinds):
    return [each for each in objects if each["kind"] in kinds]


def container_of(objects):
    [deployment] = of_kind(objects, "Deployment")
    return deployment["spec"]["template"]["spec"]["containers"][0]


def variables_of(objects):
    return {variable["name"]: variable["value"] for variable in container_of(objects)["env"]}


def operator_options():
    app = typer.Typer(add_completion=False)
    app.command()(operator)
    return typer.main.get_command(app).params


def kustomize(folder):
    return list(yaml.safe_load_all(run(tools.path("kubectl"), "kustomize", folder).stdout))


@pytest.fixture(scope="module")
def default():
    return render({})


@pytest.fixture(scope="module")
def everything():
    return render(EVERYTHING)


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["default", "everything"])
def test_helm_lint_passes(values):
    result = run(tools.path("helm"), "lint", "--strict", "--values=-", CHART, input=json.dumps(values))
    assert "0 chart(s) failed" in result.stdout


def test_every_setting_reaches_a_variable_that_the_operator_reads(everything):
    variables = variables_of(everything)
    assert variables == {
        "ONELANE_NAMESPACE": "ci,123",
        "ONELANE_MAX_QUEUED_DURATION": "0",
        "ONELANE_MAX_START_DURATION": "1h30m",
        "ONELANE_TTL_AFTER_FINISHED": "0",
        "ONELANE_SAVED_LOGS": "false",
        "ONELANE_LEADER_ELECT": "true",
        "ONELANE_LEADER_ELECT_NAME": "onelane-leader",
        "ONELANE_HTTP_PORT": "9000",
        "ONELANE_LOG_FORMAT": "text",
        "ONELANE_LOG_LEVEL": "debug",
        "NO_PROXY": "*",
    }
    assert set(variables) - {option.envvar for option in operator_options()} == {"NO_PROXY"}


def test_the_chart_keeps_the_operators_own_limits(default):
    defaults = {option.envvar: option.default for option in operator_options()}
    for flag in ("MAX_QUEUED_DURATION", "MAX_START_DURATION", "TTL_AFTER_FINISHED", "SAVED_LOGS"):
        name = f"ONELANE_{flag}"
        assert variables_of(default).get(name) == defaults[name]
    assert variables_of(render({"ttlAfterFinished": None})) == variables_of(default)


def test_the_manual_lists_every_setting():
    page = (tools.CHECKOUT / "docs/install.md").read_text()
    assert [option.opts[0] for option in operator_options() if f"`{option.opts[0]}`" not in page] == []


def test_the_pod_takes_its_settings(everything):
    [deployment] = of_kind(everything, "Deployment")
    pod = deployment["spec"]["template"]
    for field in ("imagePullSecrets", "priorityClassName", "nodeSelector", "tolerations", "topologySpreadConstraints"):
        assert pod["spec"][field] == EVERYTHING[field]
    assert container_of(everything)["image"] == f"registry.example.com:5000/onelane@{DIGEST}"
    assert set(pod["spec"]["securityContext"]) == {"runAsNonRoot", "seccompProfile"}
    assert container_of(everything)["securityContext"]["readOnlyRootFilesystem"]
    assert pod["metadata"]["annotations"] == EVERYTHING["podAnnotations"]
    assert (deployment["spec"]["selector"]["matchLabels"] | {"team": "platform"}).items() <= pod["metadata"][
        "labels"
    ].items()
    bound = {subject["name"] for binding in of_kind(everything, "RoleBinding") for subject in binding["subjects"]}
    assert bound == {pod["spec"]["serviceAccountName"]} == {"robot"}


def test_the_api_server_accepts_every_option(api_server, namespace):
    objects = render(EVERYTHING | {"namespaces": [namespace], "crds": {"install": False}}, namespace=namespace)
    built_in = [each for each in objects if "coreos" not in each["apiVersion"]]
    # Another test stores the ClusterRoles on this same cluster, and even a dry run refuses a name that is taken.
    for role in of_kind(built_in, "ClusterRole"):
        role["metadata"]["name"] += f"-{namespace}"
    result = api_server.kubectl("create", "--dry-run=server", "-o", "name", "-f-", input=yaml.safe_dump_all(built_in))
    assert (len(result.stdout.split()), result.stderr) == (len(built_in), "")


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"dispatch": {"maxQueuedDuration": "3 hours"}}, "/dispatch/maxQueuedDuration"),
        ({"dispatch": {"maxQueuedDuration": 3600}}, "/dispatch/maxQueuedDuration"),
        ({"dispatch": {"maxQueueDuration": "1h"}}, "maxQueueDuration"),
        ({"dispatch": {"maxStartDuration": None}}, "maxStartDuration"),
        ({"ttlAfterFinished": "7d"}, "/ttlAfterFinished"),
        # An empty name would otherwise mean all namespaces.
        ({"namespaces": [""]}, "/namespaces/0"),
        ({"namespaces": ["ci,ml"]}, "/namespaces/0"),
        ({"image": {"tag": 1.10}}, "/image/tag"),
        ({"prometheusRule": {"thresholds": {"held": 3600}}}, "/prometheusRule/thresholds/held"),
        ({"prometheusRule": {"thresholds": {"paused": "1.5h"}}}, "/prometheusRule/thresholds/paused"),
        ({"prometheusRule": {"thresholds": {"waiting": ""}}}, "/prometheusRule/thresholds/waiting"),
        ({"mutatingPolicy": False}, "/mutatingPolicy"),
        ({"leaderElection": {"enabled": False}}, "leaderElection.enabled"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, field):
    with pytest.raises(CommandFailed) as refusal:
        render(values)
    assert field in refusal.value.stderr


def test_the_crds_are_those_of_the_checkout_and_outlive_the_release(default):
    originals = [each for path in (tools.CHECKOUT / "crds").iterdir() for each in yaml.safe_load_all(path.read_text())]
    copies = of_kind(default, *(each["kind"] for each in originals))

    def specs(objects):
        return {(each["kind"], each["metadata"]["name"]): each["spec"] for each in objects}

    assert specs(copies) == specs(originals)
    assert {each["metadata"]["annotations"]["helm.sh/resource-policy"] for each in copies} == {"keep"}


@pytest.mark.parametrize(
    ("value", "served", "version"),
    [
        ("auto", [], None),
        ("auto", ["v1alpha1"], None),
        ("auto", ["v1beta1"], "v1beta1"),
        ("auto", ["v1beta1", "v1"], "v1"),
        ("none", ["v1"], None),
        ("v1", [], "v1"),
    ],
)
def test_the_mutating_policy_follows_the_cluster_unless_it_is_forced(value, served, version):
    flags = [f"--api-versions=admissionregistration.k8s.io/{each}/MutatingAdmissionPolicy" for each in served]
    objects = of_kind(render({"mutatingPolicy": value}, flags=flags), *MUTATING)

    plain = kustomize(tools.CHECKOUT / "manifests/mutating-policy" / version) if version else []

    def essence(objects):
        return {(each["apiVersion"], each["kind"], str(each["spec"].get("mutations"))) for each in objects}

    assert (len(objects), essence(objects)) == (len(plain), essence(plain))


def test_a_release_has_its_own_mutating_policy_which_goes_with_it(everything):
    own, namesake = (of_kind(each, *MUTATING) for each in (everything, render(EVERYTHING, namespace="other")))
    names = {each["metadata"]["name"] for each in own}

    assert names.isdisjoint(each["metadata"]["name"] for each in namesake)
    assert {each["spec"]["policyName"] for each in of_kind(own, MUTATING[1])} == names
    assert not any(each["metadata"].get("annotations") for each in own)


def test_what_is_switched_off_is_left_out():
    off = {"enabled": False}
    values = {"crds": {"admissionPolicy": False}, "rbac": {"create": False, "userRoles": False}, "replicas": 1}
    objects = render(values | {"serviceAccount": {"create": False}, "leaderElection": off, "podDisruptionBudget": off})
    assert {each["kind"] for each in objects} == {"CustomResourceDefinition", "Deployment", "Service"}


def test_no_role_has_a_wildcard_or_reaches_secrets(default, everything):
    rules = [rule for role in of_kind([*default, *everything], "Role", "ClusterRole") for rule in role["rules"]]
    assert "*" not in json.dumps(rules)
    assert {resource.partition("/")[0] for rule in rules for resource in rule["resources"]} == {
        *(
            "workflowruns",
            "concurrencygroups",
            "leases",
            "jobs",
            "pods",
            "events",
            "persistentvolumeclaims",
            "configmaps",
        )
    }


def test_saved_logs_take_three_rights_and_none_when_they_are_off(default):
    def rights(objects):
        rules = [(role["metadata"]["name"], rule) for role in of_kind(objects, "ClusterRole") for rule in role["rules"]]
        return {(name, verb, target) for name, rule in rules for verb in rule["verbs"] for target in rule["resources"]}

    without = rights(render({"savedLogs": False}))
    assert rights(default) ^ without == {
        ("onelane-operator", "get", "pods/log"),
        ("onelane-operator", "create", "configmaps"),
        ("onelane-submitter", "get", "configmaps"),
    }
    assert without < rights(default)


def test_the_manual_lists_exactly_the_operators_rights(default):
    [role] = [each for each in of_kind(default, "ClusterRole") if each["metadata"]["name"] == "onelane-operator"]
    granted = {
        name: ", ".join(rule["verbs"]) for rule in role["rules"] for name in rule["resources"] if "/" not in name
    }
    page = (tools.CHECKOUT / "docs/install.md").read_text()
    assert dict(re.findall(r"^\| (\w+s) \| ([a-z, ]+?)(?:;.*)? \|$", page, re.MULTILINE)) == granted


def test_prometheus_finds_the_pods_and_the_alerts(everything):
    [service], [monitor], [rule] = (
        of_kind(everything, kind) for kind in ("Service", "ServiceMonitor", "PrometheusRule")
    )
    [port], [endpoint] = service["spec"]["ports"], monitor["spec"]["endpoints"]
    pod_labels = of_kind(everything, "Deployment")[0]["spec"]["template"]["metadata"]["labels"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert service["spec"]["selector"].items() <= pod_labels.items()
    assert endpoint["port"] == port["name"]
    assert container_of(everything)["ports"] == [{"name": port["targetPort"], "containerPort": 9000}]
    assert rule["spec"] == yaml.safe_load((CHART / "files/alerts.yaml").read_text())
    assert monitor["metadata"]["labels"]["release"] == rule["metadata"]["labels"]["release"] == "prometheus"


def alerts_with(**thresholds):
    [rule] = of_kind(render({"prometheusRule": {"enabled": True, "thresholds": thresholds}}), "PrometheusRule")
    return {each["alert"]: each for each in rule["spec"]["groups"][0]["rules"]}


def test_each_threshold_reaches_its_alerts_and_no_other():
    usual, own = alerts_with(), alerts_with(held="1h30m", waiting="600s", paused="72h")
    assert {name: (rule["expr"].split()[-1], rule["for"]) for name, rule in own.items() if rule != usual[name]} == {
        "OnelaneGroupHeldTooLong": ("5400", "5m"),
        "OnelaneGroupWaitTooLong": ("600", "5m"),
        "OnelaneLongWait": ("600", "5m"),
        "OnelaneGroupPausedTooLong": ("1", "72h"),
    }
    left = alerts_with(held=0, paused="0s", waiting=None)
    assert usual.keys() - left.keys() == {"OnelaneGroupHeldTooLong", "OnelaneGroupPausedTooLong"}
    assert left.items() <= usual.items()


def test_grafanas_sidecar_finds_the_dashboard(default, everything):
    [found] = of_kind(everything, "ConfigMap")
    metadata = found["metadata"]
    assert {"grafana_dashboard": "1", "team": "platform"}.items() <= metadata["labels"].items()
    assert (metadata["namespace"], metadata["annotations"]) == ("onelane", {"grafana_folder": "CI"})
    assert found["data"] == {"onelane.json": (CHART / "files/dashboard.json").read_text()}
    [elsewhere] = of_kind(render({"grafanaDashboard": {"enabled": True, "namespace": "123"}}), "ConfigMap")
    assert elsewhere["metadata"]["namespace"] == "123"
    assert of_kind(default, "ConfigMap") == []


def test_the_manifests_hold_what_the_chart_does_and_take_the_manuals_overlay(default, tmp_path):
    shutil.copytree(tools.CHECKOUT / "manifests", tmp_path / "manifests")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/kustomization.yaml").write_text(manual.block("install.md", "With kubectl", "yaml"))
    objects = kustomize(tmp_path / "mine")

    def names(objects):
        return {(each["kind"], each["metadata"]["name"]) for each in objects}

    assert names(objects) == names(default) | {("Namespace", "onelane")}
    assert container_of(objects)["image"] == "registry.example.com/onelane:0.1.0"
    assert variables_of(objects) == variables_of(default) | {"ONELANE_MAX_QUEUED_DURATION": "1h"}
