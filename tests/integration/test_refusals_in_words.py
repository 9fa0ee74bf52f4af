"""The API server refuses what does not fit a pattern in words, and takes just the durations that the operator reads."""

import pytest

from hack.harness.api import ApiFailure
from hack.harness.space import manifest, script
from onelane.api import names
from onelane.api.fields import DURATION_WORDS, parse_duration
from onelane.kube.kinds import GROUPS, RUNS

GOOD = [0, "0", "1ns", "1µs", ".5h", "1h30m", "999999999h", "1s" * 6]
BAD = ["1d", "1d12h", "2 days", "", "20", 20, -1, "-1s", "1h\n", "1s" * 7, DURATION_WORDS]


def group(**spec):
    return {"apiVersion": names.API_VERSION, "kind": "ConcurrencyGroup", "metadata": {"name": "g"}, "spec": spec}


def refusal(space, body):
    kind = GROUPS if body["kind"] == "ConcurrencyGroup" else RUNS
    try:
        space.api.request("POST", kind.path(space.namespace), body, dryRun="All")
    except ApiFailure as failure:
        return str(failure)
    return None


def placements(value):
    lock = {"concurrency": "db", "lock": {"byHand": True, "holdFor": value}}
    return [
        ("spec.maxQueuedDuration", group(maxQueuedDuration=value)),
        ("spec.maxQueuedDuration", manifest("run", maxQueuedDuration=value)),
        ("spec.ttlAfterFinished", manifest("run", ttlAfterFinished=value)),
        (".timeout", manifest("run", jobs={"main": script("true", timeout=value)})),
        ("spec.lock.holdFor", manifest("run") | {"spec": lock}),
    ]


def test_every_duration_field_takes_what_the_operator_reads_and_names_the_units(space):
    for value in GOOD:
        parse_duration(value)
        assert [refusal(space, body) for _, body in placements(value)] == [None] * 5, value
    for value in BAD:
        with pytest.raises(ValueError, match="is not a duration"):
            parse_duration(value)
        for field, body in placements(value):
            words = refusal(space, body) or ""
            assert field in words, value
            assert "[0-9]" not in words
            assert value == DURATION_WORDS or "the units are h, m, s, ms, us and ns, and a day is 24h" in words


def test_the_other_patterns_are_refused_in_words(space):
    steps = [{"id": "my step", "run": "true"}]
    for field, words, body in [
        ("steps[0].id", "must be an id of ASCII letters", manifest("run", jobs={"main": {"steps": steps}})),
        ("spec.group", "not blank", group(group=" ")),
        ("spec.pattern", "not blank", group(pattern="")),
        ("spec.allowedNamespaces[1]", "up to 63 of a-z", group(allowedNamespaces=["team-a", "Team B"])),
    ]:
        said = refusal(space, body) or ""
        assert field in said
        assert words in said
        assert "should match" not in said


def test_the_longest_run_can_afford_the_check_of_its_ids(space):
    steps = [{"id": f"step-{number}", "run": ":"} for number in range(64)]
    assert refusal(space, manifest("run", jobs={f"job-{number}": {"steps": steps} for number in range(256)})) is None
