import asyncio
from types import SimpleNamespace

import pytest

from onelane.kube import retry
from onelane.kube.errors import NotInstalled, Refused, Unavailable


@pytest.mark.parametrize(
    ("error", "seconds"),
    [(Unavailable("down"), 120), (Refused("forbidden", 403), 15), (Refused("bad", 400), 0), (NotInstalled("no"), 0)],
)
def test_only_what_may_pass_is_tried_again_and_only_for_a_while(monkeypatch, error, seconds):
    pauses = []

    async def pause(length):
        pauses.append(length)

    async def keep_failing(waiter):
        while True:
            await waiter.wait(error)

    monkeypatch.setattr(retry, "asyncio", SimpleNamespace(sleep=pause))
    monkeypatch.setattr(retry, "time", SimpleNamespace(monotonic=lambda: sum(pauses)))
    waiter = retry.Retry()
    for outages in (1, 2):
        with pytest.raises(type(error)):
            asyncio.run(keep_failing(waiter))
        assert sum(pauses) == outages * seconds
        waiter.reset()
