"""Judges the workflows that can meet in a group, and tries each proposed fix on them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from onelane.errors import CommandError
from onelane.importers.declarations import Declaration, read_declaration
from onelane.importers.dialects import Dialect, dialect_of
from onelane.importers.node import Node
from onelane.lint.changes import changed, in_words
from onelane.lint.events import sample_events, upstream_of
from onelane.lint.findings import Finding, Fix, Rule
from onelane.lint.refs import default_branch
from onelane.lint.rehearsal import Rehearsal, rehearse
from onelane.lint.rules import RULES
from onelane.lint.sharing import keeps, locks
from onelane.lint.workflow import Workflow, read_workflow


@dataclass(frozen=True)
class Judgement:
    rehearsal: Rehearsal
    workflows: int
    findings: dict[Hashable, Finding]
    errors: list[str]


class Judge:
    """A trial changes few documents, so what was read and played of the others is kept."""

    def __init__(self, documents: Sequence[Node]) -> None:
        self._documents = documents
        self._read_workflow = cache(read_workflow)
        self._read_declaration = cache(read_declaration)
        self._play = cache(_play)
        self.judgement = self._judge(documents)

    def advised(self, finding: Finding) -> Finding:
        """With the best fix that works, and one alternative to it."""
        fixes: list[Fix] = []
        for fix in finding.proposals():
            if (not fixes or (fix.is_alternative and not fixes[-1].is_alternative)) and self._works(fix, finding):
                fixes.append(fix)
        better = next((fix.changes[0].settings["group"] for fix in fixes if not fix.purpose), "")
        sentences = [f"{'or, ' * bool(n)}{in_words(fix, finding.place)}." for n, fix in enumerate(fixes) if fix.purpose]
        advice = " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)
        if not fixes and finding.rule is not Rule.INVALID_BLOCK:
            advice = "Every change that was tried splits a lock or leads to another finding, so none is suggested."
        return replace(finding, fixes=tuple(fixes), better_group=better, advice=advice)

    def _works(self, fix: Fix, finding: Finding) -> bool:
        documents = [changed(document, fix.changes) for document in self._documents]
        before, after = self.judgement, self._judge(documents)
        return (
            after.findings.keys() <= before.findings.keys() - {finding.key}
            and after.errors == before.errors
            and keeps(self._locks, after.rehearsal)
        )

    @cached_property
    def _locks(self) -> list[set[Hashable]]:
        return locks(self.judgement.rehearsal)

    def _judge(self, documents: Sequence[Node]) -> Judgement:
        workflows: list[Workflow] = []
        declarations: list[Declaration] = []
        found: list[Finding] = []
        errors: list[str] = []
        for document in documents:
            try:
                if dialect := dialect_of(document):
                    workflow, invalid_blocks = self._read_workflow(document, dialect)
                    workflows.append(workflow)
                    found += invalid_blocks
                else:
                    declarations.append(self._read_declaration(document, len(declarations)))
            except CommandError as error:
                errors += error.args
        rehearsal = Rehearsal.of_all(self._plays(workflows, tuple(declarations), errors), declarations)
        # Many events show one fault, and the first makes the best example.
        findings: dict[Hashable, Finding] = {}
        for finding in (*found, *(finding for rule in RULES for finding in rule(rehearsal))):
            findings.setdefault(finding.key, finding)
        return Judgement(rehearsal, len(workflows), findings, list(dict.fromkeys(errors)))

    def _plays(
        self, workflows: Sequence[Workflow], declarations: tuple[Declaration, ...], errors: list[str]
    ) -> Iterator[Rehearsal]:
        on_github = [workflow for workflow in workflows if workflow.dialect is Dialect.GITHUB]
        by_file = {workflow.file_name: workflow for workflow in on_github if "workflow_call" in workflow.triggers}
        callees = {workflow: _callees(workflow, by_file) for workflow in workflows}
        called = {callee for caller, own in callees.items() for callee in own if callee is not caller}
        default = default_branch(on_github)
        for workflow in workflows:
            try:
                upstream = upstream_of(workflow, on_github)
                yield self._play(workflow, workflow in called, default, upstream, callees[workflow], declarations)
            except CommandError as error:
                errors += error.args


def _play(
    workflow: Workflow,
    is_called: bool,
    default: str,
    upstream: tuple[Workflow | None, ...],
    callees: tuple[Workflow, ...],
    declarations: tuple[Declaration, ...],
) -> Rehearsal:
    # Where its callers are among the files, no others are made up.
    events = [
        each for each in sample_events(workflow, default, upstream) if not (is_called and each.from_unknown_caller)
    ]
    return rehearse(workflow, events, {callee.file_name: callee for callee in callees}, declarations)


def _callees(workflow: Workflow, by_file: dict[str, Workflow]) -> tuple[Workflow, ...]:
    """Also those that these call."""
    found: dict[Workflow, None] = {}
    unread = [workflow]
    while unread:
        direct = [by_file[job.calls] for job in unread.pop().jobs.values() if job.calls in by_file]
        unread += [callee for callee in direct if callee not in found]
        found |= dict.fromkeys(direct)
    return tuple(found)
