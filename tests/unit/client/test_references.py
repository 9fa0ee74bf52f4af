"""How a name is read, which jobs a command's words choose, and what is said of a name that leads nowhere."""

import shlex

import pytest

from onelane.api.group import MemberRef
from onelane.api.objects import GroupName, GroupObject, Run
from onelane.api.status import CancelMode
from onelane.cli.reports.outlook import after_cancel
from onelane.client import hints
from onelane.client.destination import Destination
from onelane.client.errors import InvalidRequest
from onelane.client.find_groups import Group, members_named
from onelane.client.job_choice import choose
from onelane.client.not_found import nothing_named
from onelane.client.references import RunOrJob, group_meant
from onelane.client.spellings import readings, reference_to
from onelane.client.stored_runs import StoredRun
from onelane.kube.overrides import Overrides

NOW = "2030-01-01T00:00:00Z"


def body(name, **parts):
    identity = {"name": name, "namespace": "ci", "uid": name, "resourceVersion": 1, "generation": 1}
    return {"metadata": identity | {"creationTimestamp": NOW}, **parts}


GUEST = {"run": "backup", "job": "dump[0]", "namespace": "team", "since": NOW}
OBJECTS = [
    GroupObject.read(body("db", spec={"group": "database"}, status={"holders": [GUEST]})),
    GroupObject.read(body("other", spec={"group": "db"})),
    GroupObject.read(body("odd", spec={"group": "cg/odd one"})),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("run/fit[0]", [("run", "fit[0]", None)]),
        ("workflowrun.onelane.dev/run/fit", [("workflowrun.onelane.dev/run", "fit", None)]),
        ("job/x", [("job/x", None, None), ("job", "x", None)]),
        ("wr/job/x", [("wr/job", "x", None)]),
        ("run/fit (team) +2", [("run", "fit", "team")]),
        ("run (../team)", []),
        ("run/", []),
        ("../run/fit", []),
        ("Deploy prod", []),
    ],
)
def test_the_readings_of_a_text(text, expected):
    assert readings(text) == expected


@pytest.mark.parametrize("run", ["ship", "job", "wr", "cg", "workflowruns"])
def test_a_reference_reads_back_as_that_job_and_nothing_else(run):
    ((named, job, _),) = readings(reference_to(run, "fit"))
    assert (named.removeprefix("wr/"), job) == (run, "fit")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("DB", "db"),
        ("cg/db", "database"),
        ("concurrencygroup.onelane.dev/db", "database"),
        ("cg/Database", "database"),
        ("cg/odd one", "cg/odd one"),
    ],
)
def test_after_a_kind_an_objects_name_goes_first(text, title):
    assert group_meant(OBJECTS, "ci", text).name.title == title


def chosen(arguments, flags):
    subjects = [RunOrJob(body(run), job or None) for run, _, job in (each.partition("/") for each in arguments)]
    return {run.name: jobs for run, jobs in choose(subjects, flags)}


@pytest.mark.parametrize(
    ("arguments", "flags", "expected"),
    [
        (["a/x", "a/y", "b"], [], {"a": ["x", "y"], "b": []}),
        (["a/x", "a"], [], {"a": []}),
        (["a", "b"], ["x", "b/y[0]"], {"a": ["x"], "b": ["x", "y[0]"]}),
        (["a/x"], ["a/x[1]"], {"a": ["x[1]"]}),
        (["job"], ["job/x"], {"job": ["x"]}),
        (["a"], [""], {"a": [""]}),
    ],
)
def test_the_jobs_that_arguments_and_flags_choose(arguments, flags, expected):
    assert chosen(arguments, flags) == expected


@pytest.mark.parametrize(
    ("arguments", "flags"), [(["a"], ["b/x"]), (["a", "b"], ["a/x"]), (["a/x"], ["y"]), (["a"], ["a/x (team)"])]
)
def test_words_that_disagree_choose_nothing(arguments, flags):
    with pytest.raises(InvalidRequest):
        chosen(arguments, flags)


@pytest.mark.parametrize(
    ("text", "near"),
    [
        ("train", "train-model-x7k2p4b"),
        ("train-modle-x7k2p4b/fit[0]", "train-model-x7k2p4b/fit[0]"),
        ("databse", "the group 'database'"),
        ("cg/databse", "the group 'database'"),
        ("backup/dump", "the guest 'backup/dump (team)'"),
        ("job/migrat", "job/migrate"),
    ],
)
def test_the_nearest_name(text, near):
    runs = [StoredRun(body("train-model-x7k2p4b")), StoredRun(body("m", spec={"forJob": {"name": "migrate"}}))]
    assert f"you mean {near}?" in nothing_named(text, "ci", runs, OBJECTS)


def test_a_guest_is_found_in_a_groups_status_as_it_is_printed():
    members = [MemberRef.model_validate(GUEST)]
    texts = ["backup/dump[0] (team)", "backup/dump", "backup (other)", "backup/load"]
    assert [len(members_named(members, text, None, "ci")) for text in texts] == [1, 1, 0, 0]


def test_a_hint_keeps_the_flags_only_while_its_command_runs():
    place = Destination("ci", "my cluster", "/a b", Overrides(as_user="ann"))
    with hints.leading_to(place):
        own, abroad = hints.onelane("logs", "run/fit[0]"), hints.kubectl("get", "cg", namespace="team")

    assert own == "onelane logs 'run/fit[0]' -n ci --context 'my cluster' --kubeconfig '/a b' --as ann"
    assert shlex.split(abroad)[3:7] == ["-n", "team", "--context", "my cluster"]
    assert hints.onelane("why", "run") == "onelane why run"


@pytest.mark.parametrize("title", ["-x", "bell\a"])
def test_a_name_that_cannot_be_pasted_gives_way_to_its_objects(title):
    group = Group(GroupName("ci", title), [])
    assert group.argument == group.name.key.name


def test_a_cancel_names_only_the_protected_jobs_that_are_at_work():
    running = {"phase": "Running", "podUid": "pod"}
    jobs = {"test": running, "ship": running | {"detached": True}, "next": {"phase": "Queued", "detached": True}}
    jobs["done"] = jobs["ship"] | {"phase": "Succeeded"}
    run = Run.read(body("run", spec={"jobs": {}}, status={"phase": "Running", "jobs": jobs}))
    assert after_cancel(run, CancelMode.FORCE).endswith(". This interrupts ship in a protected group")
