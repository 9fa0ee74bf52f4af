"""A ConcurrencyGroup that this release can read only in part."""

import pytest

from onelane.api.group import Policy
from onelane.api.objects import GroupObject
from onelane.groups.policy import UNREADABLE_POLICY, effective_policy

STRICT = {"group": "Prod", "protected": True, "paused": True, "limit": 3, "allowedWorkflows": ["ship"]}


def declaration(spec, status=None, name="policy", day=1):
    metadata = {"name": name, "namespace": "ci", "uid": name, "resourceVersion": day, "generation": 1}
    metadata["creationTimestamp"] = f"2030-01-0{day}T00:00:00Z"
    return GroupObject.read({"metadata": metadata, "spec": spec, "status": status})


def test_an_unknown_field_leaves_the_rest_in_force():
    declared = declaration(STRICT | {"fairness": {"by": "team"}, "other": 1})
    assert (declared.title, effective_policy([declared])) == ("Prod", Policy.model_validate(STRICT))


@pytest.mark.parametrize("field", sorted(field.alias for field in Policy.model_fields.values()))
@pytest.mark.parametrize("value", [{"new": "form"}, [{"new": "form"}]])
def test_any_value_that_cannot_be_read_freezes_the_group(field, value):
    declared = declaration(STRICT | {field: value}, {"group": "Prod"})
    assert declared.title == "Prod"
    assert effective_policy([declared]) is UNREADABLE_POLICY
    assert declared.fault.startswith(f"spec.{field}")


def test_a_younger_declaration_does_not_take_over_from_one_that_cannot_be_read():
    older, younger = declaration(STRICT | {"queue": "fifo"}), declaration({"group": "prod"}, name="lax", day=2)
    assert effective_policy([younger, older]) is UNREADABLE_POLICY


@pytest.mark.parametrize("status", [{"holders": 3}, {"conditions": [{"type": "Ready", "status": "Unknown"}]}, "text"])
def test_a_status_that_cannot_be_read_does_not_touch_the_policy(status):
    assert effective_policy([declaration(STRICT, status)]) == Policy.model_validate(STRICT)
