import asyncio

from onelane.api.objects import Key
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.shards import Lane, Shard
from onelane.controller.workqueue import WorkQueue


def request(group, name="", namespace="ci"):
    return ReconcileRequest(Subject.RUN, Key(namespace, f"{group}/{name}"))


def work_through(prepare, handle, *, reconciles, workers=1, is_urgent=lambda _: True):
    """The requests of the first so many reconciles."""

    def shard_of(each):
        return Shard(Lane.URGENT if is_urgent(each) else Lane.ROUTINE, each.key.name.partition("/")[0])

    async def main():
        queue, seen, enough = WorkQueue(shard_of), [], asyncio.Event()

        async def record(each):
            seen.append(each)
            succeeded = await handle(queue, each, len(seen))
            if len(seen) >= reconciles:
                enough.set()
            return succeeded

        prepare(queue)
        running = [asyncio.create_task(queue.work(record, lane, workers)) for lane in Lane]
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


def test_a_namespace_gets_one_turn_however_many_groups_it_has():
    def bursts(queue):
        for number in range(100):
            queue.add(request(number, namespace="many"))
        for number in range(100):
            queue.add(request("only", number, namespace="few"))

    async def handle(*_):
        return True

    assert [each.key.namespace for each in work_through(bursts, handle, reconciles=6)] == ["many", "few"] * 3


def test_a_namespace_whose_reconciles_hang_keeps_only_half_the_workers():
    def burst(queue):
        for number in range(100):
            queue.add(request(number, namespace="hangs"))

    async def handle(queue, each, count):
        if count == 4:
            queue.add(request("a", namespace="quiet"), 0.01)
        return each.key.namespace == "quiet" or await asyncio.Future()

    seen = work_through(burst, handle, reconciles=5, workers=8)
    assert [each.key.namespace for each in seen] == ["hangs"] * 4 + ["quiet"]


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

    seen = work_through(burst, handle, reconciles=1000, is_urgent=urgent.__contains__)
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

    assert work_through(twice, handle, reconciles=3, workers=8) == [request("a")] * 3
    assert turns[:6] == ["take", "finish"] * 3


def test_a_failed_request_is_tried_again_and_holds_up_no_other():
    def two(queue):
        queue.add(request("shard", "bad"))
        queue.add(request("shard", "good"))

    async def handle(_queue, each, _count):
        return each == request("shard", "good")

    assert work_through(two, handle, reconciles=3) == [request("shard", name) for name in ("bad", "good", "bad")]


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
