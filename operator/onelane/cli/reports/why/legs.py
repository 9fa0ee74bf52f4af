"""The legs of a matrix as a table, with their values, results and outputs."""

import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from onelane.api.fields import Json
from onelane.api.status import JobStatus, Phase
from onelane.cli.reports import sweeps, words

MAX_ROWS = 16
_MAX_COLUMNS = 6
# No row is wrapped, so that each leg stays one line for grep.
_WIDTH = 1000


def table(legs: Mapping[str, JobStatus], states: Mapping[str, str], now: datetime, *, rows: int) -> Iterator[str]:
    """Where not all fit, those that failed or are at work are kept."""
    kept = set(sorted(legs, key=lambda key: _rank(legs[key]))[:rows])
    shown = {key: leg for key, leg in legs.items() if key in kept}
    values = _names([leg.matrix or {} for leg in shown.values()])
    outputs = _names([leg.outputs for leg in shown.values()])
    headings = ["leg", *values, "result", "ran", *outputs]
    drawn = Table(*(Column(Text(sweeps.cell(each))) for each in headings), box=None, pad_edge=False)
    for key, leg in shown.items():
        ran = words.span(leg.started_at, leg.finished_at or now) if leg.started_at else "-"
        own = [(leg.matrix or {}).get(name, "-") for name in values]
        given = [leg.outputs.get(name) or "-" for name in outputs]
        drawn.add_row(Text(key), *(Text(sweeps.cell(each)) for each in (*own, _result(leg, states[key]), ran, *given)))
    Console(file=(text := io.StringIO()), width=_WIDTH, color_system=None).print(drawn)
    yield from (f"  {line}".rstrip() for line in text.getvalue().splitlines())


def to_json(key: str, leg: JobStatus) -> dict[str, Json]:
    fields = {"matrix", "phase", "reason", "exit_code", "outputs"}
    return {"job": key, **leg.model_dump(mode="json", by_alias=True, include=fields)}


def _names(rows: Sequence[Mapping[str, Json]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))[:_MAX_COLUMNS]


def _result(leg: JobStatus, state: str) -> str:
    if leg.tolerated_failures:
        return f"{state}, {words.count(leg.tolerated_failures, 'failure')} tolerated"
    return f"{state} (code {leg.exit_code})" if leg.failed and leg.exit_code else state


def _rank(leg: JobStatus) -> int:
    return 0 if leg.failed else 1 if leg.phase is Phase.RUNNING else 2 if leg.phase is Phase.SUCCEEDED else 3
