"""The reads and writes of the reconcilers. Every read here is live, and every write is conditional or repeatable."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from onelane.api import names
from onelane.api.batch_job import PASSED_DEADLINE, BatchJob
from onelane.api.fields import Json
from onelane.api.group import GroupStatus
from onelane.api.ledger import Ledger
from onelane.api.objects import Body, Event, GroupObject, Key, Lease, Object, Pod, Run, read_identity
from onelane.api.status import RunStatus
from onelane.kube.answers import parse
from onelane.kube.connection import JSON_PATCH, METADATA_ONLY, STRATEGIC_PATCH, Connection, Query
from onelane.kube.errors import Conflict, NotFound, Refused, Unavailable
from onelane.kube.kinds import CLAIMS, EVENTS, GROUPS, JOBS, LEASES, PODS, RUNS, UNFINISHED, Kind

_PARALLEL_READS = 8
# With retries. When events alone hang, they must not tie up the workers that everything else needs.
_EVENTS_TIMEOUT = 20


class JobState(NamedTuple):
    uid: str
    # Whether the Job controller will make no more pods for it.
    finished: bool
    suspended: bool = False


class Cluster:
    def __init__(self, connection: Connection) -> None:
        self._api = connection

    # Runs

    async def get_run(self, key: Key) -> Run | None:
        body = await self._api.get(RUNS.path(*key))
        return Run.read(body) if body else None

    async def get_runs(self, keys: Sequence[Key]) -> AsyncIterator[tuple[Key, Run | None]]:
        """They are parsed one at a time, as a parsed run can take twenty times the memory of its text."""
        for start in range(0, len(keys), _PARALLEL_READS):
            some = keys[start : start + _PARALLEL_READS]
            texts = await asyncio.gather(*(self._api.get_text(RUNS.path(*key)) for key in some))
            for key, text in zip(some, texts, strict=True):
                yield key, Run.read(parse(text)) if text else None

    async def get_unfinished_runs(self, namespace: str) -> list[Object]:
        pages = self._api.pages(RUNS.path(namespace), {"fieldSelector": UNFINISHED}, accept=METADATA_ONLY)
        return [read_identity(body) async for page in pages for body in page["items"] or ()]

    async def create_run(self, manifest: Body) -> None:
        await self._create(RUNS, manifest["metadata"]["namespace"], manifest, {"fieldValidation": "Strict"})

    async def write_status(self, run: Run, status: RunStatus) -> Run:
        return Run.read(await self._replace_status(RUNS, run, status.to_json()))

    async def set_finalizer(self, run: Run, *, present: bool) -> Run:
        return Run.read(await self._patch(RUNS, run, {"finalizers": _finalizers(run.finalizers, present)}))

    async def delete_run(self, run: Run) -> None:
        await self._delete(RUNS, run.key, _precondition(run))

    # Leases

    async def get_lease(self, group: Key) -> Lease | None:
        body = await self._api.get(LEASES.path(group.namespace, names.lease_name(group.name)))
        return Lease.read(body) if body else None

    async def create_lease(self, group: Key, ledger: Ledger) -> Lease:
        metadata = {"name": names.lease_name(group.name), "finalizers": [names.FINALIZER], **_marks(group, ledger)}
        body = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata, "spec": _holder(ledger)}
        return Lease.read(await self._create(LEASES, group.namespace, body))

    async def write_lease(self, lease: Lease, ledger: Ledger) -> Lease:
        metadata = _marks(lease.group, ledger)
        if not lease.deleting:
            metadata["finalizers"] = _finalizers(lease.finalizers, present=True)
        return Lease.read(await self._patch(LEASES, lease, metadata, spec=_holder(ledger)))

    async def delete_lease(self, lease: Lease) -> Lease | None:
        """Returns the terminating Lease, unless it went at once."""
        body = await self._api.request("DELETE", LEASES.path(*lease.key), {"preconditions": _precondition(lease)})
        return Lease.read(body) if body.get("kind") == "Lease" else None

    async def release_lease(self, lease: Lease) -> None:
        await self._patch(LEASES, lease, {"finalizers": _finalizers(lease.finalizers, present=False)})

    # ConcurrencyGroups

    async def get_declarations(self, namespace: str, known: Sequence[str]) -> list[GroupObject]:
        """The objects that may set a group's policy: all that users made, and the `known` ones by name.

        An automatic object that someone edited keeps its label, and there may be thousands that nobody did.
        """
        declared, others = await asyncio.gather(
            self._api.items(GROUPS.path(namespace), {"labelSelector": f"!{names.AUTOMATIC_LABEL}"}),
            asyncio.gather(*(self._api.get(GROUPS.path(namespace, name)) for name in known)),
        )
        found = {body["metadata"]["name"]: body for body in [*declared, *others] if body}
        return [GroupObject.read(body) for body in found.values()]

    async def create_group(self, group: Key, title: str) -> GroupObject:
        body = {
            "apiVersion": names.API_VERSION,
            "kind": "ConcurrencyGroup",
            "metadata": {"name": group.name, "labels": {names.AUTOMATIC_LABEL: "true"}},
            "spec": {"group": title},
        }
        return GroupObject.read(await self._create(GROUPS, group.namespace, body))

    async def write_group_status(self, group: GroupObject, status: GroupStatus) -> GroupObject:
        return GroupObject.read(await self._replace_status(GROUPS, group, status.to_json()))

    async def delete_group(self, group: GroupObject) -> None:
        await self._delete(GROUPS, group.key, _precondition(group))

    # Jobs

    async def get_job(self, key: Key) -> JobState | None:
        body = await self._api.get(JOBS.path(*key))
        if body is None:
            return None
        holds = {c["type"] for c in (body.get("status") or {}).get("conditions") or () if c["status"] == "True"}
        finished = bool(holds & {"Failed", "Complete"}) or "deletionTimestamp" in body["metadata"]
        return JobState(body["metadata"]["uid"], finished, suspended=bool(body["spec"].get("suspend")))

    async def get_batch_job(self, key: Key) -> BatchJob | None:
        body = await self._api.get(JOBS.path(*key))
        return BatchJob.read(body) if body else None

    async def fail_job(self, key: Key, uid: str) -> None:
        """Helm and Argo CD stop a release for a Job that fails, but wait on for one that is deleted."""
        await self._patch_by_uid(JOBS, key, uid, spec={"activeDeadlineSeconds": PASSED_DEADLINE})

    async def try_job(self, namespace: str, manifest: Body) -> None:
        """Creates nothing, and raises what creating it would."""
        query = {"dryRun": "All", "fieldValidation": "Strict"}
        with suppress(Conflict):
            await self._api.request("POST", JOBS.path(namespace), manifest, query=query)

    async def create_job(self, manifest: Body) -> bool:
        """False if it exists already."""
        try:
            # Without Strict, a misspelled field in a template would be dropped in silence.
            await self._create(JOBS, manifest["metadata"]["namespace"], manifest, {"fieldValidation": "Strict"})
        except Conflict:
            return False
        return True

    async def set_job_owners(self, key: Key, owners: list[Body]) -> None:
        with suppress(NotFound):
            await self._api.patch(JOBS.path(*key), {"metadata": {"ownerReferences": owners}})

    async def delete_job(self, key: Key) -> None:
        await self._delete(JOBS, key, {})

    # Pods

    async def get_pod(self, key: Key) -> Pod | None:
        body = await self._api.get(PODS.path(*key))
        return Pod.read(body) if body else None

    async def get_pods_of(self, namespace: str, run_uid: str) -> list[Pod]:
        return await self.get_pods(namespace, names.pods_selector(run_uid))

    async def get_pods(self, namespace: str, selector: str, *, unfinished: bool = False) -> list[Pod]:
        query = {"labelSelector": selector} | ({"fieldSelector": UNFINISHED} if unfinished else {})
        pages = self._api.pages(PODS.path(namespace), query)
        return [Pod.read(body) async for page in pages for body in page["items"] or ()]

    async def open_gate(self, key: Key, uid: str, gate: str) -> None:
        await self._patch_by_uid(PODS, key, uid, spec={"schedulingGates": [{"name": gate, "$patch": "delete"}]})

    async def annotate_pod(self, key: Key, uid: str, name: str, value: str | None) -> None:
        await self._patch_by_uid(PODS, key, uid, annotations={name: value})

    async def halt_pod(self, key: Key, uid: str) -> None:
        """A deadline that has passed stops the containers and, unlike a delete, keeps the steps' logs."""
        await self._patch_by_uid(PODS, key, uid, spec={"activeDeadlineSeconds": 1})

    async def delete_pod(self, key: Key, uid: str) -> None:
        with suppress(Conflict):
            await self._delete(PODS, key, {"uid": uid})

    async def delete_unchanged_pod(self, pod: Pod) -> None:
        await self._api.request("DELETE", PODS.path(*pod.key), {"preconditions": _precondition(pod)})

    async def has_claim(self, key: Key) -> bool:
        return await self._api.get(CLAIMS.path(*key)) is not None

    async def get_events(self, namespace: str, uid: str) -> list[Event]:
        """An object's events, newest first."""
        try:
            async with asyncio.timeout(_EVENTS_TIMEOUT):
                events = await self._api.items(EVENTS.path(namespace), {"fieldSelector": f"involvedObject.uid={uid}"})
        except TimeoutError:
            raise Unavailable(f"listing events took longer than {_EVENTS_TIMEOUT} s") from None
        events.sort(key=lambda event: int(event["metadata"]["resourceVersion"]), reverse=True)
        return [Event.read(event) for event in events]

    async def _create(self, kind: Kind, namespace: str, body: Body, query: Query | None = None) -> Body:
        name = body["metadata"]["name"]
        try:
            return await self._api.request("POST", kind.path(namespace), body, query=query)
        except Refused as error:
            # The server asks the quota before it looks at the name, and this very object may be what fills it.
            if error.is_over_quota and await self._api.get(kind.path(namespace, name)):
                raise Conflict(f'{kind.plural} "{name}" already exists') from None
            raise

    async def _patch(self, kind: Kind, target: Object, metadata: Body, **rest: Json) -> Body:
        # The version alone would do, since no two objects ever share one. A patch, unlike a PUT, never creates.
        patch = {"metadata": {"resourceVersion": str(target.version), **metadata}, **rest}
        return await self._api.patch(kind.path(*target.key), patch)

    async def _replace_status(self, kind: Kind, target: Object, status: Body) -> Body:
        patch = [
            {"op": "replace", "path": "/metadata/resourceVersion", "value": str(target.version)},
            {"op": "add", "path": "/status", "value": status},
        ]
        return await self._api.patch(kind.path(*target.key, "status"), patch, JSON_PATCH)

    async def _patch_by_uid(
        self, kind: Kind, key: Key, uid: str, *, spec: Body | None = None, **metadata: Json
    ) -> None:
        patch = {"metadata": {"uid": uid, **metadata}, "spec": spec or {}}
        try:
            with suppress(NotFound):
                await self._api.patch(kind.path(*key), patch, STRATEGIC_PATCH)
        except Refused as error:
            # The UID cannot change, so this is how the server says that the name now belongs to another object.
            if "metadata.uid" not in error.causes:
                raise

    async def _delete(self, kind: Kind, key: Key, preconditions: Body) -> None:
        # Without a propagation policy, a Job's pods would be orphaned.
        with suppress(NotFound):
            options = {"propagationPolicy": "Background", "preconditions": preconditions}
            await self._api.request("DELETE", kind.path(*key), options)


def _precondition(target: Object) -> Body:
    return {"uid": target.uid, "resourceVersion": str(target.version)}


def _finalizers(current: Sequence[str], present: bool) -> list[str]:
    return [name for name in current if name != names.FINALIZER] + ([names.FINALIZER] if present else [])


def _marks(group: Key, ledger: Ledger) -> Body:
    return {"labels": {names.GROUP_LABEL: group.name}, "annotations": {names.LEDGER_ANNOTATION: ledger.encode()}}


def _holder(ledger: Ledger) -> Body:
    """For kubectl get leases. There is no duration: time proves nothing about a pod."""
    return {"holderIdentity": ",".join(entry.title for entry in ledger.holders)}
