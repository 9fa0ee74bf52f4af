"""Metrics, alerts and logs."""

import json
import logging
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from prometheus_client import generate_latest

from hack.cluster import tools, wait_until
from hack.codegen.chart import CHART
from hack.harness.metrics import samples_in
from hack.harness.space import NEVER_SCHEDULED
from onelane.api.names import group_key
from onelane.api.objects import Key
from onelane.api.status import RunStatus
from onelane.controller import logs
from onelane.controller.group_metrics import Figures
from onelane.controller.metrics import Metrics
from onelane.kube.kinds import GROUPS

ALERTS = CHART / "files/alerts.yaml"
DASHBOARD = CHART / "files/dashboard.json"
GROUP = 'déploy "prod" phase=x'


def series_of(text):
    return {(sample.name, *sorted(sample.labels.items())) for sample in samples_in(text)}


def test_the_alerts_are_valid_and_fire_when_they_should(promtool):
    assert "SUCCESS" in promtool("check", "rules", ALERTS).stdout
    assert "SUCCESS" in promtool("test", "rules", Path(__file__).with_name("alert_cases.yaml")).stdout
    documented = re.findall(r"^\| `(Onelane\w+)`", (tools.CHECKOUT / "docs/monitoring.md").read_text(), re.M)
    assert documented == re.findall(r"alert: (\w+)", ALERTS.read_text())


def test_the_alerts_the_dashboard_and_the_manual_name_only_metrics_that_are_served(promtool):
    metrics = Metrics()
    metrics.reset_gauges()
    metrics.groups.figures = {Key("ci", "prod"): Figures()}
    text = generate_latest(metrics.registry).decode()
    promtool("check", "metrics", input=text)
    served = {name for name, *_ in series_of(text) if name.startswith("onelane_")}
    manual = (tools.CHECKOUT / "docs/monitoring.md").read_text()

    for source in (ALERTS.read_text(), DASHBOARD.read_text(), manual.partition("```promql")[2].partition("```")[0]):
        assert set() < set(re.findall(r"onelane_\w+", source)) <= served
    documented = set(re.findall(r"^\| `(onelane_\w+)`", manual, re.M))
    assert documented == {re.sub("_(bucket|count|sum)$", "", name) for name in served if not name.endswith("_created")}


def test_the_dashboards_queries_are_valid(promtool, tmp_path):
    queries = [target["expr"] for panel in json.loads(DASHBOARD.read_text())["panels"] for target in panel["targets"]]
    rules = [{"record": f"q{n}", "expr": query.replace("$__rate_interval", "5m")} for n, query in enumerate(queries)]
    (file := tmp_path / "queries.yaml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"SUCCESS: {len(queries)} rules" in promtool("check", "rules", file).stdout


def test_declarations_and_patterns_have_series_for_as_long_as_they_exist(start_operator, space):
    space.declare("gpus", limit=8, queue="max")
    space.declare("previews", pattern="preview-*")
    operator = start_operator(http=True)

    def shown(figure):
        samples = (each for each in samples_in(operator.fetch("/metrics")[1]) if each.name == f"onelane_group_{figure}")
        return {(each.labels["group_namespace"], each.labels["concurrency_group"]): each.value for each in samples}

    gpus, previews = (space.namespace, "gpus"), (space.namespace, "previews")
    assert (shown("limit"), shown("places_held")) == ({gpus: 8, previews: 1}, {gpus: 0, previews: 0})
    heavy = {"group": "gpus", "weight": 5}
    for name, group in {"a": heavy, "b": heavy, "c": "preview-1", "d": "preview-2", "e": "preview-2", "f": "x"}.items():
        space.create(name, concurrency=group, podTemplate=NEVER_SCHEDULED)
    for name in "acdf":
        space.wait(name, grantedAt=bool)
    for name in "be":
        space.wait_for_queue(name)
    assert (shown("places_held"), shown("waiting")) == ({gpus: 5, previews: 2}, {gpus: 1, previews: 1})
    assert min(*shown("longest_hold_seconds").values(), *shown("longest_unpaused_wait_seconds").values()) > 0

    space.change_policy(group_key("preview-2"), paused=True)
    wait_until(lambda: shown("longest_unpaused_wait_seconds")[previews] == 0, "the pause to explain the wait")
    assert shown("paused") == {gpus: 0, previews: 1}
    assert shown("longest_wait_seconds")[previews] > 0

    space.delete("previews", GROUPS)
    wait_until(lambda: shown("limit") == {gpus: 8}, "the pattern's series to go")
    assert operator.metric("onelane_undeclared_paused") == 1


@pytest.mark.usefixtures("cluster")
def test_metrics_and_logs_tell_what_a_group_went_through(start_operator, space, journal, promtool):
    operator = start_operator("--log-format=json", http=True)
    series_at_start = series_of(operator.fetch("/metrics")[1])
    for name in ("first", "second", "third"):
        space.create(name, concurrency=GROUP, jobs={"main": journal.job(name, hold=name == "first")})
    journal.wait_for("start first")
    space.finished("second")
    space.wait_for_queue("third")

    assert [operator.metric("onelane_members", state=state) for state in ("holding", "waiting")] == [1, 1]
    assert operator.metric("onelane_longest_wait_seconds") > 0
    journal.release()
    third = space.finished("third")
    wait_until(lambda: operator.metric("onelane_members") == 0, "the group to be empty")
    wait_until(lambda: operator.metric("onelane_runs_finished_total") == 3, "all runs to be counted")

    assert operator.metric("onelane_runs_finished_total", phase="Succeeded") == 2
    assert operator.metric("onelane_runs_finished_total", failure_reason="Canceled", reason="Superseded") == 1
    assert operator.metric("onelane_jobs_finished_total", phase="Succeeded") == 2
    assert operator.metric("onelane_wait_seconds_count") == 2
    assert operator.metric("onelane_handover_seconds_count") == 1
    gap = datetime.fromisoformat(third["startedAt"]) - datetime.fromisoformat(space.status("first")["finishedAt"])
    assert operator.metric("onelane_handover_seconds_sum") == pytest.approx(gap.total_seconds())

    text = operator.fetch("/metrics")[1]
    promtool("check", "metrics", input=text)
    assert series_of(text) == series_at_start

    lines = [json.loads(line) for line in operator.log.splitlines()]
    stories = [line for line in lines if "run" in line]
    assert {(line["namespace"], line["group"]) for line in stories} == {(space.namespace, GROUP)}
    assert {line.get("job") for line in stories} == {None, "main"}
    last_words = {line["run"]: line.get("reason", line["phase"]) for line in stories}
    assert last_words == {"first": "Succeeded", "second": "Superseded", "third": "Succeeded"}


def test_a_failing_pass_is_counted_and_logged_with_its_group(start_operator, space):
    operator = start_operator("--log-format=json", http=True)
    leases = "count/leases.coordination.k8s.io"
    space.kubectl("create", "quota", "no-leases", f"--hard={leases}=0")
    space.create("stuck", concurrency="deploy")

    wait_until(lambda: operator.metric("onelane_reconcile_errors_total", reconciler="group"), "an error")
    warning = next(line for line in map(json.loads, operator.log.splitlines()) if line["level"] == "WARNING")
    assert "no-leases" in warning["message"]
    assert (warning["namespace"], warning["group"].partition("-")[0]) == (space.namespace, "deploy")


def test_hand_overs_that_overlap_in_one_group_are_each_measured():
    metrics, statuses, start = Metrics(), {}, datetime(2026, 1, 1, tzinfo=UTC)

    def note(name, **seconds):
        old = statuses.get(name, RunStatus(group="pool", queued_at=start))
        statuses[name] = old.model_copy(update={field: start + timedelta(seconds=at) for field, at in seconds.items()})
        metrics.record(SimpleNamespace(namespace="ci", uid=name, status=statuses[name]), old)

    note("a", granted_at=0, started_at=1)
    note("b", granted_at=0, started_at=1)
    note("a", finished_at=10)
    note("c", granted_at=10.25)
    note("b", finished_at=10.5)
    note("d", granted_at=10.75)
    note("c", started_at=11)
    note("d", started_at=12.5)

    assert [metrics.registry.get_sample_value(f"onelane_handover_seconds_{part}") for part in ("count", "sum")] == [
        2,
        3,
    ]


@pytest.fixture
def log_a_crash(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.getLogger("onelane"), "level", logging.NOTSET)

    def log(as_json):
        logs.configure(as_json=as_json, level="INFO")
        about = {"run": "a", "job": None, "group": GROUP, "settings": object()}
        logging.getLogger("onelane.runs").error("one\ntwo\x1b[2J", extra=about, exc_info=ValueError("cause"))
        return capsys.readouterr().err

    yield log
    logging.captureWarnings(False)


def test_a_json_line_holds_the_known_fields_and_the_traceback(log_a_crash):
    line = json.loads(log_a_crash(as_json=True))
    assert datetime.fromisoformat(line.pop("timestamp")).tzinfo
    assert line == {
        "level": "ERROR",
        "logger": "onelane.runs",
        "message": "one\ntwo\x1b[2J",
        "run": "a",
        "group": GROUP,
        "exc_info": "ValueError: cause",
    }


def test_in_a_text_line_nothing_can_forge_a_field_or_a_line(log_a_crash):
    line, cause = log_a_crash(as_json=False).splitlines()
    assert line.endswith(r' ERROR one\ntwo\x1b[2J run=a group="déploy \"prod\" phase=x"')
    assert cause == "ValueError: cause"
