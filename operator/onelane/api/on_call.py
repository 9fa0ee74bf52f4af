"""What whoever is on call writes into annotations: who paused, promoted or canceled, and why.

The client writes all of it, so it is no audit. An annotation that cannot be read counts as absent.
"""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Annotated, Self

from pydantic import AfterValidator, AwareDatetime, Field, ValidationError

from onelane.api import names
from onelane.api.fields import Model, printable

MAX_NOTE_TEXT = 300
_Words = Annotated[str, AfterValidator(lambda text: printable(text.strip())[:MAX_NOTE_TEXT])]


class Note(Model):
    user: _Words | None = None
    """Who did it, as kubectl auth whoami names them. The client writes it, so it is no audit."""
    reason: _Words | None = None
    """Why."""

    def told(self, deed: str) -> str:
        """As in "Paused by alice: release freeze"."""
        return (
            deed + (f" by {self.user}" if self.user else "") + (f": {self.reason.rstrip('.')}" if self.reason else "")
        )

    def encode(self) -> str:
        return self.model_dump_json(by_alias=True, exclude_defaults=True)

    @classmethod
    def decode(cls, text: str | None) -> Self | None:
        try:
            return cls.model_validate_json(text) if text else None
        except ValidationError:
            return None


class PauseNote(Note):
    paused: bool
    """Whether it was a pause or a resume."""
    time: AwareDatetime
    """When, by the client's clock."""


class Promotion(Note):
    run: Annotated[str, Field(max_length=253)]
    """The run's name."""
    order: int = Field(ge=1, le=999_999)
    """Of two promoted runs, the one with the higher order goes first."""
    time: AwareDatetime
    """When, by the client's clock."""
    through_pause: bool = False
    """Whether it may start while the group is paused."""

    @property
    def story(self) -> str:
        return self.told("Promoted through the pause" if self.through_pause else "Promoted")


# By the run's UID.
Promotions = Mapping[str, Promotion]
NO_PROMOTIONS: Promotions = MappingProxyType({})
# By the id of a job or the key of a leg, or by None for the run. On a group, by the UID of a run.
CancelNotes = Mapping[str | None, Note]
NO_CANCEL_NOTES: CancelNotes = MappingProxyType({})


def promotion_annotation(run_uid: str) -> str:
    return f"{names.PROMOTE_ANNOTATION}.{run_uid}"


def read_promotions(annotations: Mapping[str, str]) -> Promotions:
    prefix = promotion_annotation("")
    found = {name.removeprefix(prefix): text for name, text in annotations.items() if name.startswith(prefix)}
    return {uid: each for uid, text in found.items() if (each := Promotion.decode(text))} or NO_PROMOTIONS


def cancel_annotations(note: Note, suffix: str = "") -> dict[str, str | None]:
    """`suffix` is that of the cancel-job annotation which the note belongs to, with its dot."""
    return {names.CANCEL_USER_ANNOTATION + suffix: note.user, names.CANCEL_REASON_ANNOTATION + suffix: note.reason}


def canceled_jobs(annotations: Mapping[str, str]) -> dict[str, str]:
    """Each job or leg that is canceled, with the suffix of the annotation that names it."""
    lists = {
        name.removeprefix(names.CANCEL_JOB_ANNOTATION): text
        for name, text in annotations.items()
        if f"{name}.".startswith(f"{names.CANCEL_JOB_ANNOTATION}.")
    }
    return {key: suffix for suffix, text in lists.items() for key in text.replace(",", " ").split()}


def read_cancel_notes(annotations: Mapping[str, str]) -> CancelNotes:
    return _notes(annotations, dict([(None, ""), *canceled_jobs(annotations).items()]))


def read_abandon_notes(annotations: Mapping[str, str], run_uids: Iterable[str]) -> CancelNotes:
    """Whoever abandons a guest may not write to its run, and so leaves the note on the group."""
    return _notes(annotations, {uid: f".{uid}" for uid in run_uids})


def _notes(annotations: Mapping[str, str], suffixes: Mapping[str | None, str]) -> CancelNotes:
    notes = {}
    for key, suffix in suffixes.items():
        user = annotations.get(names.CANCEL_USER_ANNOTATION + suffix)
        if (reason := annotations.get(names.CANCEL_REASON_ANNOTATION + suffix)) or user:
            notes[key] = Note(user=user, reason=reason)
    return notes or NO_CANCEL_NOTES
