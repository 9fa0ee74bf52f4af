"""The cluster and namespace that a command works on."""

import asyncio
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from onelane.cli import login_flags
from onelane.client.find import check_name
from onelane.kube.namespace import Namespace
from onelane.kube.overrides import Overrides

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Target:
    namespace: str | None = None
    context: str | None = None
    kubeconfig: str | None = None
    overrides: Overrides = field(default_factory=login_flags.current)

    def run(self, work: Callable[[Namespace], Awaitable[_Result]]) -> _Result:
        # The client is slow to load, and a command that needs no cluster must not pay for it.
        from onelane.kube.connection import Connection

        async def connected() -> _Result:
            async with Connection.open(self.kubeconfig, self.context, self.overrides, attempts=3) as connection:
                return await work(Namespace(connection, self.namespace or connection.login.namespace))

        if self.namespace:
            check_name(self.namespace, "a namespace")
        return asyncio.run(connected())

    @property
    def flags(self) -> str:
        """What a suggested command needs in order to reach the same place as the same user."""
        given = [("-n", self.namespace), ("--context", self.context), ("--kubeconfig", self.kubeconfig)]
        given += [("--as", self.overrides.as_user), ("--as-uid", self.overrides.as_uid)]
        given += [("--as-group", group) for group in self.overrides.as_groups]
        return "".join(f" {flag} {shlex.quote(value)}" for flag, value in given if value)
