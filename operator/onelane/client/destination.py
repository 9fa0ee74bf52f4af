"""The cluster and the namespace that a client or a command works on."""

import shlex
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from onelane.client.find import check_name
from onelane.kube.namespace import Namespace
from onelane.kube.overrides import NO_OVERRIDES, Overrides


@dataclass(frozen=True)
class Destination:
    namespace: str | None = None
    context: str | None = None
    kubeconfig: str | None = None
    overrides: Overrides = NO_OVERRIDES

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Namespace]:
        # The Kubernetes client is slow to load, and a command that needs no cluster must not pay for it.
        from onelane.kube.connection import Connection

        if self.namespace:
            check_name(self.namespace, "a namespace")
        async with Connection.open(self.kubeconfig, self.context, self.overrides, attempts=3) as connection:
            yield Namespace(connection, self.namespace or connection.login.namespace)

    @property
    def flags(self) -> str:
        """What a suggested command needs in order to reach the same place as the same user."""
        given = [("-n", self.namespace), ("--context", self.context), ("--kubeconfig", self.kubeconfig)]
        given += [("--as", self.overrides.as_user), ("--as-uid", self.overrides.as_uid)]
        given += [("--as-group", group) for group in self.overrides.as_groups]
        return "".join(f" {flag} {shlex.quote(value)}" for flag, value in given if value)

    def flags_for(self, namespace: str | None) -> str:
        """The same, for something in another namespace."""
        return replace(self, namespace=namespace or self.namespace).flags
