import asyncio

from onelane.api.objects import Key
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.shards import Shard
from onelane.controller.workqueue import WorkQueue


def request(shard, name=""):
    return ReconcileRequest(Subject.RUN, Key(shard, name))


def work_through(prepare, handle, *, reconciles, workers=(True,), is_urgent=lambda _: True):
    """The requests of the first so many reconciles."""

    def shard_of(each):
        return Shard(is_urgent(each), Key(each.key.namespace, ""))

    async def main():
        queue, seen, enough = WorkQueue(shard_of), [], asyncio.Event()

        async def record(each):
            seen.append(each)
            succeeded = await handle(queue, each, len(seen))
            if len(seen) >= reconciles:
                enough.set()
            return succeeded

        prepare(queue)
        running = [asyncio.create_task(queue.work(record, urgent=urgent)) for urgent in workers]
        await asyncio.wait_for(enough.wait(), 60)
        for worker in running:
            worker.cancel()
        return seen[:reconciles]

    return asyncio.run(main())


def test_a_quiet_shard_does_not_wait_for_anothers_backlog():
    def burst(queue):
        for number in range(1000):
            queue.add(request("busy", str(number)))

    async def handle(queue, _, count):
        if count == 300:
            queue.add(request("quiet"))
        return True

    assert request("quiet") in work_through(burst, handle, reconciles=302)


def test_a_request_that_turns_urgent_leaves_the_backlog_behind():
    urgent = set()

    def burst(queue):
        for number in range(1000):
            queue.add(request("busy", str(number)))

    async def handle(queue, _, count):
        if count == 10:
            urgent.add(request("busy", "999"))
            queue.add(request("busy", "999"))
        return True

    seen = work_through(burst, handle, reconciles=1000, workers=[True, False], is_urgent=urgent.__contains__)
    assert request("busy", "999") in seen[:13]
    assert len(set(seen)) == 1000


def test_a_request_is_held_once_and_never_in_two_hands():
    turns = []

    def twice(queue):
        queue.add(request("a"))
        queue.add(request("a"))
        assert len(queue) == 1

    async def handle(queue, each, _):
        turns.append("take")
        queue.add(each)
        await asyncio.sleep(0)
        turns.append("finish")
        return True

    assert work_through(twice, handle, reconciles=3, workers=[True] * 4) == [request("a")] * 3
    assert turns[:6] == ["take", "finish"] * 3


def test_a_failed_request_is_tried_again_and_holds_up_no_other():
    def two(queue):
        queue.add(request("shard", "bad"))
        queue.add(request("shard", "good"))

    async def handle(_queue, each, _count):
        return each.key.name == "good"

    assert [each.key.name for each in work_through(two, handle, reconciles=3)] == ["bad", "good", "bad"]


def test_the_earliest_alarm_wins():
    def alarms(queue):
        for delay in (3600, 0.01, 3600):
            queue.add(request("a"), delay)

    async def handle(*_):
        return True

    assert work_through(alarms, handle, reconciles=1) == [request("a")]


def test_a_reconcile_counts_towards_a_stuck_worker_only_while_it_is_in_hand():
    queues, ages = [], []

    def prepare(queue):
        queues.append(queue)
        queue.add(request("slow"))

    async def handle(queue, *_):
        await asyncio.sleep(0.02)
        ages.append(queue.longest_reconcile)
        return True

    work_through(prepare, handle, reconciles=1)
    assert ages[0] > 0.01
    assert queues[0].longest_reconcile == 0
