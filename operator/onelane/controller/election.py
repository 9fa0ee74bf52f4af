"""Leader election on a Lease. It only saves work: two leaders at once break no promise."""

import asyncio
import logging
import secrets
import socket
from contextlib import suppress
from datetime import UTC, datetime

from onelane.api.objects import Body, Key
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError, Conflict, Refused
from onelane.kube.kinds import LEASES

log = logging.getLogger(__name__)

_TERM = 15
# A leader that could not renew for this long steps down, before a standby may take over.
_RENEW_DEADLINE = 10.0
_RENEW_PAUSE = 2.0
_POLL_PAUSE = 0.5
_RESIGN_TIMEOUT = 2.0


class Election:
    def __init__(self, connection: Connection, lease: Key) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self.has_seen_lease = False
        self._connection = connection
        self._key = lease

    async def win(self) -> None:
        """Returns once this process leads. A term is timed from when a renewal was seen, so clocks need not agree."""
        loop = asyncio.get_running_loop()
        seen, seen_at = None, loop.time()
        while True:
            try:
                lease = await self._connection.get(LEASES.path(*self._key))
                self.has_seen_lease = True
                spec = (lease or {}).get("spec") or {}
                if spec != seen:
                    seen, seen_at = spec, loop.time()
                if spec.get("holderIdentity") in (None, "", self.identity) or loop.time() - seen_at > _TERM:
                    await self._write(lease, self.identity)
                    return
            except Conflict:
                pass
            except ApiError as error:
                # An API server that has just started refuses everyone for a moment.
                if isinstance(error, Refused) and not self.has_seen_lease:
                    raise
                log.warning("Cannot take part in the election: %s", error)
            await asyncio.sleep(_POLL_PAUSE)

    async def keep(self) -> None:
        """Renews, and returns once the lead is lost."""
        loop = asyncio.get_running_loop()
        with suppress(TimeoutError):
            async with asyncio.timeout(_RENEW_DEADLINE) as deadline:
                while True:
                    await asyncio.sleep(_RENEW_PAUSE)
                    started = loop.time()
                    try:
                        if not await self._write_if_leading(self.identity):
                            return
                        deadline.reschedule(started + _RENEW_DEADLINE)
                    except ApiError as error:
                        log.warning("Cannot renew the lead: %s", error)

    async def resign(self) -> None:
        try:
            async with asyncio.timeout(_RESIGN_TIMEOUT):
                await self._write_if_leading("")
        except (ApiError, TimeoutError) as error:
            log.warning("Cannot hand over the lead, so it will expire: %s", error)

    async def _write_if_leading(self, holder: str) -> bool:
        lease = await self._connection.get(LEASES.path(*self._key))
        if lease is None or lease["spec"].get("holderIdentity") != self.identity:
            return False
        await self._write(lease, holder)
        return True

    async def _write(self, lease: Body | None, holder: str) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec: Body = {"holderIdentity": holder, "leaseDurationSeconds": _TERM, "renewTime": now}
        if lease is None:
            body = {"metadata": {"name": self._key.name}, "spec": spec}
            await self._connection.request("POST", LEASES.path(self._key.namespace), body)
        else:
            await self._connection.request("PUT", LEASES.path(*self._key), lease | {"spec": spec})
