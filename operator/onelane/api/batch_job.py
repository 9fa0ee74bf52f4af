"""A slim view of an ordinary Job: one that someone else made, and that joins a group by its label."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from onelane.api import names
from onelane.api.objects import Body, Key, Object, identity_fields

# Onelane fails a Job by setting its activeDeadlineSeconds to this.
PASSED_DEADLINE = 1
MAX_ANNOTATION = 4096
_FOR_EVER = 10**9
_SELECTOR_FORMS = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}


@dataclass(frozen=True, slots=True, kw_only=True)
class BatchJob(Object):
    created: datetime
    # When it was created or, if it has been suspended, resumed. None until the Job controller has noted that.
    active_since: datetime | None
    # Its pods' labels, as a list request takes them.
    selector: str
    # The values of Onelane's label and annotation.
    label: str | None = None
    annotation: str | None = None
    cron_job: str | None = None
    # Whether its pod template has the gate, and whether it names a node.
    gated: bool = True
    pinned: bool = False
    suspended: bool = False
    # When its activeDeadlineSeconds run out.
    times_out_at: datetime | None = None
    # Whether its deadline leaves it no time.
    doomed: bool = False
    complete: bool = False
    # The reason and the message of its Failed condition.
    failure: tuple[str, str] | None = None

    @property
    def stand_in(self) -> Key:
        return Key(self.namespace, names.stand_in_name(self.name, self.uid))

    @property
    def stand_in_spec(self) -> Body:
        return {"forJob": {"name": self.name, "uid": self.uid}}

    @property
    def finished(self) -> bool:
        return self.complete or self.failure is not None

    @property
    def is_ending(self) -> bool:
        return self.finished or self.deleting or self.doomed

    @property
    def wants_turn(self) -> bool:
        return self.label is not None and not (self.is_ending or self.suspended)

    @classmethod
    def read(cls, body: Body) -> Self:
        metadata, spec, pod = body["metadata"], body["spec"], body["spec"]["template"]["spec"]
        conditions = {each["type"]: each for each in (body.get("status") or {}).get("conditions") or ()}
        holds = {kind: each for kind, each in conditions.items() if each["status"] == "True"}
        since = conditions.get("Suspended", {}).get("lastTransitionTime") or metadata["creationTimestamp"]
        owners, failed = metadata.get("ownerReferences") or (), holds.get("Failed")
        active_since = None if "Suspended" in holds else datetime.fromisoformat(since)
        seconds = spec.get("activeDeadlineSeconds")
        limit = timedelta(seconds=min(seconds or 0, _FOR_EVER))
        return cls(
            **identity_fields(metadata),
            created=datetime.fromisoformat(metadata["creationTimestamp"]),
            active_since=active_since,
            selector=_selector_text(spec["selector"]),
            label=(metadata.get("labels") or {}).get(names.CONCURRENCY_LABEL),
            annotation=_bounded((metadata.get("annotations") or {}).get(names.CONCURRENCY_ANNOTATION)),
            cron_job=next((each["name"] for each in owners if each["kind"] == "CronJob"), None),
            gated=any(gate["name"] == names.CONCURRENCY_GATE for gate in pod.get("schedulingGates") or ()),
            pinned=bool(pod.get("nodeName")),
            suspended=bool(spec.get("suspend")),
            times_out_at=active_since + limit if active_since and limit else None,
            doomed=seconds in (0, PASSED_DEADLINE),
            complete="Complete" in holds,
            failure=(failed.get("reason", ""), failed.get("message", "")) if failed else None,
        )


def _bounded(annotation: str | None) -> str | None:
    """One that is too long stays so, and takes no more memory than that."""
    is_too_long = annotation and len(annotation) > MAX_ANNOTATION
    return annotation.strip()[:MAX_ANNOTATION].ljust(MAX_ANNOTATION + 1) if annotation and is_too_long else annotation


def _selector_text(selector: Body) -> str:
    terms = [f"{key}={value}" for key, value in (selector.get("matchLabels") or {}).items()]
    for each in selector.get("matchExpressions") or ():
        terms.append(_SELECTOR_FORMS[each["operator"]].format(each["key"], ",".join(each.get("values") or ())))
    return ",".join(terms)
