"""One namespace, as the commands use it. All but writing groups and reading namespaces is the submitter's right."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from onelane.api import names
from onelane.api.objects import Body, GroupName, GroupObject, Pod, Run
from onelane.api.status import ForJobStatus
from onelane.kube.errors import ApiError, Expired, NotInstalled, Refused, Unavailable
from onelane.kube.kinds import CONFIG_MAPS, EVENTS, GROUPS, NAMESPACES, PODS, RUNS, SELF_REVIEWS, UNFINISHED, Kind
from onelane.kube.retry import Retry

if TYPE_CHECKING:
    from onelane.kube.connection import Connection

_WATCH_SECONDS = 120
_View = TypeVar("_View")
# None removes one.
Annotations = Mapping[str, str | None]


class Namespace:
    def __init__(self, connection: "Connection", name: str) -> None:
        self._api = connection
        self.name = name

    async def get_run(self, name: str) -> Body | None:
        return await self._api.get(RUNS.path(self.name, name))

    async def runs(self) -> list[Run]:
        return [Run.read(body) async for page in self._api.pages(RUNS.path(self.name)) for body in page["items"]]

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
        query = {"labelSelector": f"{names.RUN_UID_LABEL}={run.uid}"}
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
        async with aclosing(self._changes(RUNS.path(self.name), query, min(starts, key=_version))) as changes:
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

    def follow_runs(self) -> AsyncGenerator[dict[str, Run]]:
        return self._follow_all(RUNS.path(self.name), Run.read)

    def follow_groups(self) -> AsyncGenerator[dict[str, GroupObject]]:
        return self._follow_all(GROUPS.path(self.name), GroupObject.read)

    async def _follow_all(self, path: str, read: Callable[[Body], _View]) -> AsyncGenerator[dict[str, _View]]:
        """All objects by UID, at first and after each change."""
        objects: dict[str, _View] = {}
        async with aclosing(self._changes(path, {}, None)) as changes:
            async for kind, body in changes:
                if kind == "LIST":
                    objects = {each["metadata"]["uid"]: read(each) for each in body["items"]}
                elif kind == "DELETED":
                    objects.pop(body["metadata"]["uid"], None)
                else:
                    objects[body["metadata"]["uid"]] = read(body)
                yield objects

    async def _changes(self, path: str, query: dict[str, str], start: Body | None) -> AsyncGenerator[tuple[str, Body]]:
        """The events of a watch that outlasts restarts. Where some may have been missed, a whole LIST comes instead."""
        retry = Retry()
        version = start["metadata"]["resourceVersion"] if start else None
        while True:
            try:
                if version is None:
                    pages = [page async for page in self._api.pages(path, query)]
                    version = pages[-1]["metadata"]["resourceVersion"]
                    yield "LIST", {"items": [item for page in pages for item in page["items"]]}
                async for event in self._watch(path, {**query, "resourceVersion": version}):
                    retry.reset()
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] != "BOOKMARK":
                        yield event["type"], event["object"]
                retry.reset()
            except Expired:
                version = None
            except ApiError as error:
                await retry.wait(error)

    async def _watch(self, path: str, query: dict[str, str]) -> AsyncGenerator[Body]:
        options = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
        lines = _lines(self._api.stream(path, {**query, **options}))
        while True:
            try:
                # The server ends a watch in time, so a longer silence is a connection that died unnoticed.
                async with asyncio.timeout(_WATCH_SECONDS + 10):
                    event = json.loads(await anext(lines))
            except StopAsyncIteration:
                return
            except (TimeoutError, ValueError):
                raise Unavailable("the cluster stopped answering") from None
            if event["type"] == "ERROR":
                message = event["object"].get("message", "the watch failed")
                raise Expired(message) if event["object"].get("code") == 410 else Unavailable(message)
            yield event


def _version(body: Body) -> int:
    return int(body["metadata"]["resourceVersion"])


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes]:
    begun: list[bytes] = []
    async for chunk in chunks:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*begun, end])
            begun.clear()
        begun.append(rest)
    if any(begun):
        yield b"".join(begun)
