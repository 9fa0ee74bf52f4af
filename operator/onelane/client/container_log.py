"""One container's log, which may be asked for many times and gives each line once."""

from collections.abc import Callable
from dataclasses import dataclass

from onelane.kube.errors import NotFound, Refused
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry

# A submitter may read pods, but not watch them.
POLL_SECONDS = 0.5


class LogGone(Exception):
    """Asking again does not help."""


@dataclass
class ContainerLog:
    space: Namespace
    pod: str
    container: str
    # Takes the time and the line.
    write: Callable[[str, str], None]
    # The time of the last line that was written.
    last: str = ""

    async def copy(self, retry: Retry, *, follow: bool, previous: bool = False) -> None:
        """Writes what is new. `previous` is for the container as it was before its last restart."""
        resumed_after = self.last
        lines = self.space.log_lines(self.pod, self.container, follow=follow, since=self.last, previous=previous)
        try:
            async for raw in lines:
                time, _, line = raw.decode(errors="backslashreplace").partition(" ")
                if not time[:4].isdigit():
                    # The kubelet sends its error in place of the log, once the container has been removed.
                    raise LogGone(f"{time} {line}")
                # The server only resumes at whole seconds. These times have one width, so they compare as text.
                if time > resumed_after:
                    self.last = max(self.last, time)
                    retry.reset()
                    self.write(time, line)
        except (NotFound, Refused) as error:
            if isinstance(error, Refused) and error.status != 400:
                raise
            raise LogGone(error) from None
