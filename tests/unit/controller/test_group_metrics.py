"""Which object a group's figures are reported under, and what they are."""

from datetime import UTC, datetime

import pytest
from prometheus_client import generate_latest

from onelane.api import names
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.objects import GroupObject, Key, Lease, Run
from onelane.controller.cache.cache import Cache
from onelane.controller.group_metrics import Figures, survey_groups
from onelane.controller.metrics import Metrics

NOW = datetime(2030, 2, 1, tzinfo=UTC)


def metadata(name, namespace="ci", day=1):
    identity = {"name": name, "namespace": namespace, "uid": name, "resourceVersion": 1, "generation": 1}
    return identity | {"creationTimestamp": f"2030-01-{day:02}T00:00:00Z"}


def member(state, seconds, name="run", **more):
    return Entry(name, name, state, int(NOW.timestamp()) - seconds, Arrival(0, 0), **more)


class World(Cache):
    def declare(self, name, day=1, **spec):
        self.groups.put(GroupObject.read({"metadata": metadata(name, day=day), "spec": spec}))

    def automatic(self, group, **spec):
        labelled = metadata(names.group_key(group)) | {"labels": {names.AUTOMATIC_LABEL: "true"}}
        self.groups.put(GroupObject.read({"metadata": labelled, "spec": {"group": group, **spec}}))

    def use(self, group, *entries, limit=1, namespace="ci"):
        name = names.lease_name(names.group_key(group))
        ledger = Ledger(2, group, entries, limit)
        self.leases.put(Lease(namespace=namespace, name=name, uid=name, version=1, ledger=ledger))

    @property
    def declared(self):
        return {key.name: figures for key, figures in survey_groups(self, NOW).declared.items()}

    @property
    def undeclared(self):
        return survey_groups(self, NOW).undeclared


@pytest.fixture
def world():
    return World()


def test_a_declared_group_counts_places_by_weight_and_leaves_out_who_was_refused(world):
    world.declare("pool", group="GPUs", limit=8)
    holders = member(State.HOLDING, 30, weight=3), member(State.STOPPING, 50, weight=2)
    others = member(State.WAITING, 5, weight=4), member(State.WAITING, 20), member(State.REFUSED, 900)
    world.use("gpus", *holders, *others, limit=8)

    waits = {"longest_wait_seconds": 20, "longest_unpaused_wait_seconds": 20}
    assert world.declared == {"pool": Figures(limit=8, places_held=5, waiting=2, longest_hold_seconds=50, **waits)}
    assert world.undeclared == Figures()


def test_a_pattern_adds_up_the_groups_that_it_rules_and_no_other(world):
    world.declare("previews", pattern="preview-*", limit=2)
    world.declare("european", pattern="preview-eu-*")
    world.declare("preview-main")
    for seconds, group in enumerate(["preview-1", "Preview-2", "preview-eu-1", "preview-main", "other"], 1):
        world.automatic(group)
        world.use(group, member(State.HOLDING, seconds, weight="all"), limit=2 if seconds < 3 else 1)
    world.use("preview-3", member(State.HOLDING, 99), namespace="elsewhere")

    held = {name: (each.limit, each.places_held, each.longest_hold_seconds) for name, each in world.declared.items()}
    assert held == {"previews": (2, 4, 2), "european": (1, 1, 3), "preview-main": (1, 1, 4)}

    world.groups.drop(world.groups.items[Key("ci", "european")], for_good=True)
    assert {name: each.places_held for name, each in world.declared.items()} == {"previews": 5, "preview-main": 1}


@pytest.mark.parametrize("spec", [{"group": "prod"}, {"pattern": "prod*"}])
def test_a_duplicate_has_no_figures_and_its_pause_counts_for_nothing(world, spec):
    world.declare("second", day=2, paused=True, **spec)
    world.declare("first", limit=3, **spec)
    assert world.declared == {"first": Figures(limit=3)}


@pytest.mark.parametrize(("group", "shown"), [("prod", "prod"), ("preview-1", "previews"), ("other", None)])
def test_a_pause_on_an_automatic_object_shows_under_whatever_rules_its_group(world, group, shown):
    world.declare("prod")
    world.declare("previews", pattern="preview-*")
    world.automatic(group, paused=True)

    figures = world.declared | {None: world.undeclared}
    assert {name: each.paused for name, each in figures.items()} == {n: n == shown for n in ("prod", "previews", None)}


def test_a_group_that_stands_still_for_its_policy_counts_as_paused(world):
    world.declare("frozen", paused=True)
    world.declare("unreadable", queue="later")
    assert world.declared == dict.fromkeys(["frozen", "unreadable"], Figures(limit=1, paused=True))


@pytest.mark.parametrize("job", [None, "deploy"])
@pytest.mark.parametrize(
    ("clock", "unpaused"), [({}, 100), ({"pausedSeconds": 70}, 30), ({"pausedSince": NOW.isoformat()}, 0)]
)
def test_time_that_a_guests_queue_clock_has_not_counted_is_explained(world, job, clock, unpaused):
    world.declare("prod")
    status = {"jobs": {job: clock}} if job else clock
    world.runs.put(Run.read({"metadata": metadata("ship", "team"), "status": status}))
    world.use("prod", member(State.WAITING, 100, "ship", job=job, namespace="team"))

    figures = world.declared["prod"]
    assert (figures.longest_wait_seconds, figures.longest_unpaused_wait_seconds) == (100, unpaused)


def test_a_replica_that_has_lost_the_lead_reports_no_group(world):
    world.declare("prod", limit=2)
    metrics = Metrics()
    metrics.groups.figures = survey_groups(world, NOW).declared
    labels = {"group_namespace": "ci", "concurrency_group": "prod"}
    assert metrics.registry.get_sample_value("onelane_group_limit", labels) == 2

    metrics.reset_gauges()
    assert b"prod" not in generate_latest(metrics.registry)
