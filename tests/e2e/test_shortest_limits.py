"""A limit below a microsecond is still a limit."""

from hack.harness.space import NEVER_SCHEDULED, script


def test_a_nanosecond_limits_a_job_and_a_wait(operator, space, journal):
    space.create("slow", jobs={"main": journal.job("slow", hold=True, timeout="1ns")})
    space.create("stuck", maxQueuedDuration="0.1us", jobs={"main": script("true", podTemplate=NEVER_SCHEDULED)})

    assert space.endings("slow", "stuck") == ["JobTimeout", "QueueTimeout"]
    assert "its timeout of 1us" in space.status("slow", "main")["message"]
    assert "Waited 1us" in space.status("stuck", "main")["message"]
