"""Lints a set of files together."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from onelane.errors import CommandError
from onelane.importers.dialects import Dialect, dialect_of, is_stand_in
from onelane.importers.helm import hook_outlines, needs_rendering
from onelane.importers.node import Node
from onelane.importers.parse import parse_documents
from onelane.lint.declarations import Declaration, read_declaration
from onelane.lint.events import sample_events
from onelane.lint.findings import Finding, Rule
from onelane.lint.refs import default_branch
from onelane.lint.rehearsal import Rehearsal
from onelane.lint.rules import RULES, helm_hook
from onelane.lint.workflow import Workflow, read_workflow

_WAIVER = re.compile(rb"#\s*onelane:\s*ignore\b(.*)")


@dataclass
class Report:
    workflows: int = 0
    findings: list[Finding] = field(default_factory=list)
    # Files that could not be read, each with its line and cause.
    errors: list[str] = field(default_factory=list)


@dataclass
class _Realm:
    """The workflows that can meet in a group: a repository's, or all that are in none."""

    workflows: list[Workflow] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)


def review(files: Mapping[str, bytes], ignored: Collection[Rule] = ()) -> Report:
    report = Report()
    realms: dict[str, _Realm] = defaultdict(_Realm)
    found: list[Finding] = []
    for file, content in files.items():
        try:
            if needs_rendering(content, file) and (outlines := hook_outlines(content, file)):
                report.workflows += len(outlines)
                found += [finding for outline in outlines for finding in helm_hook(outline)]
                continue
            for document in parse_documents(content, file):
                if dialect_of(document) is Dialect.RUN and is_stand_in(document):
                    report.workflows += 1
                else:
                    found += _admit(document, realms)
        except CommandError as error:
            report.errors += error.args
    for realm in realms.values():
        report.workflows += len(realm.workflows)
        found += _judge(realm, report.errors)
    # Many events show one fault, and the first makes the best example.
    first: dict[tuple[str, int, Rule, str], Finding] = {}
    for finding in found:
        first.setdefault((finding.place.file, finding.place.line, finding.rule, finding.place.field), finding)
    unique = (first[key] for key in sorted(first))
    report.findings = [f for f in unique if f.rule not in ignored and not _is_waived(f, files[f.place.file])]
    return report


def _admit(document: Node, realms: dict[str, _Realm]) -> list[Finding]:
    dialect = dialect_of(document)
    if dialect is None and document["kind"].content != "ConcurrencyGroup":
        return []
    folders = PurePath(document.file).parts
    repository = "/".join(folders[: folders.index(".github") + 1]) if ".github" in folders else ""
    realm = realms[repository]
    if dialect is None:
        realm.declarations.append(read_declaration(document, len(realm.declarations)))
        return []
    workflow, findings = read_workflow(document, dialect)
    realm.workflows.append(workflow)
    return [*findings, *helm_hook(document)] if dialect is Dialect.RUN else findings


def _judge(realm: _Realm, errors: list[str]) -> Iterator[Finding]:
    on_github = [workflow for workflow in realm.workflows if workflow.dialect is Dialect.GITHUB]
    callable_ones = {workflow.file_name: workflow for workflow in on_github if "workflow_call" in workflow.triggers}
    rehearsal = Rehearsal(callable_ones, realm.declarations)
    default = default_branch(on_github)
    for workflow in realm.workflows:
        try:
            rehearsal.play(workflow, sample_events(workflow, default))
        except CommandError as error:
            errors += [line for line in error.args if line not in errors]
    for rule in RULES:
        yield from rule(rehearsal)


def _is_waived(finding: Finding, content: bytes) -> bool:
    """By a comment on its line or the one above, which names its rule or none."""
    lines = content.splitlines()[max(finding.place.line - 2, 0) : finding.place.line]
    waivers = [found[1].decode(errors="replace") for line in lines if (found := _WAIVER.search(line))]
    return any(finding.rule in words or not words.strip() for words in waivers)
