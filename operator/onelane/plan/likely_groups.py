"""The groups that a new run may ask for, as far as can be told without reading its jobs. It never names too few."""

import json
from contextlib import suppress
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.objects import Run
from onelane.api.spec import MAX_GROUPS
from onelane.expressions import AllowanceSpent, allowance, to_text
from onelane.plan.raw_spec import concurrency_of_jobs
from onelane.plan.validate import read_plan

_SHORT_HEAD = 16 * 1024
_LITTLE_WORK = 64 * 1024
_MOST_GUESSES, _LONGEST_START = 32, 100
_ONE_JOB = {"jobs": {"job": {"image": "image", "steps": [{"run": "true"}]}}}


class Likely(NamedTuple):
    # None if it may be any.
    namespace: str | None
    # The folded start of the name, and whether more may follow.
    start: str
    is_open: bool = False

    def fits(self, namespace: str, folded: str) -> bool:
        return self.namespace in (None, namespace) and (
            folded.startswith(self.start) if self.is_open else folded == self.start
        )


def likely_groups(run: Run) -> set[Likely]:
    """A run that has groups of its own asks for its jobs' only later."""
    if (own := run.spec.get("concurrency")) is not None:
        return _evaluated(run) or set(_guesses(own, run.namespace))
    found = {each for setting in concurrency_of_jobs(run.spec).values() for each in _guesses(setting, run.namespace)}
    is_at_home = all(each.namespace == run.namespace for each in found)
    return found if len(found) <= _MOST_GUESSES else {Likely(run.namespace if is_at_home else None, "", is_open=True)}


def _evaluated(run: Run) -> set[Likely]:
    head = run.spec | _ONE_JOB
    with suppress(InvalidSpec, AllowanceSpent, RecursionError), allowance(_LITTLE_WORK):
        if len(json.dumps(head)) <= _SHORT_HEAD:
            plan = read_plan(head, generate_name=run.generate_name, run_id=run.uid, namespace=run.namespace)
            return {Likely(each.claim.namespace or run.namespace, names.fold(each.group)) for each in plan.concurrency}
    return set()


def _guesses(setting: Json, own_namespace: str) -> list[Likely]:
    """A name is known up to its first expression."""
    found = []
    for block in setting[:MAX_GROUPS] if isinstance(setting, list) else [setting]:
        block = block if isinstance(block, dict) else {"group": block}
        start, opening, _ = to_text(block.get("group")).lstrip().partition("${{")
        namespace = to_text(block.get("namespace")).strip() or own_namespace
        is_open = bool(opening) or len(start) > _LONGEST_START
        found.append(
            Likely(None if "${{" in namespace else namespace[:64], names.fold(start[:_LONGEST_START]), is_open)
        )
    return found
