"""Lists objects and follows their changes, for the commands."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, TypeVar

from onelane.api.objects import Body
from onelane.kube.answers import parse
from onelane.kube.errors import ApiError, Expired, Unavailable
from onelane.kube.list_reader import ListReader, read_list
from onelane.kube.retry import Retry

if TYPE_CHECKING:
    from onelane.kube.connection import Connection

_WATCH_SECONDS = 120
_LONGEST_SILENCE = 10
_View = TypeVar("_View")


async def whole_list(api: "Connection", path: str, query: dict[str, str]) -> Body:
    pages = [page async for page in api.pages(path, query)]
    return {"metadata": pages[-1]["metadata"], "items": [item for page in pages for item in page["items"] or ()]}


async def streamed_list(api: "Connection", path: str, query: dict[str, str]) -> Body:
    """For a long list that the server does not divide. One that breaks or stalls is asked for in the usual way."""
    try:
        return await read_list(api.stream(path, query), ListReader(), _LONGEST_SILENCE)
    except (Unavailable, TimeoutError, ValueError):
        return await whole_list(api, path, query)


async def follow_all(
    api: "Connection", path: str, read: Callable[[Body], _View], start: Body | None = None
) -> AsyncGenerator[dict[str, _View]]:
    """All objects by UID, after each change. Without a list to start from, also at first."""
    objects = {each["metadata"]["uid"]: read(each) for each in start["items"]} if start else {}
    async with aclosing(changes_of(api, path, {}, start)) as changes:
        async for kind, body in changes:
            if kind == "LIST":
                objects = {each["metadata"]["uid"]: read(each) for each in body["items"]}
            elif kind == "DELETED":
                objects.pop(body["metadata"]["uid"], None)
            else:
                objects[body["metadata"]["uid"]] = read(body)
            yield objects


async def changes_of(
    api: "Connection", path: str, query: dict[str, str], start: Body | None
) -> AsyncGenerator[tuple[str, Body]]:
    """The events of a watch that outlasts restarts. Where some may have been missed, a whole LIST comes instead."""
    retry = Retry()
    version = start["metadata"]["resourceVersion"] if start else None
    while True:
        try:
            if version is None:
                listed = await whole_list(api, path, query)
                version = listed["metadata"]["resourceVersion"]
                yield "LIST", listed
            async for event in _watch(api, path, {**query, "resourceVersion": version}):
                retry.reset()
                version = event["object"]["metadata"]["resourceVersion"]
                if event["type"] != "BOOKMARK":
                    yield event["type"], event["object"]
            retry.reset()
        except Expired:
            version = None
        except ApiError as error:
            await retry.wait(error)


async def _watch(api: "Connection", path: str, query: dict[str, str]) -> AsyncGenerator[Body]:
    options = {"watch": "true", "allowWatchBookmarks": "true", "timeoutSeconds": str(_WATCH_SECONDS)}
    lines = _lines(api.stream(path, {**query, **options}))
    while True:
        try:
            # The server ends a watch in time, so a longer silence is a connection that died unnoticed.
            async with asyncio.timeout(_WATCH_SECONDS + 10):
                event = parse(await anext(lines))
        except StopAsyncIteration:
            return
        except (TimeoutError, ValueError):
            raise Unavailable("the cluster stopped answering") from None
        if event["type"] == "ERROR":
            message = event["object"].get("message", "the watch failed")
            raise Expired(message) if event["object"].get("code") == 410 else Unavailable(message)
        yield event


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
