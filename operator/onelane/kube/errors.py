"""What a call to the API server can end in. Importing these does not load the client."""

import re
from collections.abc import Awaitable
from typing import TypeVar

_Answer = TypeVar("_Answer")


class ApiError(Exception):
    """One line that says what went wrong, in the server's words where it gave any."""


class Unavailable(ApiError):
    """No usable answer, even after retries. A write may or may not have happened."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class QuotaBusy(Unavailable):
    """Others changed a ResourceQuota while the server was charging it. Nothing was written."""


class NotFound(ApiError):
    pass


class NotInstalled(ApiError):
    """The server does not know the kind at all."""


class Conflict(ApiError):
    """A precondition failed, or the name is taken."""


class Expired(ApiError):
    """A paged list or a watch took too long and must start again."""


class Refused(ApiError):
    """The server understood and said no: authorization, admission or validation."""

    def __init__(self, message: str, status: int, causes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.status = status
        # The reason codes and the fields that the server names.
        self.causes = causes

    @property
    def is_namespace_terminating(self) -> bool:
        return "NamespaceTerminating" in self.causes

    @property
    def is_over_quota(self) -> bool:
        """A ResourceQuota refused the object. The message names the quota."""
        # The server has no reason code for this. A new quota's status is unknown until its objects are counted.
        return self.status == 403 and bool(re.search("is forbidden: (exceeded|status unknown for) quota: ", str(self)))


class TooLarge(Refused):
    """The object would outgrow what Kubernetes stores."""


async def if_allowed(read: Awaitable[_Answer]) -> _Answer | None:
    """None if the user may not read that, as the members of a shared group may not in each other's namespaces."""
    try:
        return await read
    except Refused:
        return None
