"""Who gets SIGTERM on a cancel. The grace period is a day, so only the signal itself can end these steps."""

import textwrap

from hack.harness.space import PATIENT

PROGRAMS = {
    "outer": "sh /journal/inner; note outer carried on",
    "inner": "sh /journal/terraform; note inner carried on",
    "terraform": """
        trap 'sleep 1; note terraform unlocked; exit' TERM
        note terraform ready
        while :; do sleep 0.1; done
    """,
    "trainer": """
        sh /journal/worker & worker=$!
        trap 'sleep 1; kill -0 $worker && note trainer saved; exit' TERM
        until grep -q 'worker ready' /journal/log; do sleep 0.1; done
        note trainer ready
        wait
    """,
    "worker": """
        trap 'note worker stopped; exit' TERM
        note worker ready
        while :; do sleep 0.1; done
    """,
    "bare": """
        trap 'note bare signaled; exit' TERM
        note bare ready
        while :; do sleep 0.1; done
    """,
}


def test_a_cancel_reaches_deep_programs_from_the_top_down_and_waits_for_them(operator, space, journal):
    for name, text in PROGRAMS.items():
        (journal.folder / name).write_text('note() { echo "$*" >> /journal/log; }\n' + textwrap.dedent(text))
    never = {"run": "echo later step >> /journal/log"}
    jobs = {
        "wrapped": journal.script("", steps=[{"run": "sh outer", "workingDir": "journal"}, never]),
        "train": journal.script("sh /journal/trainer"),
        "command": journal.script("", steps=[{"command": ["sh", "/journal/bare"]}]),
    }
    space.create("run", jobs=jobs, podTemplate=PATIENT)
    journal.wait_for("terraform ready", "trainer ready", "bare ready")
    space.cancel("run")

    assert space.endings("run") == ["CanceledByUser"]
    after = [line for line in journal.lines if not line.endswith("ready")]
    assert sorted(after) == ["bare signaled", "terraform unlocked", "trainer saved", "worker stopped"]
    assert after.index("trainer saved") < after.index("worker stopped")


def test_a_step_that_ignores_the_signal_is_killed_before_the_next_holder_starts(operator, space, journal):
    canceling = {"group": "g", "cancelInProgress": True}
    stubborn = journal.script("trap '' TERM; while :; do echo tick >> /journal/log; sleep 0.1; done")
    brief = {"spec": {"terminationGracePeriodSeconds": 2}}
    space.create("old", concurrency=canceling, jobs={"main": stubborn}, podTemplate=brief)
    journal.wait_for("tick")
    space.create("new", concurrency=canceling, jobs={"main": journal.job("new", seconds=0.5)})

    assert space.endings("old", "new") == ["CanceledInProgress", "Succeeded"]
    assert journal.lines[-3:] == ["tick", "start new", "end new"]
