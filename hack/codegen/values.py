"""The schema of the chart's values. Their meanings and defaults are in helm/onelane/values.yaml."""

from typing import get_args

from hack.codegen.job_policies import MUTATING_VERSIONS
from hack.codegen.patterns import nothing_but
from onelane.api.fields import DURATION_PATTERN, DURATION_WORDS
from onelane.cli.commands.operator import LogFormat, LogLevel

FLAG = {"type": "boolean"}
TEXT = {"type": "string"}
NAME = {"type": "string", "minLength": 1}
TEXTS = {"type": "object", "additionalProperties": TEXT}
# Kubernetes' own structures, which the API server checks.
OBJECT = {"type": "object"}
OBJECTS = {"type": "array", "items": OBJECT}
DNS_LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"


def _fields(required, **optional):
    """Helm drops a value that is set to null, so whatever a template cannot do without is required."""
    return OBJECT | {"additionalProperties": False, "required": list(required), "properties": required | optional}


def _matching(pattern):
    return TEXT | {"pattern": f"^({pattern})$"}


def _duration(pattern=DURATION_PATTERN, words=DURATION_WORDS, **more):
    # An unquoted 0 is a number.
    fitting = {"pattern": pattern, "minimum": 0, "maximum": 0, **more}
    return {"type": ["string", "integer"], "if": fitting, "else": nothing_but(words)}


def _threshold():
    """A duration that both Helm and Prometheus can read."""
    words = "a duration such as 90s, 1h30m or 0, in whole h, m and s in that order; a day is 24h"
    return _duration("^(0|([0-9]{1,5}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?)$", words, minLength=1)


def _interval():
    words = "a duration such as 30s, in whole h, m, s and ms; a day is 24h"
    return TEXT | {"if": _matching("([0-9]+(ms|s|m|h))+"), "else": nothing_but(words)}


def schema():
    image = _fields(
        {
            "repository": NAME,
            "tag": _matching(r"\w[-.\w]*"),
            "pullPolicy": {"enum": ["Always", "IfNotPresent", "Never"]},
        },
        digest=_matching("(sha256:[0-9a-f]{64})?"),
    )
    count_or_share = {"type": ["integer", "string"], "minimum": 0, "pattern": "^[0-9]+%$"}
    thresholds = _fields({}, **dict.fromkeys(["held", "waiting", "paused"], _threshold()))
    name_or_empty = _matching(f"({DNS_LABEL})?")
    values = _fields(
        {
            "image": image,
            "dispatch": _fields({"maxQueuedDuration": _duration(), "maxStartDuration": _duration()}),
            "savedLogs": FLAG,
            "log": _fields({"format": {"enum": get_args(LogFormat)}, "level": {"enum": get_args(LogLevel)}}),
            "httpPort": {"type": "integer", "minimum": 1, "maximum": 65535},
            "replicas": {"type": "integer", "minimum": 0},
            "leaderElection": _fields({"enabled": FLAG}),
            "podDisruptionBudget": _fields({"enabled": FLAG, "maxUnavailable": count_or_share}),
            "crds": _fields({"install": FLAG, "admissionPolicy": FLAG}),
            "mutatingPolicy": {"enum": ["auto", *MUTATING_VERSIONS, "none"]},
            "rbac": _fields({"create": FLAG, "userRoles": FLAG}),
            "serviceAccount": _fields({"create": FLAG}, name=TEXT, annotations=TEXTS),
            "serviceMonitor": _fields({"enabled": FLAG, "interval": _interval()}, labels=TEXTS),
            "prometheusRule": _fields({"enabled": FLAG}, labels=TEXTS, thresholds=thresholds),
        },
        grafanaDashboard=_fields({"enabled": FLAG}, labels=TEXTS, annotations=TEXTS, namespace=name_or_empty),
        namespaces={"type": "array", "items": _matching(DNS_LABEL), "uniqueItems": True},
        ttlAfterFinished=_duration(f"{DURATION_PATTERN}|^$"),
        fullnameOverride=name_or_empty,
        priorityClassName=TEXT,
        **dict.fromkeys(["podLabels", "podAnnotations", "nodeSelector"], TEXTS),
        **dict.fromkeys(["resources", "podSecurityContext", "securityContext", "affinity"], OBJECT),
        **dict.fromkeys(["imagePullSecrets", "extraEnv", "tolerations", "topologySpreadConstraints"], OBJECTS),
        # A parent chart passes these two to its dependencies.
        **{"global": OBJECT, "enabled": FLAG},
    )
    return {"$schema": "http://json-schema.org/draft-07/schema#"} | values
