"""Lints a set of files together."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from onelane.errors import CommandError
from onelane.importers.dialects import Dialect, dialect_of, is_stand_in
from onelane.importers.helm import hook_outlines, needs_rendering
from onelane.importers.node import Node
from onelane.importers.parse import parse_documents
from onelane.lint.findings import Finding, Rule
from onelane.lint.judge import Judge
from onelane.lint.rules import helm_hook

_WAIVER = re.compile(rb"#\s*onelane:\s*ignore\b(.*)")


@dataclass
class Report:
    workflows: int = 0
    findings: list[Finding] = field(default_factory=list)
    # Files that could not be read, each with its line and cause.
    errors: list[str] = field(default_factory=list)


def review(files: Mapping[str, bytes], ignored: Collection[Rule] = ()) -> Report:
    def is_wanted(finding: Finding) -> bool:
        return finding.rule not in ignored and not _is_waived(finding, files[finding.place.file])

    report = Report()
    # The documents that can meet in a group: a repository's, or all that are in none.
    realms: dict[str, list[Node]] = defaultdict(list)
    for file, content in files.items():
        try:
            report.findings += filter(is_wanted, _sort_out(content, file, realms[_repository_of(file)], report))
        except CommandError as error:
            report.errors += error.args
    for judge in map(Judge, realms.values()):
        report.workflows += judge.workflows
        report.errors += judge.errors
        report.findings += map(judge.advised, filter(is_wanted, judge.findings.values()))
    report.findings.sort(key=lambda finding: finding.key)
    return report


def _sort_out(content: bytes, file: str, realm: list[Node], report: Report) -> list[Finding]:
    """Adds what needs a rehearsal to `realm`, and returns the findings that need none."""
    if needs_rendering(content, file) and (outlines := hook_outlines(content, file)):
        report.workflows += len(outlines)
        return [finding for outline in outlines for finding in helm_hook(outline)]
    findings: list[Finding] = []
    for document in parse_documents(content, file):
        dialect = dialect_of(document)
        if dialect is Dialect.RUN and is_stand_in(document):
            report.workflows += 1
        elif dialect or document["kind"].content == "ConcurrencyGroup":
            realm.append(document)
            findings += helm_hook(document) if dialect is Dialect.RUN else ()
    return findings


def _repository_of(file: str) -> str:
    folders = PurePath(file).parts
    return "/".join(folders[: folders.index(".github") + 1]) if ".github" in folders else ""


def _is_waived(finding: Finding, content: bytes) -> bool:
    """By a comment on its line or the one above, which names its rule or none."""
    lines = content.splitlines()[max(finding.place.line - 2, 0) : finding.place.line]
    waivers = [found[1].decode(errors="replace") for line in lines if (found := _WAIVER.search(line))]
    return any(finding.rule in words or not words.strip() for words in waivers)
