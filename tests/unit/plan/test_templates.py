import pytest

from onelane.plan.scope import Scope
from onelane.plan.templates import fill, merge

A, B = {"name": "a", "image": "1"}, {"name": "b", "image": "2"}
DNS_PORTS = [{"containerPort": 53, "protocol": protocol} for protocol in ("TCP", "UDP")]


@pytest.mark.parametrize(
    ("field", "base", "patch", "merged"),
    [
        ("nodeSelector", {"a": "1", "b": "2"}, {"b": None, "c": "3"}, {"a": "1", "c": "3"}),
        ("nodeSelector", {"a": "1"}, {"$patch": "replace", "c": "3"}, {"c": "3"}),
        ("nodeSelector", {"a": "1"}, {"$patch": "delete"}, None),
        ("nodeSelector", None, {"a": None}, {}),
        ("tolerations", [{"key": "a"}], [{"key": "b"}], [{"key": "b"}]),
        ("initContainers", [A, B], [{"name": "a", "tty": True}], [A | {"tty": True}, B]),
        ("initContainers", [A, B], [{"name": "a", "$patch": "delete"}], [B]),
        ("initContainers", None, [{"name": "a", "$patch": "delete"}, B], [B]),
        ("initContainers", [A], [{"$patch": "replace"}, B], [B]),
        ("volumes", [{"name": "v", "emptyDir": {}}], [{"name": "v", "nfs": {}}], [{"name": "v", "nfs": {}}]),
        ("ports", None, DNS_PORTS, DNS_PORTS),
    ],
)
def test_templates_merge_strategically(field, base, patch, merged):
    assert merge({field: base}, {field: patch}).get(field) == merged


def test_a_value_is_escaped_exactly_where_the_kubelet_would_rewrite_it():
    def container(rewritten, kept):
        return {
            "args": [rewritten],
            "env": [{"name": "A", "value": rewritten}, {"valueFrom": {"configMapKeyRef": {"key": kept}}}],
            "volumeMounts": [{"subPathExpr": rewritten, "subPath": kept}],
            "startupProbe": {"exec": {"command": [rewritten]}},
            "lifecycle": {"preStop": {"exec": {"command": [kept]}}},
        }

    text = "$(OWN) $${{ inputs.x }} $"
    filled = fill(container(text, text), "template", Scope({"inputs": {"x": "$(X)"}}, {}))

    assert filled == container("$(OWN) $$$$(X) $", "$(OWN) $$(X) $")
