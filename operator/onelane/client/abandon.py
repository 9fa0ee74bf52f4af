"""Abandons a guest that holds a group, for someone who may edit the group and has no rights where the guest lives."""

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import GroupObject
from onelane.client.errors import InvalidRequest
from onelane.client.find import is_job_reference, name_in
from onelane.groups.policy import effective_object
from onelane.kube.errors import Conflict
from onelane.kube.namespace import Namespace

# The operator's writes to the group's status can get in between.
_ATTEMPTS = 5
# A guest that left the ledger unread must still be stopped once the operator can read it again.
_REMEMBERED = 100


async def abandon_guest(space: Namespace, group_name: str, reference: str, guest: str | None) -> MemberRef:
    """`guest` is its namespace, which only has to be given where two holders have one name."""
    attempts_left = _ATTEMPTS
    while True:
        group = _find_group(await space.groups(), group_name, space.name)
        holder = _find_holder(group, reference, guest)
        uids = [*(uid for uid in group.abandoned if uid != holder.uid), holder.uid or ""][-_REMEMBERED:]
        try:
            await space.annotate_group(group, names.ABANDON_ANNOTATION, ",".join(uids))
        except Conflict:
            if not (attempts_left := attempts_left - 1):
                raise
        else:
            return holder


def _find_group(groups: list[GroupObject], name: str, namespace: str) -> GroupObject:
    """By what members call it, or by the name of its ConcurrencyGroup."""
    key = next((each.group.name for each in groups if each.name == name), names.group_key(name))
    if group := effective_object(each for each in groups if each.group.name == key):
        return group
    raise InvalidRequest(f"--group: the namespace {namespace} has no group {quoted(name)}; -n says where it lives")


def _find_holder(group: GroupObject, reference: str, guest: str | None) -> MemberRef:
    name, title = name_in(reference), f"the group {quoted(group.title)}"

    def is_meant(member: MemberRef) -> bool:
        is_its_job = member.kind is Kind.JOB and member.about == f"Job {name}"
        is_named = is_its_job if is_job_reference(reference) else member.run == name
        return is_named and guest in (None, member.namespace or group.namespace)

    # Several jobs of one run may hold the group.
    found = list({(each.namespace, each.run): each for each in filter(is_meant, group.status.holders)}.values())
    if len(found) > 1:
        several = ", ".join(f"{each.run} of {each.namespace or group.namespace}" for each in found)
        raise InvalidRequest(f"{title} is held by {several}; name one run, and its namespace with --from")
    if found and found[0].uid:
        return found[0]
    if found:
        raise InvalidRequest(f"{reference} is no guest, as it lives in the group's own namespace; drop --group")
    if any(map(is_meant, group.status.queue)):
        raise InvalidRequest(
            f"{reference} only waits for {title}; to turn a guest away, take its namespace off allowedNamespaces"
        )
    holders = f"it is held by {group.status.holder}" if group.status.holder else "nobody does"
    raise InvalidRequest(f"{reference}{f' of {guest}' if guest else ''} does not hold {title}; {holders}")
