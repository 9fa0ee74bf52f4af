"""The operator as a process: signals, the election, and the port for probes and metrics."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from onelane.api.objects import Key
from onelane.controller.election import Election
from onelane.controller.manager import Manager
from onelane.controller.metrics import Metrics
from onelane.kube.connection import Connection
from onelane.kube.overrides import Overrides
from onelane.runs.snapshot import Limits

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Settings:
    # Empty for all namespaces.
    namespaces: tuple[str, ...]
    limits: Limits
    saved_logs: bool
    leader_lease: str | None
    leader_namespace: str | None
    http_port: int | None
    http_host: str | None
    kubeconfig: str | None
    context: str | None
    overrides: Overrides


async def serve(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT."""
    _tune_python()
    async with Connection.open(settings.kubeconfig, settings.context, settings.overrides) as connection:
        await _Process(settings, connection).run()


def _tune_python() -> None:
    # The event loop waits this long for its turn after each read or write while a heavy run is being evaluated.
    sys.setswitchinterval(0.0002)
    # A parsed answer is many short-lived objects, which by default set off a search of the whole heap again and again.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


class _Process:
    def __init__(self, settings: Settings, connection: Connection) -> None:
        self._settings = settings
        self._connection = connection
        self._metrics = Metrics()
        self._manager: Manager | None = None
        self._stop = asyncio.Event()
        self._election = None
        if settings.leader_lease:
            lease = Key(settings.leader_namespace or connection.login.namespace, settings.leader_lease)
            self._election = Election(connection, lease)

    async def run(self) -> None:
        self._claim_signals()
        async with self._serving() if self._settings.http_port else nullcontext():
            stopping, working = asyncio.create_task(self._stop.wait()), asyncio.create_task(self._work())
            await asyncio.wait([stopping, working], return_when=asyncio.FIRST_COMPLETED)
            stopping.cancel()
            working.cancel()
            if self._election:
                await self._election.resign()
            await asyncio.wait([working])
            if not self._stop.is_set():
                working.result()

    async def _work(self) -> None:
        while self._election:
            log.info("Standing by as %s", self._election.identity)
            await self._election.win()
            log.info("Leading")
            keeping, leading = asyncio.create_task(self._election.keep()), asyncio.create_task(self._lead())
            try:
                done, _ = await asyncio.wait([keeping, leading], return_when=asyncio.FIRST_COMPLETED)
            finally:
                keeping.cancel()
                leading.cancel()
                await asyncio.wait([keeping, leading])
            for task in done:
                task.result()
            log.warning("Lost the lead")
        await self._lead()

    async def _lead(self) -> None:
        settings = self._settings
        self._manager = Manager(
            self._connection, settings.namespaces, settings.limits, self._metrics, saved_logs=settings.saved_logs
        )
        try:
            await self._manager.run(self._claim_signals)
        finally:
            self._manager = None

    def _claim_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop.set)

    @asynccontextmanager
    async def _serving(self) -> AsyncIterator[None]:
        app = web.Application()
        for path, handler in {"/healthz": self._live, "/readyz": self._ready, "/metrics": self._scrape}.items():
            app.router.add_get(path, handler)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._settings.http_host, self._settings.http_port).start()
            yield
        finally:
            await runner.cleanup()

    async def _live(self, _: web.Request) -> web.Response:
        fault = self._manager.fault() if self._manager else None
        return web.Response(status=500 if fault else 200, text=f"{fault or 'ok'}\n")

    async def _ready(self, _: web.Request) -> web.Response:
        """A standby is ready too, or a rolling update could never replace the leader."""
        ready = self._manager.started if self._manager else bool(self._election and self._election.has_seen_lease)
        return web.Response(status=200 if ready else 503, text="ok\n" if ready else "starting\n")

    async def _scrape(self, _: web.Request) -> web.Response:
        self._metrics.reset_gauges()
        if self._manager:
            self._metrics.leader.set(1)
            self._manager.measure()
        text = generate_latest(self._metrics.registry)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})
