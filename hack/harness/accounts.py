"""Kubeconfigs with less than an administrator's rights."""

import functools
import json

import yaml

from hack.cluster import tools, wait_until
from hack.cluster.once import make_once
from hack.harness.rights import may
from hack.harness.space import Space
from onelane.api import names


def by_kind(file):
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(file.read_text()) if each}


@functools.cache
def shipped_rules(*roles, source=tools.CHECKOUT):
    """`roles` are kinds and names in the manifests."""
    shipped = by_kind(source / "manifests/operator.yaml")
    return [rule for role in roles for rule in shipped[role]["rules"]]


def grant(space, kind, name, rules):
    """Makes a service account, a Role or ClusterRole and their binding, all of one name."""
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": name}}
    subject = {"kind": "ServiceAccount", "name": name, "namespace": space.namespace}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name}
    objects = [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}},
        rbac | {"kind": kind, "rules": rules},
        rbac | {"kind": f"{kind}Binding", "roleRef": role, "subjects": [subject]},
    ]
    space.kubectl("apply", "-f-", input=yaml.safe_dump_all(objects))
    user = f"system:serviceaccount:{space.namespace}:{name}"
    wait_until(lambda: may(space, user, "list pods"), "the binding to take effect")


def token_of(space, account):
    return space.kubectl("create", "token", account, "--duration=720h").stdout.strip()


def write_kubeconfig(space, user, file):
    settings = json.loads(space.kubectl("config", "view", "--raw", "--flatten", "--minify", "-o", "json").stdout)
    settings["users"][0]["user"] = user
    settings["contexts"][0]["context"]["namespace"] = space.namespace
    file.write_text(json.dumps(settings))
    return file


def kubeconfig_of(space, account, folder):
    return write_kubeconfig(space, {"token": token_of(space, account)}, folder / account)


def operators_kubeconfig(cluster, source=tools.CHECKOUT):
    """With the rights that an install grants, so that each test also shows them to be enough."""
    rules = shipped_rules(("ClusterRole", "onelane-operator"), ("Role", "onelane-election"), source=source)
    recipe = json.dumps(rules)
    # An account for each set of rights, as nothing shows when a change to a role has taken effect.
    account = f"operator-under-test-{names.digest(recipe, 8)}"

    def make(folder):
        space = Space(cluster, "default")
        grant(space, "ClusterRole", account, rules)
        kubeconfig_of(space, account, folder)

    return make_once(cluster.state / account, recipe, make) / account
