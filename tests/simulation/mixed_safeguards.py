"""How to take away each safeguard of Jobs, locks and guests. One that another backs up goes with that other."""

from dataclasses import replace

from onelane.api import names
from onelane.api.objects import run_of
from onelane.api.stand_in import StandInSpec
from onelane.api.status import JobOutcome
from onelane.controller import examination, tracker
from onelane.controller.reconcilers import job as job_reconciler
from onelane.controller.reconcilers import stand_ins as stand_ins_module
from onelane.controller.reconcilers.departures import Departures
from onelane.controller.reconcilers.newcomers import Newcomers
from onelane.controller.reconcilers.stand_ins import StandIns
from onelane.groups import deadlock, displacement, guests
from onelane.groups.queue import Queue
from onelane.kube.errors import Refused
from onelane.plan.stand_in import lock_concurrency
from onelane.runs import decision, lock, ordinary_job, stand_in
from tests.simulation.api_model import ApiModel
from tests.simulation.lock_client import LockClient

_end_if_drained, _can_execute = ordinary_job._end_if_drained, ordinary_job._can_execute
_accept, _note_outcome = ordinary_job._accept, ordinary_job._note_outcome
_end_if_stopped, _decide_lock, _lock_work = lock._end_if_stopped, lock.decide, lock.work
_fail_job, _contest, _next_step = ApiModel.fail_job, displacement.contest, LockClient._next_step
_hear_of_accept, _find_deadlocks = LockClient._hear_of_accept, deadlock.find

# Ordinary Jobs


async def _open_on_the_cached_run(_, snapshot, run):
    return run.guarded and all(each.is_in_ledger_as_holder for each in snapshot.memberships(run.status))


async def _open_without_the_ledger(stand_ins, snapshot, run):
    live = await stand_ins._cluster.get_run(run.key)
    stand_ins._cache.runs.refresh(run, live)
    return run.guarded and live is not None and live.version == run.version


def _end_on_an_earlier_list(snapshot, status):
    _end_if_drained(replace(snapshot, run=replace(snapshot.run, status=status)), status)


def _gated_counts_as_stopped(pod, job_uid):
    return not pod.awaits_turn and _can_execute(pod, job_uid)


def _believe_the_run(snapshot, status):
    if not (snapshot.job and snapshot.stand_in.concurrency):
        return _accept(snapshot, status)
    status.for_job = ordinary_job._record(snapshot.job)
    asked = lock_concurrency(snapshot.stand_in, snapshot.run.namespace)
    return decision.arrive(snapshot, status, asked, snapshot.run.created)


def _stands_for_whatever_it_names(run, job):
    return run.spec["forJob"]["uid"] == job.uid


def _fail_by_name(api, key, uid):
    if job := api.get_batch_job(key):
        _fail_job(api, key, job.uid)


def _gone_counts_as_complete(snapshot, status):
    if snapshot.job is None and status.granted_at:
        status.for_job = status.for_job.model_copy(update={"outcome": JobOutcome.COMPLETE})
    else:
        _note_outcome(snapshot, status)


# Locks


def _grant_unguarded(snapshot, status):
    decision.take_cancel(snapshot, status)
    decision.take_grant(snapshot, status)


def _accept_unguarded(client):
    client._view = client._view and replace(client._view, finalizers=(names.FINALIZER,))
    return _next_step(client)


def _start_once_accepted(client, run):
    """The answer to the accept would show a stop too."""
    if run and run.client.accepted and not (client._spell or client._releasing):
        client._start()
    _hear_of_accept(client, run)


def _silence_ends_a_holder(snapshot, status, *, is_held):
    _end_if_stopped(snapshot, status, is_held=is_held and not lock.is_silent(status))


def _release_beats_a_cancel(snapshot):
    run = snapshot.run
    return _decide_lock(replace(snapshot, run=replace(run, cancel=None)) if run.client.released else snapshot)


# Guests


def _displace_anyone(entry, others, limit, **options):
    originals = {each.member: each for each in others}
    at_home = [replace(each, namespace=None) for each in others]
    newer, *losers = _contest(replace(entry, namespace=None), at_home, limit, **options)
    return displacement.Contest(newer, *([originals[each.member] for each in some] for some in losers))


def _find_in_each_namespace(ledgers, *facts):
    homes = sorted({group.namespace for group in ledgers})
    parts = ({group: ledger for group, ledger in ledgers.items() if group.namespace == home} for home in homes)
    return [found for part in parts for found in _find_deadlocks(part, *facts)]


async def _guests_must_be_read(departures, group, entries):
    runs = [await departures._cluster.get_run(run_of(group, entry)) for entry in entries]
    pairs = zip(entries, runs, strict=True)
    return {entry.member for entry, run in pairs if await departures._has_left(group, entry, run)}


async def _unreadable_counts_as_gone(departures, group, entries):
    try:
        return await _guests_must_be_read(departures, group, entries)
    except Refused:
        return {entry.member for entry in entries}


_FINAL_IS_PROOF = (lock, "has_ended", lambda run, job: run.has_ended)
_NO_LIST_BEFORE_FREEING = (ordinary_job, "selector", lambda entry: None)

REMOVALS = {
    "reading-before-opening": [(StandIns, "_may_open", _open_on_the_cached_run)],
    "asking-the-ledger-for-a-job": [(StandIns, "_may_open", _open_without_the_ledger)],
    "closing-before-listing": [(ordinary_job, "_end_if_drained", _end_on_an_earlier_list), _NO_LIST_BEFORE_FREEING],
    "listing-a-jobs-pods": [_NO_LIST_BEFORE_FREEING],
    "waiting-for-a-jobs-pods": [
        (ordinary_job, "_can_execute", lambda pod, uid: pod.awaits_turn and _can_execute(pod, uid))
    ],
    "withdrawing-gated-pods": [(ordinary_job, "_can_execute", _gated_counts_as_stopped)],
    "groups-from-the-job": [
        (ordinary_job, "_accept", _believe_the_run),
        (examination, "read_stand_in", lambda spec, namespace: StandInSpec.model_validate(spec)),
        (job_reconciler, "stands_for", _stands_for_whatever_it_names),
    ],
    "patching-by-uid": [(ApiModel, "fail_job", _fail_by_name)],
    "failing-the-job": [(ApiModel, "fail_job", lambda api, key, uid: None)],
    "failing-before-deleting": [(StandIns, "_spare_working_pods", lambda _, tracked, snapshot, due, error: due)],
    "gone-is-no-success": [(ordinary_job, "_note_outcome", _gone_counts_as_complete)],
    "awaiting-a-jobs-run": [(Newcomers, "_before_jobs", lambda reconciler, group, policy, arriving: arriving)],
    "the-conditional-accept": [
        (LockClient, "_holds", lambda client, run, version: True),
        (LockClient, "_hear_of_accept", _start_once_accepted),
    ],
    "the-locks-finalizer": [
        (stand_ins_module, "_lacks_finalizer", lambda run: False),
        (stand_in, "take_news", _grant_unguarded),
        (LockClient, "_next_step", _accept_unguarded),
    ],
    "ordering-before-guarding": [(StandIns, "_has_its_turn", lambda stand_ins, run: True)],
    "bearing-silence": [(lock, "_end_if_stopped", _silence_ends_a_holder), _FINAL_IS_PROOF],
    "the-locks-own-proof": [_FINAL_IS_PROOF],
    "minding-a-locks-cancel": [(lock, "decide", _release_beats_a_cancel)],
    "sparing-a-lock-by-hand": [(lock, "work", lambda spec, status: replace(_lock_work(spec, status), firm=False))],
    "refusing-strangers": [(guests, "bars", lambda policy, guest: False)],
    "refusing-former-guests": [(Queue, "refuse_strangers", lambda queue: None)],
    "deadlocks-across-namespaces": [(deadlock, "find", _find_in_each_namespace)],
    "displacing-at-home": [(displacement, "contest", _displace_anyone)],
    "skipping-the-unreadable": [(Departures, "confirm_guests", _guests_must_be_read)],
    "stopping-the-abandoned": [(tracker.Tracker, "_is_abandoned_anywhere", lambda known, run: False)],
    "keeping-the-unreadable": [(Departures, "confirm_guests", _unreadable_counts_as_gone)],
}
