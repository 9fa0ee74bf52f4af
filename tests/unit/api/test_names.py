import re

import pytest

from onelane.api import names

DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?", re.ASCII)
AWKWARD = [
    "-",
    "_job_",
    "部署",
    "a/b c",
    "a-b-c",
    "x" * 253,
    "x" * 252 + "y",
    "x" * 27 + ".y",
    "a,b=c",
    "\0\n",
    "\ud800",
]


def test_any_text_gives_valid_names_of_its_own():
    for make, valid in [
        (lambda text: names.lease_name(names.group_key(text)), DNS_LABEL),
        (lambda text: names.job_name(text, "uid", text), DNS_LABEL),
        (names.label_value, LABEL_VALUE),
    ]:
        made = [make(text) for text in AWKWARD]
        assert [name for name in made if not valid.fullmatch(name)] == []
        assert len(set(made)) == len(AWKWARD)


@pytest.mark.parametrize(("one", "other"), [(" Deploy\t", "deploy"), ("É", "e\u0301"), ("ΟΔΟΣ", "οδος")])
def test_a_group_is_the_same_in_any_case_and_unicode_form(one, other):
    assert names.group_key(one) == names.group_key(other)


def test_names_that_are_stored_in_clusters_do_not_change():
    assert names.lease_name(names.group_key("Deploy/Prod")) == "onelane-deploy-prod-1a7b4df2e228a8ee"
    assert names.job_name("ship-4f2a9c1", "uid", "test[1]") == "ship-4f2a9c1-test-1-698f1c02e1"
    assert names.label_value("Ship_1.0") == "Ship_1.0"


def test_a_run_made_again_under_its_name_gets_other_jobs():
    assert names.job_name("run", "old", "a") != names.job_name("run", "new", "a")


def test_a_steps_container_tells_its_position():
    for title in ["", "2", *AWKWARD]:
        container = names.step_container(11, title)
        assert DNS_LABEL.fullmatch(container)
        assert names.step_index(container) == 11
    assert names.step_index("step-ca") is None


def test_legs_sort_by_number():
    assert sorted(["b", "a[10]", "a[2]"], key=names.job_order) == ["a[2]", "a[10]", "b"]
