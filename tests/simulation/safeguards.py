"""Takes one safeguard away, to show that the simulation would notice."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from onelane.api.objects import Container, Lease
from onelane.controller import examination
from onelane.controller.reconcilers import departures
from onelane.controller.reconcilers.departures import Departures
from onelane.controller.reconcilers.newcomers import Newcomers
from onelane.controller.reconcilers.prober import Prober
from onelane.controller.reconcilers.reader import Reader
from onelane.groups import commits
from onelane.groups.membership import Membership
from onelane.kube.errors import NotFound
from onelane.plan import pod_template
from onelane.runs import attempt, effects
from onelane.workload import blockers, result
from tests.simulation import list_safeguards, long_safeguards, mixed_safeguards
from tests.simulation.api_model import ApiModel, lease_key

_job_manifest, _has_stopped = effects.job_manifest, result.has_stopped
_build_command, _recorded_pods = pod_template.build_command, Reader._recorded_pods
_has_left_nothing = Departures._has_left_nothing


def _any_version(api, kind, known):
    # Only of the same object: a status that lands on another run of that name merely crashes its passes.
    if stored := api.current(kind, known):
        return stored
    raise NotFound(known.name)


def _manifest_without_gate(*args):
    manifest = _job_manifest(*args)
    del manifest["spec"]["template"]["spec"]["schedulingGates"]
    return manifest


def _create_bare_lease(api, group, ledger):
    return api.add("leases", Lease, lease_key(group), ledger=ledger)


def _deleted_counts_as_stopped(pod):
    return pod.deletion_deadline is not None or _has_stopped(pod)


def _command_without_marker(*args, **options):
    return _build_command(*args, **options | {"marker": ""})


async def _only_labelled_pods(reader, run, known):
    found = await _recorded_pods(reader, run, known)
    labelled = {pod.uid for pod in await reader._cluster.get_pods_of(run.namespace, run.uid)}
    return {uid: pod for uid, pod in found.items() if uid in labelled}


async def _an_ended_run_has_left_nothing(reconciler, group, entry, ended):
    return ended is not None or await _has_left_nothing(reconciler, group, entry, ended)


async def _no_probe(prober, tracked):
    tracked.probed = True


def _as_a_fault(*_):
    return blockers.StartBlocker(blockers.Severity.FAULT, "it is held back")


def _is_deleted(pod, now):
    return pod.deletion_deadline is not None


_REMOVALS = {
    "compare-and-swap": (ApiModel, "unchanged", _any_version),
    "gate": (effects, "job_manifest", _manifest_without_gate),
    "lease-finalizer": (ApiModel, "create_lease", _create_bare_lease),
    "waiting-for-the-pod": (result, "has_stopped", _deleted_counts_as_stopped),
    "deleting-first": (ApiModel, "delete_unchanged_pod", lambda api, pod: None),
    "checking-the-status": (examination, "find_damage", lambda run, plan: None),
    "asking-the-ledger": (Membership, "holds", property(lambda membership: bool(membership.progress.granted_at))),
    "remembering-grants": (commits, "to_remember", lambda *_: ()),
    "noticing-interference": (result, "interference", lambda pod: None),
    "waiting-for-the-reason": (result, "awaits_reason", lambda pod: False),
    "reading-events": (result, "reported_kill", lambda pod, events: None),
    "seeing-dead-ends": (result, "dead_end", lambda pod: None),
    "seeing-restarts": (result, "restarted_step", lambda pod: None),
    "the-start-marker": (pod_template, "build_command", _command_without_marker),
    "the-start-annotation": (pod_template, "_START_ONCE", {}),
    "minding-memory": (Container, "out_of_memory", False),
    "following-by-uid": (Reader, "_recorded_pods", _only_labelled_pods),
    "listing-before-freeing": (Departures, "_has_left_nothing", _an_ended_run_has_left_nothing),
    "seeing-start-faults": (attempt, "pod_blocker", lambda pod: None),
    "the-dry-run": (Prober, "probe", _no_probe),
    "awaiting-a-heavy-run": (Newcomers, "_before_unread", lambda newcomers, group, policy, arriving: arriving),
    "bearing-a-suspension": (blockers, "suspension", _as_a_fault),
    "bearing-a-quota": (blockers, "creation_blocker", _as_a_fault),
}
_PATCHES = {name: [removal] for name, removal in _REMOVALS.items()} | mixed_safeguards.REMOVALS
_PATCHES["the-grace-period"] = [(each, "is_overdue", _is_deleted) for each in (result, departures)]
_PATCHES |= long_safeguards.REMOVALS | list_safeguards.REMOVALS
SAFEGUARDS = tuple(_PATCHES)


@contextmanager
def without(safeguard):
    with ExitStack() as patches:
        for patch in _PATCHES[safeguard]:
            patches.enter_context(mock.patch.object(*patch))
        yield
