"""Scripts that `sh`, or a value that stays text, makes do something else."""

from collections.abc import Iterator
from contextlib import suppress

from onelane.api.fields import InvalidSpec
from onelane.expressions import Expression, parse_condition
from onelane.importers.dialects import Dialect
from onelane.importers.notes.subject import Script, Subject
from onelane.importers.scopes import step_scopes
from onelane.plan.scope import Scope, plain_text
from onelane.plan.script.bash import bash_features
from onelane.plan.script.pasting import Pasting, effect_of_pasting
from onelane.plan.script.slots import HOLE

_REMEDIES = {
    Pasting.SPLIT: ("split it into words", "write $NAME without quotes"),
    Pasting.SCRIPT: ("read it as script", 'write eval "$NAME", if you trust the value'),
}


def note_bash(subject: Subject) -> None:
    for script in subject.scripts:
        if not script.step.shell and (feature := next(bash_features(script.syntax), None)):
            shown = feature.replace(HOLE, "…")[:40]
            note = f"the script needs bash for {shown}, but the default shell is sh; pass --shell bash"
            subject.note(script.place, note, topic="bash")


def note_pasted_values(subject: Subject) -> None:
    if subject.dialect is Dialect.RUN:
        return
    for script in subject.scripts:
        for expression, value, effect in _pasted_values(subject, script):
            harm, way = _REMEDIES[effect]
            origin = "GitHub" if subject.dialect is Dialect.GITHUB else "H2O"
            what = f"${{{{ {expression.source[:60]} }}}}" + ("" if value is None else f", which is {value[:40]!r},")
            harm = "leave it out" if value == "" else harm
            note = f"{what} stays one word of text, where {origin} would {harm}; set it in env and {way}"
            subject.note(script.place, note, topic=effect)


def _pasted_values(subject: Subject, script: Script) -> Iterator[tuple[Expression, str | None, Pasting]]:
    if not script.syntax.slots:
        return
    expressions = [part for part in script.parts if isinstance(part, Expression)]
    for scope in step_scopes(subject.plan, script.job_id, script.index):
        with suppress(InvalidSpec):
            if script.step.condition and scope.holds(parse_condition(script.step.condition), {}, "") is False:
                continue
            for expression, slot in zip(expressions, script.syntax.slots, strict=False):
                value = _value(expression, scope)
                if value == "" and _is_only_missing(expression, scope):
                    continue
                if effect := effect_of_pasting(script.syntax, slot, value):
                    yield expression, value, effect


def _value(expression: Expression, scope: Scope) -> str | None:
    """None for a secret, and for what only the run will know."""
    text = f"${{{{ {expression.source} }}}}"
    is_known = all(own.can_evaluate(each) for each, own in scope.ingredients(text, ""))
    return plain_text(scope.pieces(text, "")) if is_known else None


def _is_only_missing(expression: Expression, scope: Scope) -> bool:
    """A value that is not set has a note of its own, and will be something else once it is."""
    parts = scope.ingredients(f"${{{{ {expression.source} }}}}", "")
    return any(each.bare and each.bare.context != "matrix" and own.evaluate(each, "") is None for each, own in parts)
