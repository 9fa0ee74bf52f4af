from dataclasses import replace
from datetime import timedelta

from onelane.controller.queue_timers import QueueTimers
from tests.unit.controller.tracking import NOW, accepted, new_run, new_tracker


def changes_in(timers):
    queue = timers.changes[None]
    return [queue.get_nowait().starts for _ in range(queue.qsize())]


def waiter(limit):
    return accepted(new_run("waiter", concurrency="prod", maxQueuedDuration=limit))


def test_a_run_gets_its_timer_only_when_its_deadline_is_near():
    times = [NOW]
    tracker = new_tracker(lambda: times[-1])
    tracker.cache.runs.put(run := waiter("1h"))
    timers = QueueTimers(tracker, None)
    timers.note(run)
    assert changes_in(timers) == []

    times.append(NOW + timedelta(minutes=59, seconds=30))
    timers.start_over()
    assert changes_in(timers) == [True]
    assert 30 < timers.seconds_left(run.key, run.uid) < 31


def test_a_timer_is_replaced_when_its_deadline_moves_and_stopped_when_there_is_none():
    timers, run = QueueTimers(new_tracker(), None), waiter("10s")
    without = replace(run, status=run.status.model_copy(update={"queue_deadline": None}))
    told = []
    for each in (run, run, waiter("20s"), without):
        timers.note(each)
        told.append(changes_in(timers))
    assert told == [[True], [], [False, True], [False]]
