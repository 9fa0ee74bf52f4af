"""Names that expressions read and that come out blank."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from onelane.api.fields import InvalidSpec, Json
from onelane.expressions import Reference
from onelane.importers.blanks import Blanks
from onelane.importers.flags import with_value
from onelane.importers.gaps import Lack
from onelane.importers.node import Node
from onelane.importers.notes.runner_features import is_file_of_runner, is_variable_of_runner
from onelane.importers.notes.subject import Subject
from onelane.importers.reads import Read, dotted
from onelane.importers.scopes import is_switched_off, leg_scopes, step_scopes
from onelane.plan.preview import ALL_IS_WELL
from onelane.plan.scope import Scope

# Stands for an unset value, to show whether a computed key is made of it.
_MARK = "\0unset"


def note_lacking_values(subject: Subject) -> None:
    """Those of github, vars and inputs, which whoever submits the run gives."""
    lacks = [
        (read.place, lack)
        for read in _live_reads(subject)
        for reference in _with_computed_key(subject, read)
        if not is_file_of_runner(reference) and (lack := subject.given.lack(reference))
    ]
    names = {lack.name.lower() for _, lack in lacks}
    for place, lack in lacks:
        # Setting a value inside an object also makes that object.
        if not any(name.startswith(f"{lack.name.lower()}.") for name in names):
            subject.note_lack(place, lack, "it is blank")


def note_blank_names(subject: Subject, blanks: Blanks) -> None:
    """Those of the contexts that the run itself defines."""
    for read in _live_reads(subject):
        # In a script, env.GITHUB_SHA counts as a spelling of that variable, and gets its note.
        is_variable = read.position[-1] == "run" and is_variable_of_runner(dotted(read.reference).removeprefix("env."))
        if not is_variable and (lack := blanks.lack(read)):
            note_blank_name(subject, read.place, lack)


def note_blank_name(subject: Subject, place: Node, lack: Lack, effect: str = "") -> None:
    # Two jobs can lack one name for different reasons.
    topic = f"{lack.name} {lack.state}{lack.remedy}".lower()
    subject.note(place, f"{lack.name} {lack.state}{effect and ', so '}{effect}{lack.remedy}", topic=topic)


def _live_reads(subject: Subject) -> Iterator[Read]:
    """Without those in a job or step that `if: false` switches off."""
    for read in subject.reads:
        job = subject.plan.spec.jobs.get(read.job_id or "")
        step = job.steps[read.step_index] if job and read.step_index is not None else None
        if not is_switched_off(job, step):
            yield read


class _Recorder(dict[str, Json]):
    """A context that remembers the names that were looked up in it."""

    def __init__(self, values: dict[str, Json]) -> None:
        super().__init__(values)
        self.asked: list[str] = []

    def __contains__(self, name: object) -> bool:
        self.asked.append(str(name))
        return super().__contains__(name)


def _with_computed_key(subject: Subject, read: Read) -> list[Reference]:
    """The reference, or for one such as vars[matrix.name] those that it comes to."""
    reference = read.reference
    if reference.context not in ("github", "vars", "inputs") or reference.path[:1] != (None,):
        return [reference]
    scopes = list(_scopes(subject, read))
    # The key is not known until that value is set, and the value has a note of its own.
    if any(_MARK in name for scope in scopes for name in _asked(_marked(scope, subject, read), read)):
        return []
    written = {each.path[0] for each in read.expression.references if each.context == reference.context and each.path}
    computed = dict.fromkeys(name for scope in scopes for name in _asked(scope, read) if name and name not in written)
    return [replace(reference, path=(name, *reference.path[1:])) for name in computed] or [reference]


def _asked(scope: Scope, read: Read) -> list[str]:
    recorder = _Recorder(scope.contexts[read.reference.context])
    with suppress(InvalidSpec):
        scope.with_contexts(**{read.reference.context: recorder}).evaluate(read.expression, "", ALL_IS_WELL)
    return recorder.asked


def _marked(scope: Scope, subject: Subject, read: Read) -> Scope:
    for each in read.expression.references:
        if each.path and None not in each.path and subject.given.lack(each):
            marked = with_value(scope.contexts[each.context], list(map(str, each.path)), _MARK)
            scope = scope.with_contexts(**{each.context: marked})
    return scope


def _scopes(subject: Subject, read: Read) -> Iterator[Scope]:
    for job_id in [read.job_id] if read.job_id else subject.plan.spec.jobs:
        if read.step_index is None:
            yield from leg_scopes(subject.plan, job_id)
        else:
            yield from step_scopes(subject.plan, job_id, read.step_index)
