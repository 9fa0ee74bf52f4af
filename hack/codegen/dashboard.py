"""The Grafana dashboard."""

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
OPERATOR = 'job=~"$job"'
CHOSEN = OPERATOR + ', group_namespace=~"$group_namespace", concurrency_group=~"$concurrency_group"'
GROUP = "{{group_namespace}}/{{concurrency_group}}"
GRID_WIDTH = 24


def _now(metric, more=""):
    return f"sum(onelane_{metric}{{{OPERATOR}{more}}})"


def _by_group(figure):
    """With max, since a leader's last samples can overlap with the first of the next."""
    return f"max by (group_namespace, concurrency_group) (onelane_group_{figure}{{{CHOSEN}}})"


def _increase(counter, label):
    return f"sum by ({label}) (increase(onelane_{counter}{{{OPERATOR}}}[$__rate_interval]))"


def _quantiles(histogram):
    return {f"p{share}": f"histogram_quantile({share / 100}, {_increase(histogram, 'le')})" for share in (50, 90)}


def _panel(kind, title, queries, unit="short", description=""):
    """`queries` are by their legends."""
    targets = [
        {"refId": chr(ord("A") + index), "expr": query, "legendFormat": legend}
        | ({"instant": True} if kind == "stat" else {})
        for index, (legend, query) in enumerate(queries.items())
    ]
    return {
        "type": kind,
        "title": title,
        "description": description,
        "datasource": SOURCE,
        "targets": targets,
        "fieldConfig": {"defaults": {"unit": unit, "min": 0, "color": {"mode": "palette-classic"}}, "overrides": []},
    }


def _stat(title, query, unit="short"):
    return _panel("stat", title, {title: query}, unit)


def _graph(title, queries, unit="short", description=""):
    return _panel("timeseries", title, queries, unit, description)


def _rows():
    yield [
        _stat("Leaders", _now("leader")),
        _stat("Holding", _now("members", ', state="holding"')),
        _stat("Waiting", _now("members", ', state="waiting"')),
        _stat("Longest wait", f"max(onelane_longest_wait_seconds{{{OPERATOR}}})", "s"),
        _stat("Silent locks", _now("silent_locks")),
        _stat("Overdue pods", _now("overdue_pods")),
    ]
    yield [
        _graph(
            "Places held",
            {GROUP: _by_group("places_held"), f"{GROUP} limit": _by_group("limit")},
            description="A pattern adds up its groups, and its limit is that of each one.",
        ),
        _graph("Members waiting", {GROUP: _by_group("waiting")}),
        _graph(
            "Paused",
            {GROUP: _by_group("paused"), "undeclared groups": f"max(onelane_undeclared_paused{{{OPERATOR}}})"},
            description="A pattern counts as paused while any of its groups is.",
        ),
    ]
    yield [
        _graph("Longest hold", {GROUP: _by_group("longest_hold_seconds")}, "s"),
        _graph("Longest wait", {GROUP: _by_group("longest_wait_seconds")}, "s"),
        _graph("Longest wait that no pause explains", {GROUP: _by_group("longest_unpaused_wait_seconds")}, "s"),
    ]
    yield [
        _graph("Time to get a group, in all groups", _quantiles("wait_seconds_bucket"), "s"),
        _graph("Hand-over, in all groups", _quantiles("handover_seconds_bucket"), "s"),
        _graph("Runs ended", {"{{phase}} {{reason}}": _increase("runs_finished_total", "phase, reason") + " > 0"}),
    ]
    yield [
        _graph("Reconcile errors", {"{{reconciler}}": _increase("reconcile_errors_total", "reconciler")}),
        _graph("Reconciles that wait for a worker", {"waiting": _now("work_queue_depth")}),
    ]


def _laid_out(rows):
    top = 0
    for row in rows:
        width, height = GRID_WIDTH // len(row), 4 if row[0]["type"] == "stat" else 8
        for index, panel in enumerate(row):
            yield panel | {"gridPos": {"x": index * width, "y": top, "w": width, "h": height}}
        top += height


def _variable(label, title, series):
    return {
        "type": "query",
        "name": label,
        "label": title,
        "datasource": SOURCE,
        "query": f"label_values({series}, {label})",
        # Whenever the time range changes, and in alphabetical order.
        "refresh": 2,
        "sort": 1,
        "multi": True,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": "All", "value": "$__all"},
    }


def dashboard():
    variables = [
        {"type": "datasource", "name": "datasource", "label": "Data source", "query": "prometheus"},
        _variable("job", "Operator", "onelane_leader"),
        _variable("group_namespace", "Namespace", f"onelane_group_limit{{{OPERATOR}}}"),
        _variable(
            "concurrency_group",
            "ConcurrencyGroup",
            f'onelane_group_limit{{{OPERATOR}, group_namespace=~"$group_namespace"}}',
        ),
    ]
    return {
        "uid": "onelane",
        "title": "Onelane",
        "tags": ["onelane"],
        "schemaVersion": 39,
        "refresh": "1m",
        "time": {"from": "now-6h", "to": "now"},
        "templating": {"list": variables},
        "panels": [{"id": number} | panel for number, panel in enumerate(_laid_out(_rows()), 1)],
    }
