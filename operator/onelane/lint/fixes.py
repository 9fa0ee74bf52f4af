"""Proposes changes for each kind of finding, best first. The judge drops those that do not work."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.spec import QueueMode
from onelane.importers.dialects import Dialect
from onelane.lint.blocks import Block, better_group, for_a_bad_block
from onelane.lint.findings import Change, Fix
from onelane.lint.rehearsal import Failure, Leg, Member, Rehearsal
from onelane.lint.sharing import is_boilerplate, is_on_purpose, names_a_thing

_MAX_PARTS = 3
_PULL_REQUEST = "github.event.pull_request.number"
_UPSTREAM = "github.event.workflow_run"


def for_a_failure(failure: Failure) -> Iterator[Fix]:
    block, workflow = failure.block, failure.at.run.workflow
    only = re.fullmatch(r"\$\{\{ *(.*?) *\}\}", block.template)
    if failure.fault.code == "empty" and only and workflow.dialect is Dialect.GITHUB:
        # The events for which it has a value keep their group, which other workflows may count on.
        yield from (better_group(block.node, _expression(f"{only[1]} || github.{key}")) for key in ("ref", "run_id"))
    yield from for_a_bad_block(block.node, block.job, failure.fault, workflow.dialect)


def for_an_own_group(member: Member, holder: Member) -> Iterator[Fix]:
    yield _extended(member.block, member.block.job or _stem(member))
    outer = f"{holder.block.template}-{holder.block.job or 'run'}"
    yield Fix((Change(holder.block.node, {"group": outer}),), "to leave this group to the one that needs it")


def for_a_shared_group(member: Member, sharing: Sequence[Member], rehearsal: Rehearsal) -> Iterator[Fix]:
    if member.strays_into_base:
        yield _as_before_the_merge(member.block)
    if not is_on_purpose(sharing, rehearsal):
        if "github.workflow" not in member.block.reads:
            yield better_group(member.block.node, f"{_expression('github.workflow')}-{member.block.template}")
        yield better_group(member.block.node, f"{_stem(member)}-{member.block.template}")
    yield from take_turns(member, rehearsal)


def for_other_branches(member: Member, rehearsal: Rehearsal) -> Iterator[Fix]:
    if names_a_thing(member.block):
        yield from take_turns(member, rehearsal)
        for fix in _by_branch(member, rehearsal):
            yield Fix(fix.changes, "if two branches may safely run at once", is_alternative=True)
    else:
        yield from _by_branch(member, rehearsal)
        yield from take_turns(member, rehearsal)


def _by_branch(member: Member, rehearsal: Rehearsal) -> Iterator[Fix]:
    runs = [each.at.run for each in rehearsal.members if each.block is member.block]
    events = {run.event.name for run in runs}
    parts = [_PULL_REQUEST] if "pull_request_target" in events or any(run.event.is_merge for run in runs) else []
    parts += [f"{_UPSTREAM}.head_branch"] if "workflow_run" in events else []
    # What only follows merges and reads nothing of the pull request works on the base, and must not overlap there.
    if not all(run.event.closes_into and not run.workflow.reads_pull_request for run in runs):
        if events == {"workflow_run"}:
            # The branches of two forks often have one name.
            yield _extended(member.block, *map(_expression, [f"{_UPSTREAM}.head_repository.full_name", *parts]))
        if parts:
            yield _extended(member.block, _expression(" || ".join(parts)))
        yield _extended(member.block, _expression(" || ".join([*parts, "github.ref"])))
        yield _as_before_the_merge(member.block)


def for_legs(sharing: Sequence[Member], legs: Sequence[Leg], rehearsal: Rehearsal) -> Iterator[Fix]:
    block = sharing[0].block
    if block in legs[0].job.blocks:
        yield from _by_values(block, "matrix", [leg.values for leg in legs])
        if sharing[0].at.run.workflow.dialect is not Dialect.H2O:
            yield _extended(block, _expression("strategy.job-index"))
    else:
        yield from _by_values(block, "inputs", [member.at.inputs for member in sharing])
    yield from take_turns(sharing[0], rehearsal, is_alternative=True)


def for_siblings(member: Member, siblings: Sequence[Member], rehearsal: Rehearsal) -> Iterator[Fix]:
    block, same_block = member.block, [each for each in siblings if each.block is member.block]
    # Jobs that each name the same thing, or that wait for each other, are meant to be kept apart.
    if member.terms.cancels:
        if len(same_block) > 1 and (is_boilerplate(block) or _tells_refs_apart(block)):
            yield from _by_values(block, "inputs", [each.at.inputs for each in same_block])
        elif is_boilerplate(block):
            yield _extended(block, block.job or _stem(member))
    yield from take_turns(member, rehearsal)


def for_a_deploy(held: Member, rehearsal: Rehearsal) -> Iterator[Fix]:
    canceling = [member for member in _sharers(held, rehearsal) if member.terms.cancels]
    blocks = list(dict.fromkeys(member.block for member in canceling))
    for name in dict.fromkeys(m.at.run.event.name for m in canceling if m.at.run.event.name.startswith("pull_request")):
        if all(block.settings.cancel_in_progress is True for block in blocks):
            only_then = _expression(f"github.event_name == '{name}'")
            changes = (Change(block.node, {block.cancel_key: only_then}) for block in blocks)
            yield Fix(tuple(changes), "to cancel only the runs of pull requests")
    yield Fix(tuple(Change(block.node, {block.cancel_key: None}) for block in blocks), "to let it finish")
    yield from take_turns(held, rehearsal)


def for_a_priority(member: Member, rehearsal: Rehearsal) -> Iterator[Fix]:
    yield Fix((Change(member.block.node, {"priority": None}),), "to say what happens")
    yield from take_turns(member, rehearsal, is_alternative=True)


def take_turns(member: Member, rehearsal: Rehearsal, *, is_alternative: bool = False) -> Iterator[Fix]:
    """In every block of the group, since one newcomer that does not queue would supersede all who wait."""
    sharers = _sharers(member, rehearsal)
    # One that cleans up after a pull request cancels on purpose, and one with queue: none displaces nobody.
    displacing = [m for m in sharers if m.block is member.block or m.terms.queue is QueueMode.SINGLE]
    for chosen in ([m for m in displacing if m.block is member.block or not m.only_cleans_up], displacing):
        blocks = dict.fromkeys([member.block, *(each.block for each in chosen)])
        changes = [Change(block.node, settings) for block in blocks if (settings := _in_line(block))]
        policies = {each.document: None for m in chosen for each in m.terms.declarations}
        overruling = (each["spec"] for each in policies if each["spec"]["queue"].content not in (None, "max"))
        changes += [Change(spec, {"queue": "max"}) for spec in overruling]
        yield Fix(tuple(changes), "to keep the group and let them take turns", is_alternative)


def _in_line(block: Block) -> dict[str, Json]:
    settings: dict[str, Json] = {} if block.settings.cancel_in_progress is False else {block.cancel_key: None}
    return settings | ({} if block.settings.queue is QueueMode.MAX else {"queue": "max"})


def _sharers(member: Member, rehearsal: Rehearsal) -> list[Member]:
    """The members of every block that can meet this one's, also by way of a third."""
    blocks = {member.block}
    while True:
        keys = {each.key for each in rehearsal.members if each.block in blocks}
        found = [each for each in rehearsal.members if each.key in keys]
        if blocks == (blocks := {each.block for each in found}):
            return found


def _by_values(block: Block, context: str, samples: Sequence[dict[str, Json]]) -> Iterator[Fix]:
    keys = dict.fromkeys(key for values in samples for key in values)
    differing = [key for key in keys if len({str(values.get(key)) for values in samples}) > 1]
    usable = [key for key in differing if re.fullmatch(r"[A-Za-z_][\w-]*", key)]
    usable = [key for key in usable if all(isinstance(values.get(key), str | int | float) for values in samples)]
    # One key is often enough, as when the others only follow from it.
    for chosen in (*([key] for key in usable), usable):
        if 0 < len(chosen) <= _MAX_PARTS and _tell_apart(chosen, differing, samples):
            yield _extended(block, *(_expression(f"{context}.{key}") for key in chosen))


def _tell_apart(keys: Iterable[str], all_keys: Iterable[str], samples: Sequence[dict[str, Json]]) -> bool:
    def kinds(by: Iterable[str]) -> int:
        return len({str([values.get(key) for key in by]).lower() for values in samples})

    return kinds(keys) == kinds(all_keys)


def _as_before_the_merge(block: Block) -> Fix:
    def own_ref(found: re.Match[str]) -> str:
        pattern = "{0}/merge" if found[1] else "refs/pull/{0}/merge"
        return f"(github.event.pull_request.merged && format('{pattern}', {_PULL_REQUEST}) || {found[0]})"

    return better_group(block.node, re.sub(r"\bgithub\.ref(_name)?\b", own_ref, block.template))


def _tells_refs_apart(block: Block) -> bool:
    return any(name.startswith("github.") and name != "github.workflow" for name in block.reads)


def _extended(block: Block, *parts: str) -> Fix:
    return better_group(block.node, "-".join([block.template, *parts]))


def _expression(source: str) -> str:
    return f"${{{{ {source} }}}}"


def _stem(member: Member) -> str:
    return names.slug(PurePath(member.block.place.file).stem, 40) or "other"
