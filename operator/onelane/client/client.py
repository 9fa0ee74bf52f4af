"""The entry to the Python API."""

import json
import logging
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

from onelane.api.fields import InvalidSpec, printable
from onelane.api.objects import Body
from onelane.client.background import Background
from onelane.client.destination import Destination
from onelane.client.errors import InvalidRequest, public_errors
from onelane.client.find import find_run
from onelane.client.lock import Lock
from onelane.client.lock_request import LockRequest
from onelane.client.runs import create_run
from onelane.client.workflow_run import WorkflowRun
from onelane.kube.namespace import Namespace

_log = logging.getLogger("onelane.client")
# What messages call a workflow that came as a dict.
_NO_FILE = "workflow"

_Values = Mapping[str, str | int | float | bool]


class Client:
    """Onelane in one namespace. It logs in as kubectl does, at its first call. Threads may share it."""

    def __init__(
        self,
        namespace: str | None = None,
        *,
        context: str | None = None,
        kubeconfig: str | os.PathLike[str] | None = None,
    ) -> None:
        file = None if kubeconfig is None else os.fspath(kubeconfig)
        self._background = Background(Destination(namespace or None, context, file))

    def lock(
        self,
        group: str | Sequence[str],
        *more_groups: str,
        reason: str | None = None,
        queue: Literal["max", "single", "none"] | None = None,
        cancel_in_progress: bool = False,
        weight: int | Literal["all"] | None = None,
        priority: int | None = None,
        group_namespace: str | None = None,
        timeout: float | None = None,
        name: str | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> Lock:
        """A lock on one concurrency group or several, for a `with` block. It queues when the block is entered.

        `timeout` limits the wait, in seconds. `on_cancel` is called in a thread of its own if the lock is canceled
        while it holds. The others are the flags of `onelane lock`.
        """
        first = group if isinstance(group, Sequence) and not isinstance(group, str) else [group]
        request = LockRequest(
            groups=(*first, *more_groups),
            reason=reason,
            queue=queue,
            cancel_in_progress=cancel_in_progress,
            weight=weight,
            priority=priority,
            group_namespace=group_namespace,
            timeout=timeout,
            name=name,
        )
        try:
            with public_errors():
                request.check()
        except InvalidSpec as error:
            raise InvalidRequest(str(error)) from None
        return Lock(self._background, request, on_cancel)

    def submit(
        self,
        workflow: str | os.PathLike[str] | Mapping[str, object],
        *,
        inputs: Mapping[str, object] | None = None,
        github: _Values | None = None,
        variables: _Values | None = None,
        secrets: Mapping[str, str] | None = None,
        image: str | None = None,
        shell: str | None = None,
        in_workspace: bool = False,
        runners: Mapping[str, str | os.PathLike[str]] | None = None,
        ignore: Collection[str] = (),
        labels: _Values | None = None,
        name: str | None = None,
    ) -> WorkflowRun:
        """Makes a run from a workflow or a WorkflowRun, given as a file's path or as a dict.

        The other arguments are the flags of `onelane submit`.
        """
        # The importers are slow to load, and every command loads this package.
        from onelane.client.submission import prepare
        from onelane.importers.flags import Flags
        from onelane.importers.source import read_bytes, read_runners

        with public_errors():
            flags = Flags(
                inputs=_as_text(inputs, "inputs", nested=True),
                github=_as_text(github, "github"),
                variables=_as_text(variables, "variables"),
                secrets=secrets or {},
                image=image,
                shell=shell,
                in_workspace=in_workspace,
                runners=read_runners(_as_paths(runners or {})),
                ignored={ignore} if isinstance(ignore, str) else ignore,
            )
            file = _NO_FILE if isinstance(workflow, Mapping) else os.fspath(workflow)
            content = _as_json(workflow) if isinstance(workflow, Mapping) else read_bytes(file)
            own = self._background.destination.namespace
            bodies, namespace, notes = prepare(
                content, file, flags, name=name, namespace=own, labels=_as_text(labels, "labels")
            )
        if len(bodies) > 1:
            raise InvalidRequest(f"{file} holds {len(bodies)} workflows; submit them one at a time")
        for note in notes:
            _log.warning("%s", printable(note))

        async def create(space: Namespace) -> Body:
            return (await create_run(space.beside(namespace or space.name), bodies[0]))[0]

        return WorkflowRun(self._background, self._background.call(create))

    def get(self, name: str) -> WorkflowRun:
        """The run of that name, or with `job/NAME` the one that stands for that Job."""
        return WorkflowRun(self._background, self._background.call(lambda space: find_run(space, name)))


def _as_text(values: Mapping[str, object] | None, argument: str, *, nested: bool = False) -> dict[str, str]:
    texts = {}
    for key, value in (values or {}).items():
        with suppress(TypeError, ValueError):
            if isinstance(value, str | int | float) or (nested and isinstance(value, list | tuple | dict)):
                texts[key] = value if isinstance(value, str) else json.dumps(value)
        if key not in texts:
            more = ", or a list or dict of those" * nested
            raise InvalidRequest(f"{argument}[{key!r}]: must be text, a number or a boolean{more}")
    return texts


def _as_paths(runners: Mapping[str, object]) -> dict[str, str]:
    paths = {}
    for name, path in runners.items():
        if not isinstance(path, str | os.PathLike):
            raise InvalidRequest(f"runners[{name!r}]: must be the path of a file with the runner's templates")
        paths[name] = os.fspath(path)
    return paths


def _as_json(workflow: Mapping[Any, object]) -> bytes:
    # PyYAML reads the key `on` as True.
    fields = {"on" if key is True else key: value for key, value in workflow.items()}
    try:
        return json.dumps(fields, indent=1, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise InvalidRequest(f"{_NO_FILE}: {error}") from None
