"""Judges the workflows that can meet in a group, and tries each proposed fix on them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from onelane.errors import CommandError
from onelane.importers.declarations import Declaration, read_declaration
from onelane.importers.dialects import Dialect, dialect_of
from onelane.importers.node import Node
from onelane.lint.changes import changed, in_words
from onelane.lint.events import Upstream, sample_events, upstream_of
from onelane.lint.findings import Finding, Fix, Rule
from onelane.lint.player import rehearse
from onelane.lint.refs import default_branch
from onelane.lint.rehearsal import Rehearsal
from onelane.lint.rules import RULES_ACROSS_RUNS, RULES_WITHIN_A_RUN
from onelane.lint.sharing import holdings, is_kept, locks
from onelane.lint.workflow import Workflow, read_workflow


@dataclass(frozen=True)
class _Reading:
    workflows: int
    invalid_blocks: list[Finding]
    errors: list[str]
    # One for each workflow, and all of them as one.
    plays: list[Rehearsal]
    rehearsal: Rehearsal


class Judge:
    """A trial changes few documents, so what was read, played and found of the others is kept."""

    def __init__(self, documents: Sequence[Node]) -> None:
        self._documents = documents
        self._read_workflow, self._read_declaration = cache(read_workflow), cache(read_declaration)
        self._play, self._keys_within, self._holdings = cache(_play), cache(_keys_within), cache(holdings)
        self._reading = reading = self._read(documents)
        self.workflows, self.errors = reading.workflows, reading.errors
        # Many events show one fault, and the first makes the best example.
        self.findings: dict[Hashable, Finding] = {}
        by_rules = (each for rule in (*RULES_WITHIN_A_RUN, *RULES_ACROSS_RUNS) for each in rule(reading.rehearsal))
        for finding in (*reading.invalid_blocks, *by_rules):
            self.findings.setdefault(finding.key, finding)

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
        trial = self._read([changed(document, fix.changes) for document in self._documents])
        across = (each for rule in RULES_ACROSS_RUNS for each in rule(trial.rehearsal))
        keys = {each.key for each in (*trial.invalid_blocks, *across)}.union(*map(self._keys_within, trial.plays))
        return (
            keys <= self.findings.keys() - {finding.key}
            and trial.errors == self.errors
            and all(is_kept(lock, map(self._holdings, trial.plays)) for lock in self._locks_in(trial))
        )

    def _locks_in(self, trial: _Reading) -> Iterator[set[Hashable]]:
        """Those with a member in a workflow that had to be played again."""
        replayed = {each for play in set(trial.plays) - set(self._reading.plays) for each in self._holdings(play)}
        return (lock for lock in self._locks if not lock.isdisjoint(replayed))

    @cached_property
    def _locks(self) -> list[set[Hashable]]:
        return locks(self._reading.rehearsal)

    def _read(self, documents: Sequence[Node]) -> _Reading:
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
        plays = list(self._plays(workflows, tuple(declarations), errors))
        return _Reading(
            len(workflows), found, list(dict.fromkeys(errors)), plays, Rehearsal.of_all(plays, declarations)
        )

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
    upstream: Upstream,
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


def _keys_within(play: Rehearsal) -> set[Hashable]:
    return {finding.key for rule in RULES_WITHIN_A_RUN for finding in rule(play)}
