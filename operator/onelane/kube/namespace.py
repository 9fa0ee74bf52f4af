"""One namespace, as the commands use it. All but writing groups and reading namespaces is the submitter's right."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from onelane.api import names
from onelane.api.objects import Body, GroupName, GroupObject, Pod, Run
from onelane.api.status import ForJobStatus
from onelane.kube.errors import NotInstalled, Refused
from onelane.kube.kinds import CONFIG_MAPS, EVENTS, GROUPS, NAMESPACES, PODS, RUNS, SELF_REVIEWS, UNFINISHED, Kind
from onelane.kube.watching import changes_of, follow_all, streamed_list, whole_list

if TYPE_CHECKING:
    from onelane.kube.connection import Connection

# Out of etcd, the API server may decode every run of the namespace for a list, whatever it selects. Its cache, which
# is as late as a watch, has them decoded and answers many times as fast. Nothing is written on the word of the cache.
_FROM_CACHE = {"resourceVersion": "0"}
_LONG_LIST = 200
_TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1"
_View = TypeVar("_View")
# None removes one.
Annotations = Mapping[str, str | None]


class Namespace:
    def __init__(self, connection: "Connection", name: str) -> None:
        self._api = connection
        self.name = name

    async def get_run(self, name: str) -> Body | None:
        return await self._api.get(RUNS.path(self.name, name))

    async def run_list(self) -> Body:
        """All runs, as one list that a watch can go on from. A long one may be a moment old."""
        path = RUNS.path(self.name)
        counted = (await self._api.request("GET", path, query={"limit": "1"}))["metadata"]
        is_long = counted.get("continue") and counted.get("remainingItemCount", _LONG_LIST) >= _LONG_LIST
        return await (streamed_list(self._api, path, _FROM_CACHE) if is_long else whole_list(self._api, path, {}))

    async def cached_run_names(self) -> list[str]:
        pages = self._api.pages(RUNS.path(self.name), _FROM_CACHE | {"includeObject": "None"}, accept=_TABLE)
        return [row["cells"][0] async for page in pages for row in page["rows"] or ()]

    async def cached_unfinished_runs(self) -> list[Body]:
        return await self._api.items(RUNS.path(self.name), _FROM_CACHE | {"fieldSelector": UNFINISHED})

    async def labelled_runs(self, selector: str) -> list[Body]:
        return await self._api.items(RUNS.path(self.name), {"labelSelector": selector})

    async def groups(self) -> list[GroupObject]:
        return [GroupObject.read(body) for body in await self._api.items(GROUPS.path(self.name))]

    async def groups_named(self, wanted: Iterable[str]) -> list[GroupObject]:
        bodies = await asyncio.gather(*(self._api.get(GROUPS.path(self.name, name)) for name in wanted))
        return [GroupObject.read(body) for body in bodies if body]

    async def create_run(self, body: Body) -> Body:
        return await self._api.request("POST", RUNS.path(self.name), body, query={"fieldValidation": "Strict"})

    async def annotate_run(self, run: Run, annotations: Annotations, *, if_unchanged: bool = False) -> Body:
        # The UID keeps the write away from a new run under the same name.
        condition = {"uid": run.uid} | ({"resourceVersion": str(run.version)} if if_unchanged else {})
        return await self._api.patch(RUNS.path(*run.key), {"metadata": {**condition, "annotations": dict(annotations)}})

    async def unfinished_runs(self) -> list[Run]:
        return [Run.read(body) for body in await self._api.items(RUNS.path(self.name), {"fieldSelector": UNFINISHED})]

    async def user(self) -> str | None:
        """As kubectl auth whoami names them, or None where the cluster does not say."""
        with suppress(Refused, NotInstalled):
            review = await self._api.request("POST", SELF_REVIEWS.path(None), {})
            return str(review["status"]["userInfo"].get("username", "")) or None
        return None

    def beside(self, name: str) -> "Namespace":
        """Another namespace of the same cluster."""
        return Namespace(self._api, name)

    def everywhere(self) -> "Namespace":
        """All namespaces as one without a name. It can only list and follow."""
        return Namespace(self._api, "")

    @property
    def default_name(self) -> str:
        """The namespace of the kubeconfig's context."""
        return self._api.login.namespace

    async def exists(self) -> bool:
        return await self._api.get(NAMESPACES.path(None, self.name)) is not None

    async def namespaces_in(self, kind: Kind) -> set[str]:
        """Those that have an object of this kind, or for NAMESPACES all."""
        from onelane.kube.connection import METADATA_ONLY

        pages = self._api.pages(kind.path(None), accept=METADATA_ONLY)
        field = "name" if kind is NAMESPACES else "namespace"
        return {item["metadata"][field] async for page in pages for item in page["items"] or ()}

    async def change_group(self, group: GroupObject, annotations: Annotations, *, paused: bool | None = None) -> None:
        """Raises Conflict if it has changed since it was read."""
        patch: Body = {"metadata": {"resourceVersion": str(group.version), "annotations": dict(annotations)}}
        await self._api.patch(GROUPS.path(*group.key), patch | ({} if paused is None else {"spec": {"paused": paused}}))

    async def create_group(self, group: GroupName, annotations: Annotations, *, paused: bool) -> None:
        """The automatic object. As Onelane is its only field manager, the operator removes it once it is idle."""
        metadata = {
            "name": group.key.name,
            "labels": {names.AUTOMATIC_LABEL: "true"},
            "annotations": {name: value for name, value in annotations.items() if value is not None},
        }
        spec = {"group": group.title, "paused": paused}
        body = {"apiVersion": names.API_VERSION, "kind": "ConcurrencyGroup", "metadata": metadata, "spec": spec}
        await self._api.request("POST", GROUPS.path(self.name), body)

    async def pods_of_job(self, job: ForJobStatus) -> list[Pod]:
        """Oldest first. A selector that was written by hand can match the pods of another Job."""
        bodies = await self._api.items(PODS.path(self.name), {"labelSelector": job.selector})
        pods = map(Pod.read, sorted(bodies, key=lambda body: body["metadata"]["creationTimestamp"]))
        return [pod for pod in pods if pod.owner_uid in (None, job.uid)]

    async def get_pod(self, name: str, uid: str | None) -> Pod | None:
        body = await self._api.get(PODS.path(self.name, name))
        return Pod.read(body) if body and uid in (None, body["metadata"]["uid"]) else None

    async def pods_of_run(self, run: Run) -> list[Pod]:
        query = {"labelSelector": names.pods_selector(run.uid)}
        pods = {pod.uid: pod for pod in map(Pod.read, await self._api.items(PODS.path(self.name), query))}
        for job in run.status.jobs.values():
            # Someone may have taken its labels off.
            is_missing = job.pod_uid and job.pod_uid not in pods and not job.final
            if is_missing and (pod := await self.get_pod(job.pod_name or "", job.pod_uid)):
                pods[pod.uid] = pod
        return list(pods.values())

    def log(
        self, pod: str, container: str, *, follow: bool, previous: bool, since: str, tail: int | None
    ) -> AsyncGenerator[bytes]:
        """Its chunks. Each line starts with its time and a space."""
        query = {"container": container, "timestamps": "true", "follow": str(follow).lower()}
        query |= ({"sinceTime": since} if since else {}) | ({"previous": "true"} if previous else {})
        query |= {} if tail is None else {"tailLines": str(tail)}
        return self._api.stream(PODS.path(self.name, pod, "log"), query)

    @asynccontextmanager
    async def for_many_streams(self) -> AsyncIterator["Namespace"]:
        """Each stream takes a connection, and the usual pool has fewer than a matrix has legs."""
        connection = self._api.with_own_pool()
        try:
            yield Namespace(connection, self.name)
        finally:
            await connection.close()

    async def get_config_map(self, name: str) -> Body | None:
        return await self._api.get(CONFIG_MAPS.path(self.name, name))

    async def event_messages(self, run: Run, reason: str) -> list[str]:
        """Someone who may not read events gets none."""
        query = {"fieldSelector": f"involvedObject.uid={run.uid},reason={reason}"}
        with suppress(Refused):
            return [event.get("message", "") for event in await self._api.items(EVENTS.path(self.name), query)]
        return []

    async def follow_run(self, start: Body) -> AsyncGenerator[Body]:
        """`start` and the run's later states, until it is deleted. A run with a TTL of 0 still shows how it ended."""
        yield start
        async with aclosing(self.follow_each([start])) as states:
            last = start
            async for body, _ in states:
                # A run that has gone unseen comes as it was last seen.
                if body is not last:
                    yield (last := body)

    async def follow_each(self, starts: Sequence[Body]) -> AsyncGenerator[tuple[Body, bool]]:
        """The later states of these runs, each with whether the run is gone. One watch serves any number."""
        latest = {body["metadata"]["uid"]: body for body in starts}
        query = {"fieldSelector": f"metadata.name={starts[0]['metadata']['name']}"} if len(starts) == 1 else {}
        async with aclosing(changes_of(self._api, RUNS.path(self.name), query, min(starts, key=_version))) as changes:
            async for kind, changed in changes:
                bodies = {each["metadata"]["uid"]: each for each in (changed["items"] if kind == "LIST" else [changed])}
                for uid in list(latest if kind == "LIST" else latest.keys() & bodies.keys()):
                    body = bodies.get(uid, latest[uid])
                    if kind == "DELETED" or uid not in bodies:
                        del latest[uid]
                        yield body, True
                    elif kind == "LIST" or _version(body) > _version(latest[uid]):
                        latest[uid] = body
                        yield body, False
                if not latest:
                    return

    def follow_runs(self, start: Body, read: Callable[[Body], _View]) -> AsyncGenerator[dict[str, _View]]:
        """`start` is a run_list."""
        return follow_all(self._api, RUNS.path(self.name), read, start)

    def follow_groups(self) -> AsyncGenerator[dict[str, GroupObject]]:
        return follow_all(self._api, GROUPS.path(self.name), GroupObject.read)


def _version(body: Body) -> int:
    return int(body["metadata"]["resourceVersion"])
