"""Steps and the job graph on real pods."""

from hack.harness.journal import one_after_another
from hack.harness.space import ending, script

HOSTILE = [
    "x; touch /onelane/workspace/hit",
    "$(touch /onelane/workspace/hit) `id`",
    'it\'s "so" \\',
    "$(HOME) $$ $$(HOME) $HOME",
    "${{ github.run_id }}",
    "two\nlines * é 部",
    "",
]


def when(condition, job):
    return job | {"if": condition}


def endings_of_jobs(space, run):
    return {key: ending(job) for key, job in space.finished(run)["jobs"].items()}


def test_steps_run_in_order_in_one_workspace_until_one_fails(operator, space):
    note = 'echo "$LEVEL $REGION" >> "$ONELANE_WORKSPACE/notes/log"'
    steps = [
        {"run": f'mkdir "$ONELANE_WORKSPACE/notes"; {note}'},
        {"run": "exit 1", "if": "inputs.absent"},
        {"id": "lint", "run": f"{note}; false; {note}", "env": {"LEVEL": 3}, "continueOnError": True},
        {"command": ["cat", "log"], "workingDir": "$ONELANE_WORKSPACE/notes"},
        {"name": "Where am I?", "run": "pwd; exit 7", "shell": "sh -u {0}", "workingDir": "bin"},
        {"id": "late", "run": "true"},
    ]
    outputs = {"lint": "${{ steps.lint.outcome }} ${{ steps.lint.conclusion }}", "late": "${{ steps.late.outcome }}"}
    job = {"steps": steps, "env": {"LEVEL": "job"}, "outputs": outputs}
    space.create("run", vars={"region": "eu"}, env={"LEVEL": "run", "REGION": "${{ vars.region }}"}, jobs={"main": job})

    run = space.finished("run")
    assert space.logs("run", container="step-4") == "job eu\n3 eu\n"
    assert space.logs("run", container="step-5-where-am-i") == "/bin\n"
    assert (run["failureReason"], run["reason"], run["jobs"]["main"]["exitCode"]) == ("JobFailed", "StepFailed", 7)
    assert run["jobs"]["main"]["outputs"] == {"lint": "failure success", "late": "skipped"}
    (pod,) = space.pods("run")
    assert pod["metadata"]["labels"]["onelane.dev/job"] == "main"
    assert "waiting" in pod["status"]["containerStatuses"][0]["state"]


def test_a_value_reaches_the_program_as_the_same_text(operator, space):
    values = [f"${{{{ inputs.values[{index}] }}}}" for index in range(len(HOSTILE))]
    lines = [
        f'printf \'[%s]\' {value} "{value}" \'{value}\' "$(printf %s {value})" "$VALUE_{index}" # it\'s {value}'
        for index, value in enumerate(values)
    ]
    steps = [
        {"run": "\n".join(lines), "env": {f"VALUE_{index}": value for index, value in enumerate(values)}},
        {"command": ["printf", "[%s]", *values, "$(ONELANE_WORKSPACE)$$"]},
        {"run": """echo '$(ONELANE_WORKSPACE) $$' "$OWN"; ls -A "$ONELANE_WORKSPACE" """, "env": {"OWN": "$$$(HOME)"}},
    ]
    space.create("run", inputs={"values": HOSTILE}, env={"HOME": "/home"}, jobs={"main": {"steps": steps}})

    assert space.endings("run") == ["Succeeded"]
    assert space.logs("run") == "".join(f"[{value}]" * 5 for value in HOSTILE)
    assert space.logs("run", container="step-2") == "".join(f"[{v}]" for v in [*HOSTILE, "$(ONELANE_WORKSPACE)$$"])
    assert space.logs("run", container="step-3") == "$(ONELANE_WORKSPACE) $$ $$$(HOME)\n"


def test_an_output_makes_a_matrix_whose_legs_keep_to_max_parallel(operator, space, journal):
    listing = """{ echo 'matrix<<END'; echo '{"shard": [1, 2, 3],'; echo '"exclude": [{"shard": 2}]}'; echo END; }"""
    jobs = {
        "plan": {
            "steps": [{"id": "list", "run": f'{listing} >> "$GITHUB_OUTPUT"'}],
            "outputs": {"matrix": "${{ steps.list.outputs.matrix }}"},
        },
        "test": journal.job(
            "${{ matrix.shard }}/${{ strategy.job-total }}",
            needs="plan",
            strategy={"matrix": "${{ fromJSON(needs.plan.outputs.matrix) }}", "maxParallel": 1},
        ),
        "nothing": {"needs": "test", "steps": [{"run": "false", "if": "needs.test.result != 'success'"}]},
        "release": when("github.ref == 'refs/heads/main'", script("false", needs="test")),
        "announce": script("false", needs="release"),
    }
    space.create("run", jobs=jobs)

    assert endings_of_jobs(space, "run") == {
        **dict.fromkeys(["plan", "test[0]", "test[1]", "nothing"], "Succeeded"),
        **dict.fromkeys(["release", "announce"], "Skipped"),
    }
    assert space.endings("run") == ["Succeeded"]
    assert journal.lines == one_after_another("1/2", "3/2")
    assert len(space.jobs("run")) == 3


def test_an_output_that_does_not_fit_is_an_error_and_never_a_cut_value(operator, space):
    def writing(size):
        step = {"id": "s", "run": f"printf 'text=%0{size}d\\n' 0 >> \"$GITHUB_OUTPUT\""}
        return {"steps": [step], "outputs": {"text": "${{ steps.s.outputs.text }}"}}

    space.create("run", jobs={"fits": writing(4089), "overflows": writing(5000)})

    jobs = space.finished("run")["jobs"]
    assert jobs["fits"]["outputs"] == {"text": "0" * 4089}
    assert (jobs["overflows"]["reason"], jobs["overflows"].get("outputs")) == ("InvalidSpec", None)
    assert jobs["overflows"]["message"].startswith("spec.jobs.overflows.steps[0]: it wrote more to $GITHUB_OUTPUT")


def test_a_failed_leg_cancels_the_others_unless_fail_fast_is_off(operator, space, journal):
    work = """
        echo start ${{ matrix.leg }} >> /journal/log
        until [ -e /journal/release-${{ matrix.leg }} ]; do sleep 0.2; done
        exit ${{ matrix.code || 0 }}
    """

    def submit(name, *more, **settings):
        legs = [{"leg": f"{name}-bad", "code": 1}, {"leg": f"{name}-good"}, *more]
        space.create(name, jobs={"test": journal.script(work, strategy={"matrix": {"include": legs}, **settings})})

    submit("fast", {"leg": "held-back"}, maxParallel=2)
    submit("patient", failFast=False)
    journal.wait_for("start fast-good", "start patient-good")
    journal.release("fast-bad")
    journal.release("patient-bad")
    space.finished("patient", "test[0]")
    journal.release("patient-good")

    assert list(endings_of_jobs(space, "fast").values()) == ["StepFailed", "SiblingFailed", "SiblingFailed"]
    assert list(endings_of_jobs(space, "patient").values()) == ["StepFailed", "Succeeded"]
    assert space.endings("fast", "patient") == ["StepFailed", "StepFailed"]
    assert "held-back" not in journal.started


def test_cancel_on_failure_stops_running_and_waiting_jobs_but_not_those_that_ask_for_failure(operator, space, journal):
    space.declare("closed", paused=True)
    jobs = {
        "bad": journal.job("bad", hold=True, exit_code=1),
        "running": journal.job("running", hold=True),
        "waiting": script("true", concurrency="closed"),
        "later": script("true", needs="running"),
        "page": when("failure()", script("echo ${{ join(needs.*.result) }}", needs=["bad", "running"])),
    }
    space.create("run", cancelOnFailure=True, jobs=jobs)
    journal.wait_for("start bad", "start running")
    journal.release("bad")

    assert endings_of_jobs(space, "run") == {
        "bad": "StepFailed",
        "running": "SiblingFailed",
        "waiting": "SiblingFailed",
        "later": "Skipped",
        "page": "Succeeded",
    }
    assert space.status("run")["failureReason"] == "JobFailed"
    assert "signal running" in journal.lines
    assert space.logs("run", "page") == "failure,cancelled\n"


def test_a_job_past_its_timeout_is_stopped_and_counts_as_failed(operator, space):
    page = when("failure()", {"needs": "slow", "steps": [{"run": "true", "if": False}]})
    space.create("run", jobs={"slow": script("sleep 300", timeout="1s"), "page": page})

    assert endings_of_jobs(space, "run") == {"slow": "JobTimeout", "page": "Succeeded"}
    assert space.status("run")["failureReason"] == "Timeout"


def test_clean_up_jobs_run_in_the_group_after_a_cancel_but_not_after_force_or_while_waiting(operator, space, journal):
    def submit(name, group):
        jobs = {
            "work": journal.job(name, hold=True),
            "next": script("true", needs="work"),
            "tidy": when("always()", journal.job(f"{name}-tidy", hold=True, needs="work")),
        }
        space.create(name, concurrency={"group": group, "queue": "max"}, jobs=jobs)

    submit("gentle", "shared")
    submit("waiter", "shared")
    space.create("follower", concurrency={"group": "shared", "queue": "max"}, jobs={"main": journal.job("follower")})
    submit("forced", "other")
    journal.wait_for("start gentle", "start forced")
    space.kubectl("annotate", "wr", "waiter", "gentle", "onelane.dev/cancel=true")
    space.cancel("forced", "force")
    journal.wait_for("start gentle-tidy")
    space.kubectl("annotate", "wr", "gentle", "onelane.dev/cancel-")
    space.wait_for_queue("follower")
    journal.release("gentle-tidy")

    assert space.endings("gentle", "waiter", "forced", "follower") == [*["CanceledByUser"] * 3, "Succeeded"]
    assert endings_of_jobs(space, "gentle") == {"work": "CanceledByUser", "next": "Skipped", "tidy": "Succeeded"}
    assert [line for line in journal.lines if "forced" in line] == ["start forced", "signal forced", "end forced"]
    canceled = ["start gentle", "signal gentle", "end gentle"]
    others = [line for line in journal.lines if "forced" not in line]
    assert others == canceled + one_after_another("gentle-tidy", "follower")
