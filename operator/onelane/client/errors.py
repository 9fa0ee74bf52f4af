"""What the Python API raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from onelane.errors import CommandError
from onelane.kube.errors import ApiError


class OnelaneError(CommandError):
    """The base of all the others."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class InvalidRequest(OnelaneError):
    """An argument or a workflow is wrong, or a name is taken. Trying again does not help."""


class ClusterError(OnelaneError):
    """The cluster cannot be reached, refuses the credentials or the request, or lacks Onelane's CRDs."""


class RunNotFound(OnelaneError):
    """There is no run of that name."""


class RunFailed(OnelaneError):
    """The run ended, and did not succeed."""


class WaitTimeout(OnelaneError):
    """The time to wait for a run is up. The run goes on."""


class LockNotAcquired(OnelaneError):
    """The lock never held its group, so nothing was started under it."""

    def __init__(self, message: str, reason: str | None = None) -> None:
        super().__init__(message)
        # As in a run's status, such as QueueFull or Superseded.
        self.reason = reason


class LockTimeout(LockNotAcquired):
    """The time to wait for the group is up."""


class LockCanceled(OnelaneError):
    """The lock was told to stop while it held its group."""


class LockNotReleased(OnelaneError):
    """The work has ended, but the cluster could not be told, so the group stays held."""


@contextmanager
def public_errors() -> Iterator[None]:
    """Turns the errors of the layers below into those above."""
    try:
        yield
    except OnelaneError:
        raise
    except CommandError as error:
        raise InvalidRequest(*error.args) from None
    except ApiError as error:
        raise ClusterError(str(error)) from error
