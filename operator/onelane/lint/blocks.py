"""Reads concurrency blocks, and reports those that are malformed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec
from onelane.api.spec import CANCEL_SPELLINGS, Concurrency, parse_concurrency
from onelane.expressions import Reference
from onelane.importers.dialects import Dialect
from onelane.importers.node import Node
from onelane.importers.reads import dotted, expressions_in
from onelane.importers.spelling import nearest
from onelane.importers.translation import concurrency
from onelane.lint.findings import Change, Finding, Fix, Rule
from onelane.plan.checks import Rules, check_concurrency

_REF = frozenset(("github.ref", "github.ref_name"))


@dataclass(frozen=True, eq=False)
class Block:
    node: Node
    settings: Concurrency
    job: str | None

    @property
    def place(self) -> Node:
        return self.node.closest(".group")

    @property
    def template(self) -> str:
        return " ".join(self.settings.group.split())

    @property
    def cancel_key(self) -> str:
        return _cancel_key(self.node)

    @cached_property
    def reads(self) -> frozenset[str]:
        """What its group reads, in lower case."""
        return dotted_reads(self.settings.group)

    @property
    def reads_ref(self) -> bool:
        return not _REF.isdisjoint(self.reads)

    @cached_property
    def cancels_by_ref(self) -> bool:
        return not _REF.isdisjoint(dotted_reads(str(self.settings.cancel_in_progress)))


def references(texts: Iterable[str]) -> list[Reference]:
    """What these templates read. One that does not parse reads nothing."""
    return [reference for text in texts if "${{" in text for reference in _references(text)]


def dotted_reads(template: str) -> frozenset[str]:
    """In lower case."""
    return frozenset(dotted(reference).lower() for reference in references([template]))


@lru_cache(maxsize=1024)
def _references(text: str) -> tuple[Reference, ...]:
    return tuple(reference for expression in expressions_in(text) for reference in expression.references)


def better_group(block: Node, group: str) -> Fix:
    return Fix((Change(block, {"group": group}),))


def for_a_bad_block(block: Node, job: str | None, fault: InvalidSpec, dialect: Dialect) -> Iterator[Fix]:
    key = fault.field.removeprefix(".")
    if key == "group":
        # Without the faulty part, it still keeps apart all that it was meant to.
        text = block.closest(".group").content
        yield from (
            better_group(block, rest) for rest in _without_one_expression(text if isinstance(text, str) else "")
        )
        # An H2O workflow has no ref, and a WorkflowRun has one only if it says so.
        usual = "${{ github.workflow }}" + "-${{ github.ref }}" * (dialect is Dialect.GITHUB)
        yield better_group(block, f"{usual}-{job}" if job else usual)
    elif key == "cancelInProgress" and "queue" in block:
        yield Fix((Change(block, {_cancel_key(block): None}),), "to keep the queue")
        yield Fix((Change(block, {"queue": None}),), "to cancel", is_alternative=True)
    elif fault.code == "extra_forbidden" and isinstance(block[key].content, str | int):
        known = [*CANCEL_SPELLINGS, "group", "queue", "namespace", "weight", "priority"]
        if meant := nearest(key, known):
            yield Fix((Change(block, {key: None, meant: block[key].value}),), "if that is a slip")


def _without_one_expression(group: str) -> Iterator[str]:
    for found in re.finditer(r"[-_/: ]*\$\{\{.*?\}\}", group, re.DOTALL):
        if rest := " ".join((group[: found.start()] + group[found.end() :]).split()).lstrip("-_/: "):
            yield rest


def _cancel_key(block: Node) -> str:
    """As the file spells it."""
    return block[CANCEL_SPELLINGS[0]].field.rpartition(".")[2]


def read_blocks(owner: Node, job: str | None, rules: Rules, dialect: Dialect, findings: list[Finding]) -> list[Block]:
    setting = concurrency(owner["concurrency"])
    if not setting:
        return []
    blocks: list[Block] = []
    for node in setting.content if isinstance(setting.content, list) else [setting]:
        try:
            settings = Concurrency.model_validate(node.value)
            check_concurrency(settings, "", rules)
            blocks.append(Block(node, settings, job))
        except ValidationError as error:
            findings.append(_invalid(node, job, InvalidSpec.from_pydantic(error, ""), dialect))
        except InvalidSpec as fault:
            findings.append(_invalid(node, job, fault, dialect))
    if isinstance(setting.content, list) and len(blocks) == len(setting.content):
        try:
            check_concurrency(parse_concurrency(setting.value), "", rules)
        except ValueError as error:
            place = setting.closest(error.field) if isinstance(error, InvalidSpec) else setting
            cause = error.cause if isinstance(error, InvalidSpec) else error
            findings.append(Finding(Rule.INVALID_BLOCK, place, f"{place.field}: {cause}."))
            return []
    return blocks


def _invalid(node: Node, job: str | None, fault: InvalidSpec, dialect: Dialect) -> Finding:
    place = node.closest(fault.field)
    message = f"{node.field if place is node else place.field}: {fault.cause}."
    if fault.code == "missing":
        message = f"{node.field}: it has no group."
    return Finding(Rule.INVALID_BLOCK, place, message, partial(for_a_bad_block, node, job, fault, dialect))
