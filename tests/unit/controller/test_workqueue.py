import asyncio

from onelane.api.objects import Key
from onelane.controller.lanes import Lane
from onelane.controller.tasks import Subject, Task
from onelane.controller.workqueue import WorkQueue


def task(lane, name=""):
    return Task(Subject.RUN, Key(lane, name))


def work_through(prepare, handle, *, passes, workers=(True,), is_urgent=lambda _: True):
    """The tasks of the first so many passes."""

    def lane_of(each):
        return Lane(is_urgent(each), Key(each.key.namespace, ""))

    async def main():
        queue, seen, enough = WorkQueue(lane_of), [], asyncio.Event()

        async def record(each):
            seen.append(each)
            succeeded = await handle(queue, each, len(seen))
            if len(seen) >= passes:
                enough.set()
            return succeeded

        prepare(queue)
        running = [asyncio.create_task(queue.work(record, urgent=urgent)) for urgent in workers]
        await asyncio.wait_for(enough.wait(), 60)
        for worker in running:
            worker.cancel()
        return seen[:passes]

    return asyncio.run(main())


def test_a_quiet_lane_does_not_wait_for_anothers_backlog():
    def burst(queue):
        for number in range(1000):
            queue.add(task("busy", str(number)))

    async def handle(queue, _, count):
        if count == 300:
            queue.add(task("quiet"))
        return True

    assert task("quiet") in work_through(burst, handle, passes=302)


def test_a_task_that_turns_urgent_leaves_the_backlog_behind():
    urgent = set()

    def burst(queue):
        for number in range(1000):
            queue.add(task("busy", str(number)))

    async def handle(queue, _, count):
        if count == 10:
            urgent.add(task("busy", "999"))
            queue.add(task("busy", "999"))
        return True

    seen = work_through(burst, handle, passes=1000, workers=[True, False], is_urgent=urgent.__contains__)
    assert task("busy", "999") in seen[:13]
    assert len(set(seen)) == 1000


def test_a_task_is_held_once_and_never_in_two_hands():
    turns = []

    def twice(queue):
        queue.add(task("a"))
        queue.add(task("a"))
        assert len(queue) == 1

    async def handle(queue, each, _):
        turns.append("take")
        queue.add(each)
        await asyncio.sleep(0)
        turns.append("finish")
        return True

    assert work_through(twice, handle, passes=3, workers=[True] * 4) == [task("a")] * 3
    assert turns[:6] == ["take", "finish"] * 3


def test_a_failed_task_is_tried_again_and_holds_up_no_other():
    def two(queue):
        queue.add(task("lane", "bad"))
        queue.add(task("lane", "good"))

    async def handle(_queue, each, _count):
        return each.key.name == "good"

    assert [each.key.name for each in work_through(two, handle, passes=3)] == ["bad", "good", "bad"]


def test_the_earliest_alarm_wins():
    def alarms(queue):
        for delay in (3600, 0.01, 3600):
            queue.add(task("a"), delay)

    async def handle(*_):
        return True

    assert work_through(alarms, handle, passes=1) == [task("a")]


def test_a_pass_counts_towards_a_stuck_worker_only_while_it_is_in_hand():
    queues, ages = [], []

    def prepare(queue):
        queues.append(queue)
        queue.add(task("slow"))

    async def handle(queue, *_):
        await asyncio.sleep(0.02)
        ages.append(queue.longest_pass)
        return True

    work_through(prepare, handle, passes=1)
    assert ages[0] > 0.01
    assert queues[0].longest_pass == 0
