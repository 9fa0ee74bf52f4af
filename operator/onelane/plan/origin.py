"""Where a run comes from: the little of its spec that its groups need for as long as it lasts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from onelane.api import names
from onelane.api.objects import Body
from onelane.expressions import to_text
from onelane.plan.raw_spec import concurrency_of_jobs, field

_DIGITS = 12
# Enough to tell two apart in a warning.
_LONGEST_TEXT = 256
_NO_LINEAGES: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Origin:
    workflow: str
    repository: str
    ref: str
    # A hash of github.sha. None unless the run states a ref too.
    commit: str | None
    # By the id of each job that has groups, a hash that is equal for the same job in two runs of one workflow and ref.
    lineages: Mapping[str, str]


def workflow_of(raw_spec: Body, generate_name: str | None) -> str | None:
    stated = to_text(raw_spec.get("workflow")) or to_text(field(raw_spec, "github", "workflow"))
    return stated or (generate_name or "").removesuffix("-") or None


def origin_of(raw_spec: Body, generate_name: str | None) -> Origin:
    """Takes any spec, valid or not, and parses none of it."""
    workflow, stated_ref = workflow_of(raw_spec, generate_name), field(raw_spec, "github", "ref")
    ref, sha = None if stated_ref is None else to_text(stated_ref), to_text(field(raw_spec, "github", "sha"))
    grouped = list(concurrency_of_jobs(raw_spec))
    return Origin(
        workflow=(workflow or "")[:_LONGEST_TEXT],
        repository=to_text(field(raw_spec, "github", "repository"))[:_LONGEST_TEXT],
        ref=(ref or "")[:_LONGEST_TEXT],
        commit=names.digest(sha, _DIGITS) if sha and ref else None,
        lineages=_lineages(workflow, ref, grouped) if grouped else _NO_LINEAGES,
    )


def _lineages(workflow: str | None, ref: str | None, job_ids: list[str]) -> dict[str, str]:
    """Ledgers store these: each is the digest of `repr((workflow, ref, job_id))`, whose start is hashed only once."""
    start, found = hashlib.sha256(f"({workflow!r}, {ref!r}, ".encode()), {}
    for job_id in job_ids:
        (whole := start.copy()).update(f"{job_id!r})".encode())
        found[job_id] = whole.hexdigest()[:_DIGITS]
    return found
