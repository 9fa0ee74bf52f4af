"""Onelane's Python API. The names below are public; the modules of this package, which the commands use, are not."""

from onelane.api.status import RunStatus
from onelane.client.client import Client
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
from onelane.client.lock import Lock
from onelane.client.log_output import LogLine
from onelane.client.workflow_run import Result, WorkflowRun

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
