import asyncio
from contextlib import closing
from types import SimpleNamespace

import pytest

from onelane.controller import threads


@pytest.mark.parametrize(("steps", "waited"), [(0, 0), (1, threads._RIGHT_OF_WAY), (1000, threads._LONGEST_YIELD)])
def test_a_heavy_result_waits_for_a_hand_over_but_not_for_ever(monkeypatch, steps, waited):
    now, steps_left = [0.0], iter(range(steps))

    def take_a_step():
        if next(steps_left, None) is not None:
            pool.give_way()

    async def sleep(seconds):
        now[0] += seconds
        take_a_step()

    monkeypatch.setattr(threads, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(threads, "asyncio", SimpleNamespace(sleep=sleep, get_running_loop=asyncio.get_running_loop))
    with closing(threads.Threads(1)) as pool:
        take_a_step()
        assert asyncio.run(pool.run(lambda: "result")) == "result"
    assert now[0] == pytest.approx(waited)
