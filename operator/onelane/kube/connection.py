"""Requests to the API server, as plain JSON: the client's typed models cost many times as much."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Self
from urllib.parse import urlencode

import aiohttp
import tenacity
from cachetools import LRUCache
from kubernetes.aio.client import ApiClient

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.objects import Body, Object, read_identity
from onelane.kube.answers import parse
from onelane.kube.error_answers import error_of
from onelane.kube.errors import (
    NotFound,
    QuotaBusy,
    Unavailable,
)
from onelane.kube.list_reader import ListReader, read_list
from onelane.kube.login import Login, log_in
from onelane.kube.overrides import NO_OVERRIDES, Overrides

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

Query = Mapping[str, str]

_TIMEOUT = 30
_CONNECT_TIMEOUT = 5
_FIRST_PAGE_SIZE, _LARGEST_PAGE_SIZE = 250, 1000
# A longer page is given up, and asked for again with fewer items.
_PAGE_BYTES = 2 * 2**20
# Writers that race for one quota take turns, so each may lose many times while the cluster is healthy.
_QUOTA_ATTEMPTS = 20
_BACKOFF = tenacity.wait_random_exponential(multiplier=0.2, max=2)
_NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError, OSError)


class _Overflow(Exception):
    """It carries the start of the answer."""


def _fitting(text: bytes) -> int:
    """How many items like those in this text fill half a page."""
    return max(text.count(b'"resourceVersion":') * _PAGE_BYTES // 2 // len(text), 1)


class Connection:
    """Every write that Onelane makes names its object or has a precondition, so all of them can be retried."""

    def __init__(
        self, login: Login, kubeconfig: str | None, overrides: Overrides, attempts: int, *, for_streams: bool = False
    ) -> None:
        self.login = login
        self._attempts, self._for_streams = attempts, for_streams
        # By the context's name, so that a later `kubectl config use-context` does not lead to another cluster.
        self._source = (kubeconfig, login.context, overrides)
        self._timeout = _TIMEOUT if overrides.request_timeout is None else overrides.request_timeout or None
        self._client = login.open_client(for_streams=for_streams)
        # By what is listed. Giving up a page wastes the server's time, so what fitted is remembered.
        self._page_sizes: LRUCache[tuple[str | None, ...], int] = LRUCache(256)
        self._retired: list[ApiClient] = []
        self._login_lock = asyncio.Lock()
        self._retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Unavailable),
            stop=_give_up_after(attempts),
            wait=_pause,
            reraise=True,
        )

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        kubeconfig: str | None = None,
        context: str | None = None,
        overrides: Overrides = NO_OVERRIDES,
        *,
        attempts: int = 4,
    ) -> AsyncIterator[Self]:
        connection = cls(await log_in(kubeconfig, context, overrides), kubeconfig, overrides, attempts)
        try:
            yield connection
        finally:
            await connection.close()

    def with_own_pool(self) -> "Connection":
        """For any number of streams at once, each with small buffers. The caller closes it."""
        kubeconfig, _, overrides = self._source
        return Connection(self.login, kubeconfig, overrides, self._attempts, for_streams=True)

    async def close(self) -> None:
        for client in [*self._retired, self._client]:
            await client.close()

    async def request(
        self, method: str, path: str, body: Json = None, *, query: Query | None = None, headers: Query | None = None
    ) -> Body:
        return parse(await self._fetch(method, path, body, query, headers or {}))

    async def get(self, path: str) -> Body | None:
        return parse(text) if (text := await self.get_text(path)) else None

    async def get_text(self, path: str) -> bytes | None:
        try:
            return await self._fetch("GET", path, None, None, {})
        except NotFound:
            return None

    async def patch(self, path: str, patch: Json, content_type: str = MERGE_PATCH) -> Body:
        return await self.request("PATCH", path, patch, headers={"Content-Type": content_type})

    async def pages(self, path: str, query: Query | None = None, *, accept: str = JSON) -> AsyncIterator[Body]:
        """A list from one snapshot, in pages of limited bytes."""
        query = dict(query or {})
        subject = path, query.get("labelSelector"), query.get("fieldSelector"), accept
        while True:
            count = self._page_sizes.get(subject, _FIRST_PAGE_SIZE)
            # The server does not divide what it serves from its own cache.
            most_bytes = _PAGE_BYTES if count > 1 and query.get("resourceVersion") != "0" else None
            try:
                text = await self._fetch(
                    "GET", path, None, query | {"limit": str(count)}, {"Accept": accept}, most_bytes
                )
            except _Overflow as overflow:
                self._page_sizes[subject] = min(_fitting(overflow.args[0]), count // 2)
                continue
            page = parse(text)
            if token := page["metadata"].get("continue"):
                self._page_sizes[subject] = min(_fitting(text), 4 * count, _LARGEST_PAGE_SIZE)
            del text
            yield page
            del page
            if not token:
                return
            query.pop("resourceVersion", None)
            query["continue"] = token

    async def cached_identities(self, path: str, query: Query) -> tuple[list[Object], int]:
        """What the API server's own cache holds, and its version. That list has no pages, so it is read as it comes."""
        chunks = self.stream(path, {**query, "resourceVersion": "0"}, accept=METADATA_ONLY)
        try:
            async with asyncio.timeout(self._timeout):
                listed = await read_list(chunks, ListReader(read_identity))
        except (TimeoutError, ValueError):
            raise Unavailable(f"the list {path} did not arrive whole") from None
        return listed["items"], int(listed["metadata"]["resourceVersion"])

    async def items(self, path: str, query: Query | None = None) -> list[Body]:
        return [item async for page in self.pages(path, query) for item in page["items"] or ()]

    async def stream(
        self, path: str, query: Query | None = None, on_open: Callable[[], None] | None = None, accept: str = "*/*"
    ) -> AsyncGenerator[bytes]:
        """The chunks of a log, a watch or a long list. One that breaks raises Unavailable, and is not resumed."""
        async with self._call("GET", path, None, query, {"Accept": accept}, seconds=None) as response:
            if on_open:
                on_open()
            async for chunk in response.content.iter_any():
                yield chunk

    async def log_in_again(self, stale: Login) -> None:
        """Reads the kubeconfig anew, for credentials that were refused before they were due to expire."""
        async with self._login_lock:
            if self.login is not stale:
                return
            self.login = await log_in(*self._source)
            # Calls may still be under way on the last client, but hardly on the one before.
            while self._retired:
                await self._retired.pop().close()
            self._retired.append(self._client)
            self._client = self.login.open_client(for_streams=self._for_streams)

    async def _fetch(
        self, method: str, path: str, body: Json, query: Query | None, headers: Query, most_bytes: int | None = None
    ) -> bytes:
        async def attempt() -> bytes:
            async with self._call(method, path, body, query, headers, self._timeout) as response:
                if response.content_type != JSON:
                    raise Unavailable(f"something other than the API server answered, with {response.content_type}")
                if most_bytes is None:
                    return await response.read()
                try:
                    raise _Overflow(await response.content.readexactly(most_bytes))
                except asyncio.IncompleteReadError as whole:
                    return whole.partial

        # Setting up the retries costs a fifth of a whole request, so it waits for the first failure.
        try:
            return await attempt()
        except Unavailable as error:
            failures = [error]

        async def again() -> bytes:
            if failures:
                raise failures.pop()
            return await attempt()

        return await self._retrying.copy()(again)

    @asynccontextmanager
    async def _call(
        self, method: str, path: str, body: Json, query: Query | None, headers: Mapping[str, str], seconds: float | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        login = self.login
        host = login.configuration.host
        url = host + path + (f"?{urlencode(query)}" if query else "")
        headers = {"Accept": JSON, "Content-Type": JSON, **headers, "User-Agent": names.FIELD_MANAGER}
        limits = aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_TIMEOUT)
        try:
            # Renewing may wait for a person, which must not count against the request's time.
            await login.authorization()
            answer = await self._client.call_api(method, url, headers, body, _request_timeout=limits)
            async with answer.response as response:
                if response.status >= 400:
                    error = error_of(response, await response.read(), path)
                    if response.status == 401:
                        await self.log_in_again(login)
                    raise error
                yield response
        except _NETWORK_ERRORS as error:
            raise Unavailable(f"cannot reach the cluster at {host}: {str(error) or 'no answer in time'}") from None


def _give_up_after(attempts: int) -> Callable[[tenacity.RetryCallState], bool]:
    def is_last(state: tenacity.RetryCallState) -> bool:
        error = state.outcome.exception() if state.outcome else None
        return state.attempt_number >= (_QUOTA_ATTEMPTS if isinstance(error, QuotaBusy) else attempts)

    return is_last


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return max(_BACKOFF(state), error.retry_after if isinstance(error, Unavailable) else 0)
