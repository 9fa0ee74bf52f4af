"""Fills in what an expression reads but no sample event can know, so that it is never mistaken for null."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from onelane.api import names
from onelane.api.fields import Json
from onelane.expressions import ExpressionError, Reference, evaluate_template, render
from onelane.importers.reads import dotted
from onelane.lint.blocks import dotted_reads, references
from onelane.lint.event import placeholder

# The same in every run of one repository.
_STABLE = re.compile(
    r"vars\..*|github\.(repository(_\w+)?|event\.repository\..*|actor|triggering_actor|server_url|run_attempt)"
)


def is_fixed(template: str) -> bool:
    """Whether it gives the same text whatever started the run."""
    return all(map(_STABLE.fullmatch, dotted_reads(template)))


@dataclass(frozen=True)
class Values:
    """The contexts at one place of one run."""

    contexts: Mapping[str, Json]
    # For each context with unknown values, what those depend on: the event, the run or the leg.
    salts: Mapping[str, str] = field(default_factory=dict)
    # Templates, outermost first. They are only evaluated for a field that reads env.
    env: tuple[Mapping[str, str], ...] = ()
    # What is not merely a sample but has this value in every such run, as in github.event_name.
    settled: frozenset[str] = frozenset()
    # By the blocks of this workflow and of those that called it.
    read_by_blocks: frozenset[str] = frozenset()

    def settles(self, reads: Iterable[str]) -> bool:
        return all(any(f"{name}.".startswith(f"{each}.") for each in self.settled) for name in reads)

    def with_contexts(self, **contexts: Json) -> Self:
        return replace(self, contexts={**self.contexts, **contexts})

    def for_texts(self, texts: Iterable[str]) -> dict[str, Json]:
        contexts = dict(self.contexts)
        for reference in references(texts):
            if reference.context == "env":
                contexts["env"] = self._env()
            elif reference.context in self.salts:
                path = _sample_path(reference)
                name = dotted(reference).lower()
                mark = "" if _STABLE.fullmatch(name) else " " + names.digest(self.salts[reference.context], 6)
                known = contexts[reference.context]
                contexts[reference.context] = _with_default(known, path, placeholder(name + mark))
        return contexts

    def evaluate(self, text: str) -> Json:
        try:
            return evaluate_template(text, self.for_texts([text]))
        except ExpressionError:
            return placeholder(f"unknown {names.digest(text + str(self.salts), 6)}")

    def _env(self) -> dict[str, str]:
        if not self.env:
            return {}
        outer = replace(self, env=self.env[:-1])
        values = outer._env()
        for name, text in self.env[-1].items():
            try:
                values[name] = render(text, outer.for_texts([text]))
            except ExpressionError:
                values[name] = placeholder(f"env.{name} {names.digest(str(self.salts), 6)}")
        return values


def _sample_path(reference: Reference) -> list[str]:
    """A matrix has at least one leg, which a `*` must find."""
    if reference.context == "legs":
        return ["0" if key is None else key for key in reference.path]
    return [key for key in reference.path if key is not None]


def _with_default(known: Json, path: list[str], default: str) -> Json:
    """A copy in which `path` has a value, unless the sample already gives one or says that there is none."""
    if not path or not isinstance(known, dict):
        return known
    key = next((key for key in known if key.lower() == path[0].lower()), None)
    if key is not None:
        return known | {key: _with_default(known[key], path[1:], default)}
    return known | {path[0]: _with_default({}, path[1:], default) if path[1:] else default}
