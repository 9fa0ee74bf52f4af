"""The run that notes are taken on, with what several kinds of note need of it."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from onelane.api.fields import InvalidSpec
from onelane.api.objects import Body
from onelane.api.spec import Step
from onelane.expressions import Expression, parse_condition, parse_template
from onelane.importers.declarations import Declaration
from onelane.importers.dialects import Dialect
from onelane.importers.gaps import Given, Lack
from onelane.importers.node import Node
from onelane.importers.reads import Read, reads_in, reads_of
from onelane.importers.scopes import is_switched_off, leg_scopes
from onelane.importers.translation import Translation
from onelane.plan.plan import Plan
from onelane.plan.scope import Scope, plain_text
from onelane.plan.script import parse_shell
from onelane.plan.script.scanner import Syntax, read_syntax
from onelane.plan.script.slots import HOLE
from onelane.plan.templates import merge_templates


@dataclass(frozen=True)
class Script:
    """A `run` step."""

    job_id: str
    index: int
    step: Step
    place: Node
    # The stepTemplate in force, with its expressions as they are written.
    template: Body
    job_scopes: Sequence[Scope]

    @property
    def text(self) -> str:
        return self.step.run or ""

    @cached_property
    def parts(self) -> tuple[str | Expression, ...]:
        return parse_template(self.text)

    @property
    def is_for_a_shell(self) -> bool:
        return parse_shell(self.step.shell).is_posix

    @cached_property
    def syntax(self) -> Syntax:
        """Empty for another language."""
        outline = "".join(part.replace(HOLE, "") if isinstance(part, str) else HOLE for part in self.parts)
        return read_syntax(outline if self.is_for_a_shell else "")

    @cached_property
    def scopes(self) -> dict[int, Scope]:
        """By the leg's number, for each leg in which its `if` may hold."""
        condition, scopes = parse_condition(self.step.condition or "true"), {}
        for leg, scope in enumerate(self.job_scopes):
            with suppress(InvalidSpec):
                if scope.holds(condition, self.step.env, "") is not False:
                    scopes[leg] = scope.with_env(self.step.env, "")
        return scopes


def known_text(template: str, scope: Scope) -> str | None:
    """None for a secret, and for what only the run will know."""
    with suppress(InvalidSpec):
        if all(own.can_evaluate(each) for each, own in scope.ingredients(template, "")):
            return plain_text(scope.pieces(template, ""))
    return None


@dataclass(frozen=True)
class Subject:
    spec: Node
    plan: Plan
    dialect: Dialect
    translation: Translation
    declarations: Sequence[Declaration]

    def note(self, place: Node, note: str, *, topic: Hashable = None) -> None:
        self.translation.notes.add(place, note, topic=topic)

    def note_lack(self, place: Node, lack: Lack, effect: str) -> None:
        self.note(place, f"{lack.name} {lack.state}, so {effect}{lack.remedy}", topic=lack.name.lower())

    @cached_property
    def given(self) -> Given:
        return Given(self.spec, self.dialect)

    @cached_property
    def reads(self) -> list[Read]:
        runners = self.translation.runners.items()
        reads = reads_of(self.spec) + [read for i, node in runners for read in reads_in(node, ("jobs", i, "runner"))]
        return sorted(reads, key=lambda read: read.place.line)

    @cached_property
    def scripts(self) -> list[Script]:
        scripts = []
        for job_id, job in self.plan.spec.jobs.items():
            template = merge_templates(self.plan.spec, job_id, lambda written, _: written).step
            nodes = self.spec["jobs"][job_id]["steps"].sequence()
            scopes = list(leg_scopes(self.plan, job_id))
            for index, (step, node) in enumerate(zip(job.steps, nodes, strict=True)):
                if step.run and not is_switched_off(job, step):
                    scripts.append(Script(job_id, index, step, node["run"], template, scopes))
        return scripts
