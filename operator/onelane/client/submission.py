"""Turns a workflow file into the bodies of its runs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from onelane.api.objects import Body
from onelane.client.errors import InvalidRequest
from onelane.client.labels import check_labels
from onelane.client.new_runs import content_name, random_name, run_body
from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags


class Submission(NamedTuple):
    bodies: list[Body]
    # None for the context's.
    namespace: str | None
    notes: list[str]


def prepare(
    content: bytes,
    file: str,
    flags: Flags,
    *,
    name: str | None,
    namespace: str | None,
    labels: Mapping[str, str],
    for_git: bool = False,
) -> Submission:
    check_labels(labels)
    drafts, notes = draft_runs(content, file, flags)
    if name is not None and len(drafts) > 1:
        raise InvalidRequest(f"{file} holds {len(drafts)} workflows, and --name can only name one")
    bodies = []
    for draft in drafts:
        made_up = content_name(draft.spec) if for_git else random_name(draft.spec.get("workflow"))
        chosen = draft.metadata.get("name", made_up) if name is None else name
        metadata = draft.metadata | {"labels": {**draft.metadata.get("labels", {}), **labels}}
        bodies.append(run_body(chosen, metadata, draft.spec))
    return Submission(bodies, _namespace_for(bodies, namespace, file), notes)


def _namespace_for(bodies: Sequence[Body], given: str | None, file: str) -> str | None:
    """As with kubectl, a manifest's own namespace counts, and -n must not contradict it."""
    named = sorted({body["metadata"].get("namespace") or given or "" for body in bodies})
    if len(named) > 1:
        raise InvalidRequest(f"{file}: its runs are not all for one namespace; submit them one at a time")
    if given not in (None, named[0]):
        raise InvalidRequest(f"{file}: its namespace is {named[0]}, but -n says {given}")
    return named[0] or None
