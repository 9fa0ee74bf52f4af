"""Tells a group that is shared on purpose from one that is shared by accident.

Splitting a lock lets a backup and a restore overlap, while queueing in a group that guards nothing only costs time. So
a group counts as a lock unless all signs say otherwise.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from onelane.api.spec import QueueMode
from onelane.expressions import Expression, parse_template
from onelane.expressions.parser import parse_tree
from onelane.expressions.tree import Call, Case, Literal, Logical, Node
from onelane.lint.blocks import Block
from onelane.lint.rehearsal import GroupKey, Member, Position, Rehearsal, grouped

# What people copy from one workflow to the next so that a new commit cancels the last one's checks.
_USUAL_TEXT = """
    branch build builds check checks ci concurrency group head heads lint merge pr pull push ref refs request run
    test tests workflow
"""
_USUAL_WORDS = frozenset(_USUAL_TEXT.split())
_ABOUT_THE_RUN = re.compile(
    r"github\.(workflow(_ref)?|ref(_name|_type)?|(head|base)_ref|sha|run_\w+|job|event_name|repository|actor"
    r"|event\.(number|ref|after|(pull_request|issue|workflow_run|merge_group)\..*))"
)

# The groups that each member and each deploy is inside of.
Holdings = dict[Hashable, list[set[GroupKey]]]


def is_boilerplate(block: Block) -> bool:
    """Whether the name says which run this is, and nothing of what the run works on."""
    reads = block.reads - {name for name in block.reads if name.startswith(("matrix.", "strategy."))}
    return bool(reads) and all(map(_ABOUT_THE_RUN.fullmatch, reads)) and _words(block) <= _USUAL_WORDS


def names_a_thing(block: Block) -> bool:
    """Whether the name says what the run works on, and nothing of which run it is."""
    if any(map(_ABOUT_THE_RUN.fullmatch, block.reads - {"github.repository"})):
        return False
    return not _words(block) <= _USUAL_WORDS or any(name.startswith(("inputs.", "vars.")) for name in block.reads)


def _words(block: Block) -> set[str]:
    parts = parse_template(block.settings.group)
    texts = [" ".join(_texts_of(parse_tree(part.source))) if isinstance(part, Expression) else part for part in parts]
    return set(re.findall(r"[^\W\d_]+", " ".join(texts).lower()))


def _texts_of(node: Node) -> Iterator[str]:
    """The quoted texts that can become part of its value, as opposed to those that it only compares with."""
    if isinstance(node, Literal) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, Logical | Case) or (isinstance(node, Call) and node.function.name == "format"):
        yield from (text for child in node.children for text in _texts_of(child))


def is_on_purpose(sharing: Sequence[Member], rehearsal: Rehearsal) -> bool:
    """For the members of one group, which come from several workflows."""
    blocks = {member.block for member in sharing}
    deploying = {member.at.run.workflow for member in sharing if member in rehearsal.around_deploys}
    return (
        not all(map(is_boilerplate, blocks))
        or any(m.terms.declarations or m.terms.queue is not QueueMode.SINGLE or m.only_cleans_up for m in sharing)
        or len(deploying) > 1
        # A group that cancels nothing is there to keep things apart, unless it tries to name its workflow.
        or not (any(m.terms.cancels for m in sharing) or all("github.workflow" in block.reads for block in blocks))
    )


def locks(rehearsal: Rehearsal) -> list[set[Hashable]]:
    """Sets of members and deploys that a group keeps apart, and that no advice may let overlap."""
    found = []
    members = (member for member in rehearsal.members if not member.at.run.event.from_unknown_caller)
    # Those that a merge moved into the base's group may mean to meet each other, but not the base's runs.
    for sharing in grouped(members, lambda member: (member.key, member.strays_into_base)):
        first = sharing[0].at.run.workflow
        if any(not m.at.run.workflow.is_same_as(first) for m in sharing) and is_on_purpose(sharing, rehearsal):
            needless = {each for member in sharing for each in _needless_holders(member)}
            found.append({_identity(member.at, member.block) for member in sharing if member not in needless})
    by_environment: dict[tuple[GroupKey, str], set[Hashable]] = defaultdict(set)
    for deploy in rehearsal.deploys:
        for holder in deploy.at.holders:
            by_environment[holder.key, deploy.environment.lower()].add(_identity(deploy.at, None))
    return [*found, *by_environment.values()]


def holdings(play: Rehearsal) -> Holdings:
    held: Holdings = defaultdict(list)
    for member in play.members:
        held[_identity(member.at, member.block)].append({member.key, *(holder.key for holder in member.at.holders)})
    for deploy in play.deploys:
        held[_identity(deploy.at, None)].append({holder.key for holder in deploy.at.holders})
    return dict(held)


def is_kept(lock: set[Hashable], after: Iterable[Holdings]) -> bool:
    """Whether all of it is still in one group."""
    held = [keys for each in after for identity in lock & each.keys() for keys in each[identity]]
    return not held or bool(set.intersection(*held))


def _needless_holders(member: Member) -> list[Member]:
    """Those that hold its group around it and around nothing else."""
    holders = (holder for holder in member.at.holders if holder.key == member.key)
    return [holder for holder in holders if all(job.is_alone for job in member.at.jobs[len(holder.at.jobs) :])]


def _identity(at: Position, block: Block | None) -> Hashable:
    """The same before and after a change."""
    document = at.run.workflow.document
    way = tuple(job.id for job in at.jobs), tuple(leg.index for leg in at.legs)
    return document.file, document.offset, at.run.event.fingerprint, way, block and block.place.field
