"""Tells where a valid run will not do what its file's author meant. Each module looks for one kind of difference."""

from onelane.importers.blanks import Blanks
from onelane.importers.notes.files import note_lost_files
from onelane.importers.notes.groups import note_blanks_in_groups, note_evicting_legs
from onelane.importers.notes.names import note_blank_names, note_lacking_values
from onelane.importers.notes.runner_features import note_runner_features
from onelane.importers.notes.shells import note_bash, note_pasted_values
from onelane.importers.notes.subject import Subject

__all__ = ["Subject", "take_notes"]


def take_notes(subject: Subject) -> None:
    blanks = Blanks(subject.plan, subject.translation.left_out)
    # A value gets one note, and what it does to a group matters most, so that comes first.
    note_blanks_in_groups(subject, blanks)
    note_lacking_values(subject)
    note_blank_names(subject, blanks)
    note_evicting_legs(subject)
    note_runner_features(subject)
    note_bash(subject)
    note_pasted_values(subject)
    note_lost_files(subject)
