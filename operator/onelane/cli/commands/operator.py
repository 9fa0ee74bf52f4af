"""`onelane operator`."""

import asyncio
import logging
from datetime import timedelta
from typing import Annotated, Any, Literal

import typer

from onelane.api.fields import parse_duration
from onelane.cli import login_flags, options
from onelane.kube.errors import ApiError

# A flag with a value, as those of Kubernetes' own programs are: --saved-logs=false.
Switch = Literal["true", "false"]
LogFormat = Literal["text", "json"]
LogLevel = Literal["debug", "info", "warning"]


def _option(flag: str, text: str, metavar: str | None = None, *short: str, **more: Any) -> Any:
    variable = f"ONELANE_{flag.upper().replace('-', '_')}"
    return typer.Option(f"--{flag}", *short, help=text, metavar=metavar, envvar=variable, **more)


def _duration(text: str | None, flag: str) -> timedelta:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None


def operator(
    namespace: Annotated[
        list[str] | None, _option("namespace", "Watch only this namespace; repeatable. Default: all.", "NAME", "-n")
    ] = None,
    max_queued_duration: Annotated[
        str, _option("max-queued-duration", "How long a run or job may wait to start; 0 for no limit.", "DURATION")
    ] = "3h",
    max_start_duration: Annotated[
        str, _option("max-start-duration", "How long a fault may keep a pod from starting; 0 for no limit.", "DURATION")
    ] = "5m",
    ttl_after_finished: Annotated[
        str | None,
        _option("ttl-after-finished", "Delete runs this long after they end. Default: keep them.", "DURATION"),
    ] = None,
    saved_logs: Annotated[
        Switch, _option("saved-logs", "Save the end of the logs of each job that fails or whose pod is deleted.")
    ] = "true",
    leader_elect: Annotated[bool, _option("leader-elect", "Work only while holding the leader's Lease.")] = False,
    leader_elect_name: Annotated[
        str, _option("leader-elect-name", "The name of that Lease.", "NAME")
    ] = "onelane-leader",
    leader_elect_namespace: Annotated[
        str | None, _option("leader-elect-namespace", "Its namespace. Default: the pod's or the context's.", "NAME")
    ] = None,
    http_port: Annotated[
        int | None,
        _option("http-port", "Serve /healthz, /readyz and /metrics here. Default: no port.", "PORT", min=1, max=65535),
    ] = None,
    http_host: Annotated[str | None, _option("http-host", "The address to serve on. Default: all.", "ADDRESS")] = None,
    log_format: Annotated[LogFormat, _option("log-format", "How log lines are written.")] = "text",
    log_level: Annotated[LogLevel, _option("log-level", "The least that is worth a log line.")] = "info",
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Run the operator.

    \b
    Example:
      onelane operator --namespace ci --max-queued-duration 1h
    """
    from onelane.controller import logs, process
    from onelane.runs.snapshot import Limits

    limits = Limits(
        max_queued=_duration(max_queued_duration, "--max-queued-duration"),
        max_start=_duration(max_start_duration, "--max-start-duration"),
        ttl_after_finished=_duration(ttl_after_finished, "--ttl-after-finished") if ttl_after_finished else None,
    )
    settings = process.Settings(
        namespaces=tuple(sorted({name for names in namespace or () for name in names.split(",") if name})),
        limits=limits,
        saved_logs=saved_logs == "true",
        leader_lease=leader_elect_name if leader_elect else None,
        leader_namespace=leader_elect_namespace,
        http_port=http_port,
        http_host=http_host,
        kubeconfig=kubeconfig,
        context=context,
        overrides=login_flags.current(),
    )
    logs.configure(as_json=log_format == "json", level=log_level.upper())
    try:
        asyncio.run(process.serve(settings))
    except (ApiError, OSError):
        raise
    except Exception:
        # Unlike a command's user, whoever reads the operator's log needs the traceback.
        logging.getLogger(__name__).exception("The operator failed")
        raise typer.Exit(1) from None
