"""A step that `why` offers, and the commands in it."""

from typing import NamedTuple

from onelane.api.objects import GroupObject, Run
from onelane.client.hints import kubectl


class Step(NamedTuple):
    """`words` say what the command costs, unless it changes nothing."""

    words: str
    command: str | None = None

    def __str__(self) -> str:
        """The command ends the line, so that it is easy to copy."""
        return f"{self.words}: {self.command}" if self.command else f"{self.words}."


def on(run: Run, verb: str, job: str | None = None) -> str:
    return kubectl("onelane", *verb.split(), run.name, *(["--job", job] if job else []), namespace=run.namespace)


def argument_for(name: str, stored: GroupObject) -> str:
    """The name of the group's object serves where its own would pass for a flag, or cannot be printed."""
    return stored.name if name.startswith("-") or not name.isprintable() else name
