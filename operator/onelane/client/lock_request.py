"""What a lock asks for, checked before any cluster is asked."""

import socket
from collections.abc import Callable
from dataclasses import dataclass

from onelane.api import names
from onelane.api.fields import InvalidSpec, check_seconds, has_surrogate, printable
from onelane.api.objects import Body, Key
from onelane.api.spec import parse_priority, parse_weight
from onelane.api.stand_in import MAX_LOCK_TEXT, Lock
from onelane.client.find import check_name
from onelane.client.new_runs import random_name, run_body
from onelane.plan.stand_in import read_stand_in

_ARGUMENTS = {
    "concurrency": "group",
    "namespace": "group_namespace",
    "cancelInProgress": "cancel_in_progress",
    "holdFor": "for",
}


@dataclass(frozen=True, kw_only=True)
class LockRequest:
    groups: tuple[str, ...]
    reason: str | None = None
    # These five count for each of the groups.
    queue: str | None = None
    cancel_in_progress: bool = False
    weight: int | str | None = None
    priority: int | str | None = None
    group_namespace: str | None = None
    name: str | None = None
    # How many seconds to wait for the group.
    timeout: float | None = None
    by_hand: bool = False
    # A duration such as 1h30m.
    hold_for: str | None = None

    def check(self) -> None:
        """Raises InvalidSpec with the name of the argument that is wrong."""
        if not all(isinstance(group, str) for group in self.groups):
            raise InvalidSpec("group", "the name of a group is text")
        for argument, text in (("group", "".join(self.groups)), ("reason", self.reason or "")):
            if has_surrogate(text):
                raise InvalidSpec(argument, "this is not text in your locale's encoding; use a UTF-8 locale")
        check_seconds(self.timeout, "timeout")
        if self.timeout is not None and not self.timeout > 0:
            raise InvalidSpec("timeout", "it must be above 0; to give up at once on a busy group, use the queue none")
        if self.name is not None:
            check_name(self.name)
        try:
            read_stand_in(self._spec(None), "")
        except InvalidSpec as error:
            field = error.field.rpartition(".")[2]
            raise InvalidSpec(_ARGUMENTS.get(field, field), error.cause) from None

    @property
    def stays_held(self) -> str:
        return "group stays held" if len(self.groups) == 1 else "groups stay held"

    def group_keys(self, own_namespace: str) -> set[Key]:
        return {Key((self.group_namespace or own_namespace).strip(), names.group_key(each)) for each in self.groups}

    def body(self, user: str | None, heartbeat: str) -> Body:
        metadata = {"annotations": {names.HEARTBEAT_ANNOTATION: heartbeat}}
        return run_body(self.name or random_name(f"lock-{self.groups[0]}"), metadata, self._spec(user))

    def _spec(self, user: str | None) -> Body:
        host = printable(socket.gethostname())[:MAX_LOCK_TEXT]
        terms = Lock(user=user and user[:MAX_LOCK_TEXT], host=host).to_json() | _given(
            reason=self.reason or None,
            byHand=self.by_hand or None,
            holdFor=self.hold_for,
        )
        settings = _given(
            queue=self.queue,
            cancelInProgress=self.cancel_in_progress or None,
            namespace=self.group_namespace,
            weight=_parsed("weight", self.weight, parse_weight),
            priority=_parsed("priority", self.priority, parse_priority),
        )
        blocks = [{"group": group, **settings} for group in self.groups]
        return {"lock": terms, "concurrency": blocks[0] if len(blocks) == 1 else blocks}


def _parsed(argument: str, value: object, parse: Callable[[object], object]) -> object:
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise InvalidSpec(argument, str(error)) from None


def _given(**fields: object) -> Body:
    return {name: value for name, value in fields.items() if value is not None}
