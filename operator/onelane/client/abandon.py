"""Abandons a guest that holds a group, for someone who may edit the group and has no rights where the guest lives."""

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.group import MemberRef
from onelane.api.on_call import Note, cancel_annotations
from onelane.client.errors import InvalidRequest
from onelane.client.find_groups import Group, find_group, members_named
from onelane.client.group_edits import edit_group, write_home
from onelane.client.spellings import readings
from onelane.kube.namespace import Namespace

# A guest that left the ledger unread must still be stopped once the operator can read it again.
_REMEMBERED = 100


async def abandon_guest(space: Namespace, group_name: str, reference: str, guest: str | None, note: Note) -> MemberRef:
    """`guest` is its namespace, which only has to be given where two holders have one name."""
    if (reading := next(iter(readings(reference)), None)) and reading.job:
        whole = reading.run + (f" --from {reading.namespace}" if reading.namespace else "")
        raise InvalidRequest(f"--abandon acts on a whole run; if all of it is to be canceled, write {whole}")
    found = find_group(await space.groups(), space.name, group_name)
    if found.is_pattern:
        raise InvalidRequest(f"--group: {quoted(group_name)} is a pattern; name the group that the guest holds")
    if not found.home:
        raise InvalidRequest(
            f"--group: the namespace {space.name} has no group {quoted(group_name)}; -n says where it lives"
        )

    async def write(group: Group) -> MemberRef:
        holder = _find_holder(group, reference, guest)
        earlier = group.home.abandoned if group.home else ()
        uids = [*(uid for uid in earlier if uid != holder.uid), holder.uid or ""]
        annotations = cancel_annotations(note, f".{holder.uid}")
        for forgotten in uids[:-_REMEMBERED]:
            annotations |= cancel_annotations(Note(), f".{forgotten}")
        await write_home(space, group, annotations | {names.ABANDON_ANNOTATION: ",".join(uids[-_REMEMBERED:])})
        return holder

    return await edit_group(space, found, write)


def _find_holder(group: Group, reference: str, guest: str | None) -> MemberRef:
    status, home = group.status, group.name.namespace
    found = members_named(status.holders, reference, guest, home)
    if len(found) > 1:
        several = ", ".join(f"{each.run} of {each.namespace or home}" for each in found)
        raise InvalidRequest(f"{group} is held by {several}; name one run, and its namespace with --from")
    if found and found[0].uid:
        return found[0]
    if found:
        raise InvalidRequest(f"{reference} is no guest, as it lives in the group's own namespace; drop --group")
    if members_named(status.queue, reference, guest, home):
        raise InvalidRequest(
            f"{reference} only waits for {group}; to turn a guest away, take its namespace off allowedNamespaces"
        )
    holders = f"it is held by {status.holder}" if status.holder else "nobody does"
    raise InvalidRequest(f"{reference}{f' of {guest}' if guest else ''} does not hold {group}; {holders}")
