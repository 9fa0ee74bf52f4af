"""Helm refuses a bad duration in words."""

import pytest

from hack.cluster.commands import CommandFailed
from hack.codegen.chart import render


@pytest.mark.parametrize(
    "values",
    [
        {"dispatch": {"maxQueuedDuration": "1d"}},
        {"ttlAfterFinished": 3600},
        {"prometheusRule": {"thresholds": {"held": "1d"}}},
        {"serviceMonitor": {"interval": "1d"}},
    ],
)
def test_a_refusal_names_the_units(values):
    with pytest.raises(CommandFailed) as refusal:
        render(values)
    assert "a day is 24h" in refusal.value.stderr
    assert "[0-9]" not in refusal.value.stderr
