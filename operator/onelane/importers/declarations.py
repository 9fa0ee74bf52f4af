"""The ConcurrencyGroups among the files, in the form in which the operator ranks them, and what they rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import places
from onelane.api.objects import GroupName, GroupObject
from onelane.api.spec import QueueMode
from onelane.groups.policy import effective_policy, queue_mode
from onelane.importers.node import Node
from onelane.plan.concurrency import EvaluatedConcurrency

# A matrix that only a run can know is taken to have enough legs for one to supersede another.
UNKNOWN_LEGS = 3
# A group that takes a guest is a shared one, whether or not its declaration is among the files.
_UNDECLARED_SHARED = Policy.model_validate({"allowedNamespaces": ["unknown"]})


@dataclass(frozen=True, eq=False)
class Declaration:
    document: Node
    object: GroupObject


def read_declaration(document: Node, position: int) -> Declaration:
    """Of two for one group, that with the lower `position` counts as the older."""
    spec, written = document["spec"], document["metadata"]
    try:
        Policy.model_validate(spec.value or {})
    except ValidationError as error:
        fault = InvalidSpec.from_pydantic(error, "")
        raise spec.closest(fault.field).error(fault.cause) from None
    metadata = {
        "name": written["name"].text(),
        "namespace": written["namespace"].text(),
        "labels": written["labels"].value if isinstance(written["labels"].content, dict) else {},
        "uid": str(position),
        "resourceVersion": position,
        "generation": 1,
        "creationTimestamp": "1970-01-01T00:00:00Z",
    }
    return Declaration(document, GroupObject.read({"metadata": metadata, "spec": spec.value}))


@dataclass(frozen=True)
class Terms:
    """How a group treats one of its members."""

    cancels: bool
    queue: QueueMode
    # How many of the group's places the member takes.
    places: int
    policy: Policy
    # Those among the files that cover the group.
    declarations: tuple[Declaration, ...]


def terms_of(joined: EvaluatedConcurrency, own_namespace: str, declarations: Iterable[Declaration]) -> Terms:
    claim, is_guest = joined.claim, bool(joined.claim.namespace)
    group = GroupName(claim.namespace or own_namespace, joined.group)
    # A pattern takes no guests, so their group must be declared by its name, if not in these files.
    covering = tuple(
        each
        for each in declarations
        if each.object.covers(group) and not each.object.automatic and not (is_guest and each.object.is_pattern)
    )
    policy = _UNDECLARED_SHARED if is_guest and not covering else effective_policy([each.object for each in covering])
    queue = queue_mode(policy, claim.queue)
    cancels = claim.cancel_in_progress and queue is QueueMode.SINGLE and not policy.protected
    return Terms(cancels, queue, places(claim.weight, policy.limit), policy, covering)


def fit_together(members: Sequence[Terms]) -> bool:
    return not members or sum(member.places for member in members) <= members[0].policy.limit


def eviction(members: Sequence[Terms], at_once: int) -> str | None:
    """What members of one group do to each other if that many can be under way together, as the end of a sentence."""
    heaviest = sorted(members, key=lambda member: -member.places)[: max(at_once, 0)]
    if any(member.cancels or member.queue is QueueMode.NONE for member in members):
        limit = members[0].policy.limit
        lost = "all but one" if limit == 1 else f"those beyond its {limit} places"
        return None if fit_together(heaviest) else f"{lost} are canceled"
    # With queue: single, one may wait, so it takes one more to supersede.
    if any(member.queue is QueueMode.SINGLE for member in members) and not fit_together(heaviest[:-1]):
        return "those that wait supersede each other"
    return None
