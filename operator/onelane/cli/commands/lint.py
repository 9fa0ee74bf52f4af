"""`onelane lint`."""

from typing import Annotated

import typer
from rich.text import Text

from onelane.cli import options, terminal
from onelane.errors import CommandError
from onelane.lint.findings import Finding, Rule


def lint(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Files, folders, or - for standard input.")],
    ignore: Annotated[
        list[Rule] | None,
        typer.Option(metavar="RULE", help=f"Skip one of these; repeatable: {', '.join(Rule)}."),
    ] = None,
    output: options.DataOutput = None,
) -> None:
    """Check the concurrency of workflow files and runs.

    It needs no cluster. It exits 1 on a finding, and 2 if a file cannot be read.

    \b
    Example:
      onelane lint .github/workflows
    """
    from onelane.cli.data import print_data
    from onelane.importers.source import read_all
    from onelane.lint.review import review

    files, unreadable = read_all(paths)
    report = review(files, ignore or ())
    errors = unreadable + report.errors
    if not (report.workflows or report.findings or errors):
        raise CommandError(f"there is no workflow file or WorkflowRun in {', '.join(paths)}")
    if output:
        findings = [finding.to_json() for finding in report.findings]
        print_data({"workflows": report.workflows, "findings": findings, "errors": errors}, output)
    elif report.workflows or report.findings:
        summary = _summary(len(report.findings), report.workflows)
        terminal.console().print(Text("\n\n").join([*map(_describe, report.findings), summary]))
    terminal.complain(*errors)
    raise typer.Exit(2 if errors else 1 if report.findings else 0)


def _describe(finding: Finding) -> Text:
    place = terminal.plain(f"{finding.place.file}:{finding.place.line}: ", "bold")
    lines = [Text.assemble(place, (f"{finding.rule}: ", "red"), terminal.plain(finding.message))]
    if finding.better_group:
        lines.append(Text.assemble("  Better group: ", terminal.plain(finding.better_group, "green")))
    return Text("\n").join([*lines, terminal.plain(f"  {finding.advice}")] if finding.advice else lines)


def _summary(count: int, workflows: int) -> Text:
    return Text(f"{count or 'No'} finding{'s' * (count != 1)} in {workflows} workflow{'s' * (workflows != 1)}.")
