"""Who makes a change, and why."""

from onelane.api.fields import has_surrogate, printable
from onelane.api.on_call import MAX_NOTE_TEXT, Note
from onelane.client.errors import InvalidRequest
from onelane.kube.namespace import Namespace


def check_reason(reason: str | None, argument: str = "--reason") -> None:
    if has_surrogate(reason or ""):
        raise InvalidRequest(f"{argument}: this is not text in your locale's encoding; use a UTF-8 locale")
    if (length := len(printable((reason or "").strip()))) > MAX_NOTE_TEXT:
        raise InvalidRequest(f"{argument}: it has {length} characters, more than {MAX_NOTE_TEXT}")


async def signed(space: Namespace, reason: str | None) -> Note:
    return Note(user=await space.user(), reason=(reason or "").strip() or None)


def in_place_of(earlier: Note | None, note: Note) -> Note:
    """Someone who repeats a cancel, as with --force, keeps their reason. Nobody gets another's."""
    return earlier if earlier and not note.reason and earlier.user == note.user else note
