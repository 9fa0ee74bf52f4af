"""Run-level groups, judged by what the steps wrote."""

from hack.harness.journal import one_after_another
from hack.harness.space import PATIENT, ending
from onelane.kube.kinds import LEASES
from tests.support.samples import CANCELING, IN_LINE


def test_of_three_quick_deploys_the_first_and_last_run(operator, space, journal, submit):
    submit("first", "deploy", hold=True)
    submit("second", "deploy")
    submit("third", "deploy")

    second = space.finished("second")
    space.wait_for_queue("third")
    assert [lease["spec"]["holderIdentity"] for lease in space.leases()] == ["first"]
    assert space.kubectl("get", "cg", "--no-headers").stdout.split()[1:5] == ["deploy", "first", "1", "1"]
    journal.release()

    assert space.endings("first", "third") == ["Succeeded", "Succeeded"]
    assert journal.lines == one_after_another("first", "third")
    assert (second["failureReason"], second["reason"], second["canceledBy"]) == ("Canceled", "Superseded", "third")
    assert space.jobs("second") == []
    space.wait_for_no_leases()


def test_a_burst_runs_in_the_order_it_arrived(operator, space, journal, submit):
    names = ["zulu", "alpha", "mike", "bravo", "yankee", "charlie"]
    for name in names:
        submit(name, IN_LINE)

    assert set(space.endings(*names)) == {"Succeeded"}
    assert journal.lines == one_after_another(*names)


def test_the_101st_waiter_is_turned_away(operator, space, journal, submit):
    submit("holder", IN_LINE, hold=True)
    waiters = [f"waiter-{number}" for number in range(1, 102)]
    for name in waiters:
        submit(name, IN_LINE, hold=True)

    assert space.endings("waiter-101") == ["QueueFull"]
    space.wait_for_queue(*waiters[:100])
    journal.release("holder")
    journal.wait_for("start waiter-1")
    assert journal.lines == ["start holder", "end holder", "start waiter-1"]


def test_a_newcomer_waits_for_a_canceled_holder_to_clean_up(operator, space, journal, submit):
    submit("old", CANCELING, hold=True, cleanup=4)
    journal.wait_for("start old")
    submit("new", CANCELING)

    assert space.endings("old", "new") == ["CanceledInProgress", "Succeeded"]
    assert journal.lines == ["start old", "signal old", "end old", "start new", "end new"]
    assert space.status("old")["canceledBy"] == "new"


def test_canceling_a_sleep_does_not_wait_for_the_grace_period(operator, space, journal, submit):
    # With a grace period of a day, the newcomer only ever starts if the signal itself ends the sleep.
    sleeper = journal.script("echo start old >> /journal/log; sleep 300")
    space.create("old", concurrency=CANCELING, jobs={"main": sleeper}, podTemplate=PATIENT)
    journal.wait_for("start old")
    submit("new", CANCELING)

    assert space.endings("old", "new") == ["CanceledInProgress", "Succeeded"]


def test_an_operator_killed_mid_queue_loses_and_repeats_nothing(operator, space, journal, submit):
    submit("d", IN_LINE, hold=True)
    submit("c", IN_LINE)
    journal.wait_for("start d")
    space.wait_for_queue("c")
    operator.kill()
    submit("b", IN_LINE)
    submit("a", IN_LINE)
    journal.release()
    journal.wait_for("end d")
    operator.start()

    assert set(space.endings("d", "c", "b", "a")) == {"Succeeded"}
    assert journal.lines == one_after_another("d", "c", "b", "a")


def test_runs_that_were_doomed_while_the_operator_was_down_get_no_pod(start_operator, space, journal, submit):
    for name in ("c", "b", "a"):
        submit(name, CANCELING)
    start_operator()

    assert space.endings("c", "b", "a") == ["CanceledInProgress", "Superseded", "Succeeded"]
    assert journal.lines == one_after_another("a")
    assert "jobName" not in space.status("c", "main")


def test_a_deleted_holder_frees_its_group_once_it_has_stopped(operator, space, journal, submit):
    submit("holder", IN_LINE, hold=True, cleanup=2)
    submit("waiter", IN_LINE)
    journal.wait_for("start holder")
    space.delete("holder")
    space.wait_until_gone("holder")
    # Under its old name it is a new run, and so goes to the back.
    submit("holder", IN_LINE)

    assert space.endings("waiter", "holder") == ["Succeeded", "Succeeded"]
    assert journal.lines == ["start holder", "signal holder", "end holder", *one_after_another("waiter", "holder")]


def test_a_deleted_lease_waits_for_its_holder_and_keeps_the_order(operator, space, journal, submit):
    submit("holder", IN_LINE, hold=True)
    submit("z", IN_LINE)
    journal.wait_for("start holder")
    space.delete(space.leases()[0]["metadata"]["name"], LEASES)
    submit("y", IN_LINE)
    space.wait_for_queue("z", "y")
    journal.release()

    assert set(space.endings("holder", "z", "y")) == {"Succeeded"}
    assert journal.lines == one_after_another("holder", "z", "y")
    space.wait_for_no_leases()


def test_any_text_names_a_group_and_only_its_own(operator, space, journal, submit):
    spellings = {
        "slash": ("refs/heads/Feature/x", "REFS/heads/feature/X"),
        "space": ("deploy to prod", "  Deploy To Prod "),
        "script": ("развёртывание-部署", "РАЗВЁРТЫВАНИЕ-部署"),
        "long": ("x" * 299 + "1", "X" * 299 + "1"),
        "longer": ("x" * 299 + "2", "X" * 299 + "2"),
    }
    for kind, (first, second) in spellings.items():
        submit(f"{kind}-1", first, hold=True)
        submit(f"{kind}-2", second)

    journal.wait_for(*(f"start {kind}-1" for kind in spellings))
    assert len(journal.started) == len(spellings)
    journal.release()
    for kind, (first, _) in spellings.items():
        assert ending(space.finished(f"{kind}-2")) == "Succeeded"
        assert space.status(f"{kind}-1")["group"] == first
        own_lines = [line for line in journal.lines if line.split()[1].startswith(f"{kind}-")]
        assert own_lines == one_after_another(f"{kind}-1", f"{kind}-2")


def test_an_invalid_run_cancels_nobody(operator, space, journal, submit):
    submit("good", CANCELING, hold=True)
    journal.wait_for("start good")
    space.create("bad", concurrency=CANCELING, jobs={"main": {"steps": [{"run": "echo ${{ nope.x }}"}]}})

    bad = space.finished("bad")
    journal.release()
    assert (bad["failureReason"], bad["reason"]) == ("Invalid", "InvalidSpec")
    assert bad["message"].startswith("spec.jobs.main.steps[0].run: ")
    assert space.endings("good") == ["Succeeded"]
