"""What one step leaves for the next, which is lost outside the workspace as each step is a container of its own."""

import itertools
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from onelane.api import names
from onelane.importers.notes.footprint import Footprint
from onelane.importers.notes.programs import DOES_WORK, HABITS, SETTINGS, Habit, Store
from onelane.importers.notes.subject import Script, Subject

_IN_WORKSPACE = "pass --in-workspace"
_MOVE_IT = "write it under $ONELANE_WORKSPACE, or join the steps"
_JOIN = "join the steps"
_INSTALL_BEFORE = "put that in the image, or join the steps"
_SIDECAR = "join the steps, or make it a sidecar"
_PROGRAM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin")
# Every step has these, so naming one is no sign that it needs what is in it.
_ALWAYS_THERE = re.compile(rf"~|/[^/]*|/usr/[^/]+|/usr/local/[^/]+|{names.WORKSPACE}")


class _Loss(NamedTuple):
    what: str
    remedy: str


def note_lost_files(subject: Subject) -> None:
    for _, job in itertools.groupby(subject.scripts, key=lambda script: script.job_id):
        scripts = [script for script in job if script.scopes]
        for earlier, later in itertools.combinations(map(_Step, scripts) if len(scripts) > 1 else (), 2):
            if earlier.script.scopes.keys().isdisjoint(later.script.scopes):
                continue
            for what, remedy in itertools.chain(_named_files(earlier, later), _unnamed_things(earlier, later)):
                note = f"a later step seems to need {what}, but each step is a container of its own; {remedy}"
                subject.note(earlier.script.place, note, topic=("lost", remedy))


class _Step:
    """A footprint, indexed by the paths that its author meant: on GitHub and H2O, steps start in the shared folder."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.footprint = footprint = Footprint(script)
        self.written = _by_meaning(footprint.written)
        self.read = _by_meaning(footprint.read)
        self.entered = _by_meaning(footprint.entered)
        self.written_under = _by_folder(self.written)
        # A folder that it makes itself is not the earlier step's.
        self.read_under = {key: path for key, path in _by_folder(self.read).items() if key not in self.written}

    def runs(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.match, self.footprint.commands))

    @cached_property
    def needs(self) -> set[Habit | str]:
        """The habits and the settings that its commands depend on, unless it has them itself."""
        commands = self.footprint.commands
        habits = {h for h in HABITS if any(h.needed_by.match(each) and not h.command.match(each) for each in commands)}
        settings = {path for path, programs in SETTINGS.items() if self.runs(programs)}
        return habits | (settings - self.settings)

    @cached_property
    def settings(self) -> set[str]:
        return {start for start in SETTINGS if any(path.startswith(start) for path in self.written)}

    @cached_property
    def installed(self) -> set[str]:
        return {posixpath.basename(path) for path in self.written if posixpath.dirname(path) in _PROGRAM_FOLDERS}

    @cached_property
    def programs(self) -> set[str]:
        return {command.partition(" ")[0] for command in self.footprint.commands}

    @cached_property
    def does_work(self) -> bool:
        return self.runs(DOES_WORK)

    @cached_property
    def has_own_environment(self) -> bool:
        return any("bin/activate" in command for command in self.footprint.commands)

    @cached_property
    def uses_shared_folder(self) -> bool:
        return any(map(self.footprint.is_shared, [*self.footprint.entered, *self.footprint.read]))


def _named_files(earlier: _Step, later: _Step) -> Iterator[_Loss]:
    meetings = (
        (earlier.written, later.read),
        (earlier.written, later.read_under),
        (earlier.written, later.entered),
        (earlier.written_under, later.read),
    )
    for written, needed in meetings:
        for meant in sorted(written.keys() & needed.keys()):
            path, sought = written[meant], needed[meant]
            is_kept = earlier.footprint.is_shared(path) and not _is_relative(sought)
            if not (is_kept or _ALWAYS_THERE.fullmatch(meant)):
                remedy = _IN_WORKSPACE if _is_relative(path) or _is_relative(sought) else _MOVE_IT
                yield _Loss(path.removeprefix(f"{names.WORKSPACE}/").replace("$_", "…")[:60], remedy)


def _unnamed_things(earlier: _Step, later: _Step) -> Iterator[_Loss]:
    for habit, (command, folder) in earlier.footprint.habits.items():
        is_repeated = later.footprint.habits.get(habit) == (command, folder)
        if habit in later.needs and not is_repeated:
            yield from _of_habit(habit.store, command.partition(" ")[0][:60], folder, earlier, later)
    for path in sorted(earlier.settings & later.needs):
        yield _Loss(path, _JOIN)
    if (earlier.installed - later.installed) & later.programs:
        yield _Loss("what this one installs", _INSTALL_BEFORE)
    if earlier.footprint.leaves_a_program and later.does_work:
        yield _Loss("the program that this one leaves running", _SIDECAR)


def _of_habit(store: Store, program: str, folder: str, earlier: _Step, later: _Step) -> Iterator[_Loss]:
    if store is Store.SYSTEM:
        if not earlier.has_own_environment and earlier.script.step.image == later.script.step.image:
            yield _Loss("what this one installs", _INSTALL_BEFORE)
    elif store is Store.HOME:
        if not earlier.footprint.is_shared(earlier.footprint.home):
            yield _Loss(f"the settings that {program} stores", _JOIN)
    elif _is_relative(folder):
        yield _Loss(f"what {program} writes", _IN_WORKSPACE)
    elif earlier.footprint.is_shared(folder):
        if _is_relative(later.footprint.start) and not later.uses_shared_folder:
            yield _Loss(f"what {program} writes", _IN_WORKSPACE)
    elif folder.startswith("/") and folder in later.entered:
        yield _Loss(f"what {program} writes", _MOVE_IT)


def _is_relative(path: str) -> bool:
    return not path.startswith(("/", "~", "$"))


def _by_meaning(paths: Iterable[str]) -> dict[str, str]:
    return {posixpath.normpath(f"{names.WORKSPACE}/{path}") if _is_relative(path) else path: path for path in paths}


def _by_folder(paths: dict[str, str]) -> dict[str, str]:
    """Each folder that has one of the paths somewhere in it."""
    folders: dict[str, str] = {}
    for meant, path in paths.items():
        while (meant := meant.rpartition("/")[0]) and meant not in folders:
            folders[meant] = path
    return folders
