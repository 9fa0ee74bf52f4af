"""Reads what kubectl prints, and the Events of a namespace."""

import re

from onelane.kube.kinds import EVENTS


def table(space, *args):
    """The rows of `kubectl get` by name. A cell may be empty or hold blanks, so it is found by its heading's place."""
    heading, *lines = space.kubectl("get", *args).stdout.splitlines()
    titles = list(re.finditer(r"\S+", heading))
    ends = [*(title.start() for title in titles[1:]), None]
    rows = [{t[0]: line[t.start() : end].strip() for t, end in zip(titles, ends, strict=True)} for line in lines]
    return {row["NAME"]: row for row in rows}


def cells(rows, *titles):
    return {name: tuple(row[title] for title in titles) for name, row in rows.items()}


def events_about(space, **fields):
    """The name of each matching Event's object."""
    selector = ",".join(f"{field}={value}" for field, value in fields.items())
    events = space.api.items(EVENTS.path(space.namespace), fieldSelector=selector)
    return sorted(each["involvedObject"]["name"] for each in events)
