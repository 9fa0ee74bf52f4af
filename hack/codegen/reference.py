"""The field reference."""

import json
import re
from datetime import timedelta

from pydantic import TypeAdapter

from hack.codegen import crds
from hack.codegen.schema import structural
from onelane.api.fields import format_duration
from onelane.api.group import GroupStatus, Policy
from onelane.api.status import RunStatus

_INTRODUCTION = """# Fields

`kubectl explain workflowrun.spec` and `kubectl explain concurrencygroup.spec` show the same text. Both kinds are
namespaced, in `onelane.dev/v1alpha1`. A *duration* is written as in Go: `90s`, `1h30m` or `0`, with `h` as its largest
unit. Less than a microsecond counts as one. *Text* may also be a number or a boolean without quotes.
[Jobs and steps](jobs.md) and [Groups](groups.md) say how the fields work together.
"""


def page():
    sections = [
        (f"WorkflowRun (`wr`)\n\n{crds.RUN_PURPOSE}", crds.run_spec(titles=True), RunStatus),
        (f"ConcurrencyGroup (`cg`)\n\n{crds.GROUP_PURPOSE}", structural(Policy, titles=True), GroupStatus),
    ]
    lines, shown = [_INTRODUCTION], {}
    for heading, spec, status in sections:
        lines.append(f"## {heading}\n")
        lines += _tables(spec, "spec", shown)
        lines += _tables(structural(status, titles=True), "status", shown)
    return "\n".join(lines)


def _tables(schema, path, shown):
    """One table for an object, then one for each object within it that has none yet."""
    lines = [f"### `{path}`\n", "| field | type | description |", "| --- | --- | --- |"]
    nested = []
    for name, field in schema["properties"].items():
        inner, suffix = _innermost(field)
        note = " Required." if name in schema.get("required", ()) else _default(field)
        if "properties" in inner:
            names = tuple(inner["properties"])
            if home := shown.get(names):
                note += f" Its fields are those of [`{home}`](#{re.sub(r'[^a-z]', '', home.lower())})."
            else:
                shown[names] = f"{path}.{name}{suffix}"
                nested.append((inner, shown[names]))
        text = (field["description"] + note).replace("<", "&lt;").replace("\n", " ")
        lines.append(f"| `{name}` | {_type(field)} | {text} |")
    lines.append("")
    return lines + [line for inner, home in nested for line in _tables(inner, home, shown)]


def _innermost(field):
    if "items" in field:
        return field["items"], "[]"
    return (field["additionalProperties"], ".<name>") if "additionalProperties" in field else (field, "")


def _default(field):
    default = None if "Default:" in field["description"] else field.get("default")
    if default and field.get("title") == "duration":
        return f" Default: `{format_duration(TypeAdapter(timedelta).validate_python(default))}`."
    return (
        "" if default in (None, {}, [], 0, -1) or isinstance(default, dict) else f" Default: `{json.dumps(default)}`."
    )


def _type(field):
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if "items" in field:
        return f"list of {_type(field['items'])}"
    if "additionalProperties" in field:
        return f"map of {_type(field['additionalProperties'])}"
    if field.get("format") == "date-time":
        return "time"
    if "group" in field.get("properties", ()) and "type" not in field:
        return "object, text or list"
    return field.get("type") or ("object or text" if "properties" in field else field.get("title", "text"))
