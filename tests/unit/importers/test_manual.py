"""The page on migrating quotes notes and errors, and submit must really print each."""

import json
import re
from pathlib import Path

import pytest

from onelane.errors import CommandError
from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags

PAGE = (Path(__file__).parents[3] / "docs/migrating.md").read_text()


def quoted_under(heading, column):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    cells = [line.strip("| ").split(" | ")[column] for line in section.splitlines() if line.startswith("| ")]
    return [found[1] for cell in cells if (found := re.fullmatch("`(.*)`", cell))]


def github(*scripts, top=None, **job):
    steps = [each if isinstance(each, dict) else {"run": each} for each in scripts or ["true"]]
    return {"on": "push", **(top or {}), "jobs": {"work": {"steps": steps, **job}}}


def h2o(script):
    return {"id": "train", "jobs": {"work": {"steps": [{"run": script}]}}}


SWEEP = {"matrix": {"size": ["a b", "c; d"], "rate": [1, 2]}}
NOTED = [
    github("echo '${{ github.sha }}${{ vars.BUCKET }}${{ github.token }}${{ inputs.rate }}${{ matrix.x }}'"),
    github("fit ${{ matrix.size }}", strategy=SWEEP, concurrency="fit-${{ github.ref }}"),
    github(strategy=SWEEP | {"max-parallel": 1}, permissions={}),
    github("source x", "echo A=1 >> $GITHUB_ENV; echo $RUNNER_OS; echo ::set-output name=a::b"),
    github(**{"runs-on": "windows-latest"}),
    h2o("echo $GITHUB_SHA"),
    github("date > a; date > /tmp/b; apk add jq; docker login; serve &", "cat a /tmp/b | jq; docker push x"),
    github({"uses": "some/action@v1"}, "true"),
]
REFUSED = [
    github({"uses": "some/action@v1"}, {"run": "true", "timeout-minutes": 1}, environment="live", services={}),
    github(**{"continue-on-error": True}),
    github("echo ${{ steps.a.outputs.b }}"),
    github({"run": "true", "if": "failure()"}),
    github("echo ${{ runner.os }}"),
    github(env="${{ fromJSON(vars.ALL) }}"),
    github("echo ${{ secrets.KEY }}"),
    github("echo ${{ secrets.KEY || 'none' }}"),
    github(concurrency="${{ secrets.KEY }}"),
    github(concurrency="${{ github.ref }}"),
    github(**{"if": "${{ github.ref }} == 'x'"}),
    h2o("echo ${{ if .inputs.x }}a${{ end }}"),
]


def notes(workflow, ignored=()):
    return draft_runs(json.dumps(workflow).encode(), "flow.yml", Flags(image="alpine", ignored=ignored))[1]


def test_each_quoted_note_is_given():
    given = "\n".join(note for workflow in NOTED for note in notes(workflow, ["uses"]))
    quotes = quoted_under("What `submit` tells you", 1)

    assert len(quotes) > 20
    assert [quote for quote in quotes if quote not in given] == []


def test_each_quoted_error_is_given():
    errors = []
    for workflow in REFUSED:
        with pytest.raises(CommandError) as refusal:
            notes(workflow)
        errors += refusal.value.args
    quotes = quoted_under("What `submit` refuses", 2)

    assert len(quotes) > 10
    assert [quote for quote in quotes if not any(quote in error for error in errors)] == []
