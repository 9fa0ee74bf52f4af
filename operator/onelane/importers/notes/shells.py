"""Scripts that `sh`, or a value that stays text, makes do something else."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from onelane.api.fields import InvalidSpec
from onelane.expressions import Expression
from onelane.importers.dialects import Dialect
from onelane.importers.notes.subject import Script, Subject, known_text
from onelane.importers.reads import input_path
from onelane.plan.scope import Scope
from onelane.plan.script.bash import bash_features, escapes_in_echo
from onelane.plan.script.pasting import Pasting, Place, effect_of_pasting, places_of_values
from onelane.plan.script.slots import HOLE

_UNQUOTED = "write $NAME without quotes"
_HARMS_AND_REMEDIES = {
    Pasting.SPLIT: ("split it into words", _UNQUOTED),
    Pasting.LEFT_OUT: ("leave it out", _UNQUOTED),
    Pasting.SCRIPT: ("read it as script", 'write its command as eval "… $NAME", if you trust the value'),
}


def note_bash(subject: Subject) -> None:
    is_github = subject.dialect is Dialect.GITHUB
    for script in subject.scripts:
        # A script for Windows has the note that its runner gives.
        if script.step.shell or script.job_id in subject.translation.on_windows:
            continue
        # In a job's own container GitHub also uses sh, so there an escape in echo is meant as sh reads it.
        expects_bash = is_github and not subject.plan.spec.jobs[script.job_id].image
        features = chain(bash_features(script.syntax), escapes_in_echo(script.syntax) if expects_bash else ())
        if feature := next(features, None):
            shown = " ".join(feature[:40].replace(HOLE, "…").split())
            note = f"the script needs bash for {shown}, but the default shell is sh; pass --shell bash"
            note += ", or --shell 'bash -e {0}' to leave out pipefail as GitHub does" * expects_bash
            subject.note(script.place, note, topic="bash")


def note_pasted_values(subject: Subject) -> None:
    if subject.dialect is Dialect.RUN:
        return
    origin = "GitHub" if subject.dialect is Dialect.GITHUB else "H2O"
    for script in subject.scripts:
        for source, value, effect in _pasted_values(script):
            harm, way = _HARMS_AND_REMEDIES[effect]
            what = f"${{{{ {' '.join(source[:60].split())} }}}}"
            what += "" if value is None else f", which is {value[:40]!r},"
            way = f"set it in env and {way}"
            if effect is Pasting.SCRIPT and _is_from_outside(source, script):
                way = "that keeps a title or a branch name from running commands, so leave it as it is"
            note = f"{what} stays one word of text, where {origin} would {harm}; {way}"
            subject.note(script.place, note, topic=("pasted", way))


def _is_from_outside(source: str, script: Script) -> bool:
    scope = next(iter(script.scopes.values()))
    reads = (each for part, _ in scope.ingredients(f"${{{{ {source} }}}}", "") for each in part.references)
    return any(each.context == "github" and input_path(each) is None for each in reads)


def _pasted_values(script: Script) -> Iterator[tuple[str, str | None, Pasting]]:
    expressions = (part for part in script.parts if isinstance(part, Expression))
    places: dict[str, dict[Place, None]] = {}
    for expression, place in zip(expressions, places_of_values(script.syntax), strict=False):
        places.setdefault(expression.source, {})[place] = None
    for source, own_places in places.items():
        for value in dict.fromkeys(_values(f"${{{{ {source} }}}}", script)):
            effects = (effect_of_pasting(place, value) for place in own_places)
            yield from ((source, value, effect) for effect in effects if effect)


def _values(template: str, script: Script) -> Iterator[str | None]:
    with suppress(InvalidSpec):
        # A name that is missing in every leg has a note of its own, and will be something else once that is mended.
        if not all(_is_missing(template, scope) for scope in script.scopes.values()):
            yield from (known_text(template, scope) for scope in script.scopes.values())


def _is_missing(template: str, scope: Scope) -> bool:
    parts = scope.ingredients(template, "")
    return known_text(template, scope) == "" and any(own.evaluate(each, "") is None for each, own in parts)
