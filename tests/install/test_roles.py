"""The roles for people, as the API server aggregates and enforces them."""

import pytest
import yaml

from hack.cluster import wait_until
from hack.codegen.chart import render
from hack.harness.rights import may

EVERYONE = {"view", "edit", "admin", "onelane-submitter"}
WHO_MAY = {
    "watch workflowruns": EVERYONE,
    "list concurrencygroups": EVERYONE,
    "get pods/log": EVERYONE,
    "get configmaps": EVERYONE,
    "list configmaps": EVERYONE - {"onelane-submitter"},
    "create workflowruns": EVERYONE - {"view"},
    "patch workflowruns": EVERYONE - {"view"},
    "delete workflowruns": {"edit", "admin"},
    "create concurrencygroups": {"edit", "admin"},
    "patch concurrencygroups": {"edit", "admin"},
    "patch workflowruns/status": set(),
}


@pytest.fixture
def user_roles(api_server):
    roles = render({"crds": {"install": False}, "rbac": {"create": False}})
    text = yaml.safe_dump_all(each for each in roles if each["kind"] == "ClusterRole")
    api_server.kubectl("apply", "-f-", input=text)
    yield
    api_server.kubectl("delete", "-f-", input=text)


@pytest.mark.usefixtures("user_roles")
def test_each_role_allows_what_the_manual_says(space):
    for role in EVERYONE:
        space.kubectl("create", "rolebinding", role, "--clusterrole", role, "--user", role)

    def who_may(request):
        return {role for role in EVERYONE if may(space, role, request)}

    for request in ("watch workflowruns", "create workflowruns"):
        wait_until(lambda request=request: who_may(request) >= WHO_MAY[request], "the roles to be aggregated")
    assert {request: who_may(request) for request in WHO_MAY} == WHO_MAY
