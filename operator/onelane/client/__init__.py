"""Onelane's Python API. The names below are public; the modules of this package, which the commands use, are not."""

from importlib import import_module
from typing import TYPE_CHECKING

from onelane.api.status import RunStatus
from onelane.client.errors import (
    ClusterError,
    InvalidRequest,
    LockCanceled,
    LockNotAcquired,
    LockNotReleased,
    LockTimeout,
    OnelaneError,
    RunFailed,
    RunNotFound,
    WaitTimeout,
)

if TYPE_CHECKING:
    from onelane.client.client import Client
    from onelane.client.lock import Lock
    from onelane.client.log_output import LogLine
    from onelane.client.workflow_run import Result, WorkflowRun
else:
    # Every command passes through this file, and most need none of these.
    _MODULES = {
        "Client": "client",
        "Lock": "lock",
        "LogLine": "log_output",
        "Result": "workflow_run",
        "WorkflowRun": "workflow_run",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]


__all__ = [
    "Client",
    "ClusterError",
    "InvalidRequest",
    "Lock",
    "LockCanceled",
    "LockNotAcquired",
    "LockNotReleased",
    "LockTimeout",
    "LogLine",
    "OnelaneError",
    "Result",
    "RunFailed",
    "RunNotFound",
    "RunStatus",
    "WaitTimeout",
    "WorkflowRun",
]
