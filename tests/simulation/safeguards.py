"""Takes one safeguard away, to show that the simulation would notice."""

from unittest import mock

from onelane.api import names
from onelane.api.objects import Lease
from onelane.controller import tracker
from onelane.groups import commits
from onelane.groups.membership import Membership
from onelane.kube.errors import NotFound
from onelane.runs import effects
from onelane.workload import result
from tests.simulation.api_model import ApiModel

_job_manifest, _has_stopped = effects.job_manifest, result.has_stopped


def _any_version(api, kind, known):
    # Only of the same object: a status that lands on another run of that name merely crashes its passes.
    if (stored := api.find(kind, known.name)) and stored.uid == known.uid:
        return stored
    raise NotFound(known.name)


def _manifest_without_gate(*args):
    manifest = _job_manifest(*args)
    del manifest["spec"]["template"]["spec"]["schedulingGates"]
    return manifest


def _create_bare_lease(api, group, ledger):
    return api.add("leases", Lease, names.lease_name(group.name), ledger=ledger)


def _deleted_counts_as_stopped(pod):
    return pod.deletion_deadline is not None or _has_stopped(pod)


_REMOVALS = {
    "compare-and-swap": (ApiModel, "unchanged", _any_version),
    "gate": (effects, "job_manifest", _manifest_without_gate),
    "lease-finalizer": (ApiModel, "create_lease", _create_bare_lease),
    "waiting-for-the-pod": (result, "has_stopped", _deleted_counts_as_stopped),
    "the-grace-period": (result, "is_overdue", lambda pod, now: pod.deletion_deadline is not None),
    "deleting-first": (ApiModel, "delete_unchanged_pod", lambda api, pod: None),
    "checking-the-status": (tracker, "find_damage", lambda run, plan: None),
    "asking-the-ledger": (Membership, "holds", property(lambda membership: bool(membership.progress.granted_at))),
    "remembering-grants": (commits, "to_remember", lambda *_: ()),
    "noticing-interference": (result, "interference", lambda pod: None),
    "waiting-for-the-reason": (result, "awaits_reason", lambda pod: False),
    "reading-events": (result, "reported_kill", lambda pod, events: None),
}
SAFEGUARDS = tuple(_REMOVALS)


def without(safeguard):
    return mock.patch.object(*_REMOVALS[safeguard])
