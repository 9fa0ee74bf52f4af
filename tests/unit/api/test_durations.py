"""Durations, wherever they are read without a cluster."""

from datetime import timedelta

import pytest

from onelane.api.fields import InvalidSpec, format_duration, parse_duration
from onelane.cli.options import seconds_to_wait
from onelane.client.lock_request import LockRequest
from tests.unit.cli.program import in_process

UNITS = "the units are h, m, s, ms, us and ns"


@pytest.mark.parametrize("text", ["1ns", "0.1us", ".000000001ns", "0h499ns", "0.000000001s", "1µs"])
def test_less_than_a_microsecond_is_the_shortest_limit(text):
    assert format_duration(parse_duration(text)) == "1us"
    assert seconds_to_wait(text, wait=True) == 1e-6


@pytest.mark.parametrize("zero", [0, "0", "0s", "0.0ns", "0h0m"])
def test_zero_stays_no_limit(zero):
    assert parse_duration(zero) == timedelta()


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("1d", "so write 24h"),
        ("7 days", "so write 168h"),
        ("2W", "so write 336h"),
        ("1d12h", "and a day is 24h"),
        ("0d", "and a day is 24h"),
        (20, "and a day is 24h"),
    ],
)
def test_a_refusal_names_the_units(text, advice):
    with pytest.raises(ValueError, match=f"{UNITS}, {advice}$"):
        parse_duration(text)


@pytest.mark.parametrize(
    "command",
    [
        "operator --max-queued-duration",
        "operator --max-start-duration",
        "operator --ttl-after-finished",
        "wait run --timeout",
        "wait run --request-timeout",
        "lock db --timeout",
        "lock db --for",
    ],
)
def test_a_flag_is_refused_by_name(monkeypatch, capsys, command):
    result = in_process(monkeypatch, capsys)(*command.split(), "1d")
    assert result.code == 2
    assert f"{command.split()[-1]}: '1d' is not a duration" in result.err
    assert "so write 24h" in " ".join(result.err.split())


@pytest.mark.parametrize("timeout", ["1d", timedelta(days=1)])
def test_a_lock_in_python_takes_seconds(timeout):
    with pytest.raises(InvalidSpec, match="timeout: must be a number of seconds"):
        LockRequest(groups=("db",), timeout=timeout).check()
