"""Runs a command's work against the cluster that its flags name."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from onelane.cli import login_flags
from onelane.client import hints
from onelane.client.destination import Destination
from onelane.kube.namespace import Namespace
from onelane.kube.overrides import Overrides

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Target(Destination):
    overrides: Overrides = field(default_factory=login_flags.current)

    def run(self, work: Callable[[Namespace], Awaitable[_Result]]) -> _Result:
        async def connected() -> _Result:
            async with self.open() as space:
                return await work(space)

        with hints.leading_to(self):
            return asyncio.run(connected())
