"""The group rules, one ledger after another."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import Arrival, Kind, Ledger, Work
from onelane.api.names import digest
from onelane.api.objects import Key
from onelane.api.status import Claim
from onelane.groups import queue
from onelane.groups.membership import Request
from onelane.groups.policy import UNREADABLE_POLICY

NOW = 1_900_000_000
EMPTY = Ledger(1, "prod")


def request(name, born, mode="single", *, cancels=False, job=None, joined=None, workflow="ship", **commit):
    return Request(
        run=Key("ci", name),
        uid=digest(name, 36),
        job=job,
        group="prod",
        claim=Claim(queue=mode, cancelInProgress=cancels),
        workflow=workflow,
        lineage=job and digest(f"{workflow}/{job}", 12),
        born=Arrival(NOW + born, 10**12),
        arrival=Arrival(NOW + (joined or born), 10**12),
        **commit,
    )


def decide(ledger, *newcomers, ended=(), terminating=False, deferred=(), older_runs=True, policy=None, **settings):
    members = {entry.member for entry in ledger.entries if entry.run in ended}
    options = {
        "ended": members,
        "terminating": terminating,
        "deferred": deferred,
        "now": datetime.fromtimestamp(NOW, UTC),
    }
    options |= {name: settings.pop(name) for name in ("standings", "given_back", "promotions") if name in settings}
    options["has_older_run"] = lambda grant: older_runs
    return queue.decide(ledger, policy or Policy(**settings), newcomers=newcomers, **options).ledger


def shown(ledger):
    return [" ".join(filter(None, [e.run, e.state, e.reason, e.by and f"by {e.by}"])) for e in ledger.entries]


BUSY = decide(EMPTY, request("holder", 1), request("waiter", 2))


@pytest.mark.parametrize(
    ("newcomer", "policy", "expected"),
    [
        (request("new", 3), {}, ["holder holding", "new waiting", "waiter refused Superseded by new"]),
        (request("new", 3, "max"), {}, ["holder holding", "waiter waiting", "new waiting"]),
        (request("new", 3, "max"), {"maxPending": 1}, ["holder holding", "waiter waiting", "new refused QueueFull"]),
        (request("new", 3, "none"), {}, ["holder holding", "waiter waiting", "new refused QueueFull"]),
        (
            request("new", 3, cancels=True),
            {},
            ["holder stopping CanceledInProgress by new", "new waiting", "waiter refused Superseded by new"],
        ),
        (request("new", 3, cancels=True), {"queue": "max"}, ["holder holding", "waiter waiting", "new waiting"]),
        (
            request("new", 3, cancels=True),
            {"protected": True},
            ["holder holding", "new waiting", "waiter refused Superseded by new"],
        ),
        (
            request("new", 3, cancels=True),
            {"paused": True},
            ["holder holding", "new waiting", "waiter refused Superseded by new"],
        ),
        (
            request("new", 3, cancels=True, workflow="lint"),
            {"allowedWorkflows": ["ship"]},
            ["holder holding", "waiter waiting", "new refused WorkflowNotAllowed"],
        ),
    ],
)
def test_the_newcomers_settings_decide_unless_policy_overrides_them(newcomer, policy, expected):
    assert shown(decide(BUSY, newcomer, **policy)) == expected


def test_a_canceled_holder_keeps_its_place_until_it_has_ended():
    canceling = decide(BUSY, request("new", 3, cancels=True))
    assert shown(decide(canceling, ended=["waiter"])) == ["holder stopping CanceledInProgress by new", "new waiting"]
    assert shown(decide(canceling, ended=["waiter", "holder"])) == ["new holding"]


def test_newcomers_are_admitted_in_the_order_they_arrived():
    ledger = decide(EMPTY, request("c", 3, "max"), request("a", 1, "max"), request("b", 2, "max"))
    assert shown(ledger) == ["a holding", "b waiting", "c waiting"]


def test_a_run_that_is_seen_late_displaces_no_newer_one():
    assert shown(decide(BUSY, request("late", 1.5)))[-1] == "late refused Superseded by waiter"
    held = decide(EMPTY, request("holder", 5))
    assert shown(decide(held, request("late", 1, cancels=True)))[-1] == "late refused Superseded by holder"
    assert shown(decide(BUSY, request("late", 1.5, "max"))) == ["holder holding", "late waiting", "waiter waiting"]


@pytest.mark.parametrize(
    ("old_job", "expected"),
    [
        (request("old", 1, job="deploy", joined=9), "old refused Superseded by new"),
        (request("old", 1, "max", job="deploy", joined=9), "old waiting"),
        (request("old", 1, job="deploy", joined=9, workflow="other"), "old waiting"),
    ],
)
def test_an_older_commits_job_gives_way_to_the_same_job_of_a_newer_one(old_job, expected):
    held = decide(EMPTY, request("new", 2, job="deploy", joined=5))
    assert shown(decide(held, old_job)) == ["new holding", expected]


def deploy(name, born, commit, mode="single", **more):
    return request(name, born, mode, job="deploy", joined=9, commit=commit, **more)


def after(*deploys, **options):
    """The ledger once each of these has held the group and ended."""
    ledger = EMPTY
    for each in deploys:
        ledger = decide(decide(ledger, each, **options), ended=[each.run.name], **options)
    return ledger


@pytest.mark.parametrize(
    ("earlier", "late", "expected"),
    [
        ([deploy("new", 2, "b")], deploy("old", 1, "a"), "old refused Superseded by new"),
        ([deploy("new", 2, "b", "max")], deploy("old", 1, "a", rerun=True), "old refused Superseded by new"),
        ([deploy("new", 2, "b"), deploy("revert", 3, "a")], deploy("old", 1, "a"), "old refused Superseded by new"),
        ([deploy("new", 2, "b"), deploy("newest", 3, "c")], deploy("old", 1, "a"), "old refused Superseded by newest"),
        ([deploy("new", 2, "b")], deploy("old", 1, "a", "max"), "old holding"),
        ([deploy("new", 2, "b")], deploy("old", 1, "b"), "old holding"),
        ([deploy("new", 2, "b")], deploy("old", 1, None), "old holding"),
        ([deploy("new", 2, None)], deploy("old", 1, "a"), "old holding"),
        ([deploy("new", 2, "b", workflow="other")], deploy("old", 1, "a"), "old holding"),
        ([deploy("again", 2, "b", rerun=True)], deploy("old", 1, "a"), "old holding"),
        ([deploy("new", 2, "b")], deploy("rollback", 3, "a", rerun=True), "rollback holding"),
    ],
)
def test_an_old_commit_never_follows_a_newer_one(earlier, late, expected):
    assert shown(decide(Ledger.decode(after(*earlier).encode()), late)) == [expected]


def test_an_old_commit_takes_no_free_place_beside_a_newer_one():
    ledger = decide(decide(EMPTY, deploy("new", 2, "b"), limit=2), deploy("old", 1, "a"), limit=2)
    assert shown(ledger) == ["new holding", "old refused Superseded by new"]


def test_a_grant_keeps_even_a_deleted_lease_but_only_while_an_older_run_is_unfinished():
    ledger = after(deploy("new", 2, "b"), deploy("newer", 3, "c"), deploy("newest", 4, "d"))
    assert [grant.run for grant in ledger.grants] == ["newest", "newer"]
    assert not queue.is_spent(ledger, terminating=True)
    assert shown(decide(ledger, request("other", 5), terminating=True)) == ["other holding"]
    assert decide(ledger, older_runs=False) == after(deploy("new", 2, "b"), older_runs=False) == EMPTY


def test_of_several_holders_the_oldest_is_canceled_and_only_for_lack_of_a_place():
    one = decide(EMPTY, request("a", 1), limit=2)
    two = decide(one, request("b", 2, cancels=True), limit=2)
    three = decide(two, request("c", 3, cancels=True), limit=2)
    four = decide(three, request("d", 4, cancels=True), limit=2)

    assert shown(two) == ["a holding", "b holding"]
    assert shown(four) == ["a stopping CanceledInProgress by c", "b holding", "d waiting", "c refused Superseded by d"]


def test_a_paused_group_grants_nothing_though_it_is_free():
    paused = decide(BUSY, ended=["holder"], paused=True)
    assert shown(paused) == ["waiter waiting"]
    assert shown(decide(paused)) == ["waiter holding"]


def test_a_group_whose_policy_cannot_be_read_only_lets_members_leave():
    full = decide(EMPTY, request("a", 1), request("b", 2), request("waiter", 3), limit=2)
    frozen = decide(full, request("new", 4, cancels=True), ended=["a"], policy=UNREADABLE_POLICY)
    assert (shown(frozen), frozen.limit, frozen.protected) == (["b holding", "waiter waiting"], 2, True)


def test_a_deleted_lease_serves_until_its_last_holder_has_ended():
    assert shown(decide(BUSY, terminating=True, limit=2)) == ["holder holding", "waiter holding"]
    closing = decide(BUSY, request("new", 3, "none"), ended=["holder"], terminating=True)
    assert shown(closing) == ["waiter waiting"]
    assert queue.is_spent(closing, terminating=True)
    assert not queue.is_spent(closing, terminating=False)


def test_a_deleted_lease_serves_while_a_refusal_keeps_it():
    with_refusal = decide(BUSY, request("refused", 3, "none"))
    after = decide(with_refusal, ended=["holder"], terminating=True)
    assert shown(after) == ["waiter holding", "refused refused QueueFull"]


def test_a_holder_makes_no_pod_while_the_next_batch_will_cancel_it():
    batch = [request("a", 1), request("b", 2), request("c", 3)]
    assert decide(EMPTY, *batch, deferred=[request("d", 4, cancels=True)]).backlog
    assert not decide(EMPTY, *batch, deferred=[request("d", 4)]).backlog


def test_the_fullest_ledger_fits_in_an_annotation():
    def longest(number, mode):
        return request(f"{number:x<253}", number, mode, job="j" * 60 + "[255]", workflow=str(number), commit="c" * 12)

    full = decide(EMPTY, *(longest(number, "max") for number in range(1, 501)), maxPending=499)
    superseding = decide(full, longest(1000, "single"), maxPending=499)
    remembering = decide(EMPTY, *(longest(number, "max") for number in range(1, 501)), limit=500)
    assert remembering.grants
    assert max(len(each.encode()) for each in (full, superseding, remembering)) < 256 * 1024 - 6 * 1024
    assert len(decide(EMPTY, *(request(f"r{n}", n, "max") for n in range(1, 501)), maxPending=499).entries) == 500


def guest(name, born, *args, of="team", **options):
    own = request(name, born, *args, **options)
    return replace(own, run=Key(of, name), claim=own.claim.model_copy(update={"namespace": "ci"}))


SHARED = {"allowedNamespaces": ["team"]}


def test_in_a_shared_group_single_counts_as_max_and_a_stranger_never_enters():
    newcomers = guest("a", 3, cancels=True), request("b", 4), guest("c", 5, "none"), guest("stranger", 6, of="other")
    expected = ["holder holding", "waiter waiting", "a waiting", "b waiting", "c refused QueueFull"]
    assert shown(decide(BUSY, *newcomers, **SHARED)) == expected


def test_whatever_the_policy_nobody_displaces_a_member_of_another_namespace():
    ledger = decide(BUSY, guest("a", 3, cancels=True), guest("b", 4, cancels=True), queue="single", **SHARED)
    assert shown(ledger) == ["holder holding", "waiter waiting", "b waiting", "a refused Superseded by b"]


def test_a_namespace_that_is_taken_off_the_list_loses_its_waiters_but_not_its_holder():
    ledger = decide(EMPTY, guest("holder", 1), guest("waiter", 2), **SHARED)
    assert decide(ledger, policy=UNREADABLE_POLICY).entries == ledger.entries
    expected = ["holder holding", "new waiting", "waiter refused NamespaceNotAllowed"]
    assert shown(decide(ledger, request("new", 3, cancels=True))) == expected


def test_no_newcomer_cancels_a_firm_holder():
    ledger = decide(EMPTY, request("by-hand", 1, work=Work(Kind.LOCK, "locked", firm=True)))
    assert shown(decide(ledger, request("new", 2, cancels=True))) == ["by-hand holding", "new waiting"]


@pytest.mark.parametrize("member", [guest("new", 3), request("new", 3, "max", work=Work(Kind.LOCK, "locked"))])
def test_a_ledger_has_format_2_only_while_the_first_release_would_misjudge_it(member):
    ledger = decide(BUSY, member, **SHARED)
    assert (ledger.format, Ledger.decode(ledger.encode())) == (2, ledger)
    assert decide(ledger, ended=["new"], **SHARED).encode() == BUSY.encode()


def test_the_largest_stand_ins_fit_in_a_lease():
    work, home = Work(Kind.JOB, '"\U0001f512' * 150, "s" * 1024, "u" * 36), "n" * 63
    crowd = [guest(f"{index:0253}", index, "max", of=home, work=work) for index in range(499)]
    ledger = decide(EMPTY, *crowd, maxPending=499, allowedNamespaces=[home])
    assert 200_000 < len(ledger.encode().encode()) < 256 * 1024 - 1000


def legs(name, born, count, mode="max"):
    return [request(name, born, mode, job=f"train[{index}]") for index in range(count)]


def test_a_leg_is_held_back_only_where_a_sibling_has_a_place_or_waits():
    newcomers = [*legs("sweep", 1, 5), *legs("late", 2, 2), request("sweep", 1, "max", job="other", joined=3)]
    ledger = decide(EMPTY, *newcomers, maxPending=1)
    assert [(each.title, each.state) for each in ledger.entries] == [
        ("sweep/train[0]", "holding"),
        ("sweep/train[1]", "waiting"),
        *((title, "refused") for title in ("late/train[0]", "late/train[1]", "sweep/other")),
    ]


def test_no_leg_is_held_back_under_queue_none():
    assert shown(decide(EMPTY, *legs("sweep", 1, 2, "none"))) == ["sweep holding", "sweep refused QueueFull"]


def test_legs_that_are_held_back_do_not_keep_later_members_from_their_answer():
    sweep, policy = legs("sweep", 1, 256), Policy(maxPending=1)
    arriving = [*sweep[2:], *(request(f"run-{index}", 2 + index, "max") for index in range(300))]
    length = queue.batch_length(decide(EMPTY, *sweep[:2], policy=policy), policy, arriving, ())
    assert length == 254 + queue.MAX_REFUSALS


@pytest.mark.parametrize(
    ("newcomer", "options", "is_harmless"),
    [
        pytest.param(request("c", 3, "max"), {}, True, id="it waits last"),
        pytest.param(request("c", 0, "max"), {}, False, id="it goes ahead of a waiter"),
        pytest.param(request("c", 3, "single"), {}, False, id="it supersedes"),
        pytest.param(request("c", 3, "none"), {}, False, id="it is refused"),
        pytest.param(request("c", 3, cancels=True), {}, False, id="it cancels"),
        pytest.param(request("c", 3, "max", several=True), {}, False, id="it has other groups"),
        pytest.param(request("c", 3, "max"), {"ended": "a"}, False, id="the group changes hands"),
    ],
)
def test_only_a_newcomer_that_changes_nothing_for_others_goes_unread(newcomer, options, is_harmless):
    busy = decide(EMPTY, request("a", 1, "max"), request("b", 2, "max"))
    assert queue.only_lengthens_line(busy, decide(busy, newcomer, **options)) is is_harmless
