"""The runs that a command is given: by their names, or by a label selector."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from onelane.api.fields import has_surrogate, quoted
from onelane.api.objects import Body
from onelane.client.errors import InvalidRequest, RunNotFound
from onelane.client.group_members import find_run_or_job
from onelane.client.references import RunOrJob
from onelane.errors import CommandError
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.kube.namespace import Namespace


class Failures:
    """Collects what goes wrong with single runs, so that the others get their turn."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        # The arguments that led nowhere.
        self.references: list[str] = []

    @contextmanager
    def collected(self, reference: str | None = None) -> Iterator[None]:
        try:
            yield
        except (CommandError, Conflict, NotFound, Refused) as error:
            self._lines += map(str, error.args)
            self.references += filter(None, [reference])

    def raise_any(self) -> None:
        if self._lines:
            raise CommandError(*dict.fromkeys(self._lines))


@dataclass(frozen=True)
class Selection:
    references: Sequence[str]
    # A run must match all of them.
    selectors: Sequence[str]

    def __post_init__(self) -> None:
        if self.references and self.selectors:
            raise InvalidRequest("name runs or pass -l, but not both")
        if not (self.references or self.selectors):
            raise InvalidRequest("name at least one RUN, or pass -l SELECTOR")
        if not all(each.strip() for each in self.selectors):
            raise InvalidRequest("-l: the selector is empty, and would match every run")
        if any(map(has_surrogate, self.selectors)):
            raise InvalidRequest("-l: this is not text in your locale's encoding; use a UTF-8 locale")

    async def find(self, space: Namespace, failures: Failures, command: str) -> list[RunOrJob]:
        if self.selectors:
            return [RunOrJob(body, None) for body in await _matching(space, ",".join(self.selectors))]
        found = []
        for reference in self.references:
            with failures.collected(reference):
                found.append(await find_run_or_job(space, reference, command))
        return found


async def _matching(space: Namespace, selector: str) -> list[Body]:
    try:
        bodies = await space.labelled_runs(selector)
    except Refused as error:
        if error.status == 400:
            raise InvalidRequest(f"-l: {error}") from None
        raise
    if not bodies:
        raise RunNotFound(f"no run in the namespace {space.name} matches {quoted(selector)}")
    return bodies
