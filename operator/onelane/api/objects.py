"""Slim, immutable views of the objects that the API server returns. They keep only what decisions read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Self

from pydantic import ValidationError

from onelane.api import names, on_call
from onelane.api.fields import Json, stored_size
from onelane.api.group import GroupStatus, Policy
from onelane.api.ledger import Entry, Kind, Ledger
from onelane.api.stand_in import NO_SIGNALS, ClientSignals
from onelane.api.status import Ask, CancelMode, Progress, RunStatus

Body = dict[str, Json]

HELM_HOOK = "helm.sh/hook"
_ARGO_HOOKS = ("argocd.argoproj.io/hook", HELM_HOOK)
_GITOPS_MARKS = (
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/instance",
    # Argo CD 2 tracks by this label. Keeping a run too long is the lesser harm.
    "app.kubernetes.io/instance",
    "kustomize.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/name",
)
_NONE_CANCELED: frozenset[str] = frozenset()
_POD_ANNOTATIONS = (names.LATE_CONTAINERS_ANNOTATION, names.UNSTARTED_ANNOTATION, *names.SPARING_ANNOTATIONS)


class Key(NamedTuple):
    """A run by its name, or a group by its key."""

    namespace: str
    name: str


class GroupName(NamedTuple):
    """A group as someone has spelled it. Unlike its key, this can be matched against a pattern."""

    namespace: str
    title: str

    @property
    def key(self) -> Key:
        return Key(self.namespace, names.group_key(self.title))

    @classmethod
    def of(cls, namespace: str, ask: Ask) -> Self:
        """For a member of a run in that namespace."""
        return cls(ask.claim.namespace or namespace, ask.group)


def groups_of(namespace: str, member: Progress) -> list[GroupName]:
    """All that a member of a run in that namespace has named, in the order written."""
    return [GroupName.of(namespace, ask) for ask in member.asks]


def run_of(group: Key, entry: Entry) -> Key:
    return Key(entry.namespace or group.namespace, entry.run)


def is_helm_hook(metadata: Body) -> bool:
    """Argo CD takes Helm's hooks for its own, and unlike Helm it waits for a run."""
    marks = (metadata.get("labels") or {}) | (annotations := metadata.get("annotations") or {})
    return HELM_HOOK in annotations and not any(mark.startswith("argocd.argoproj.io/") for mark in marks)


class Event(NamedTuple):
    reason: str
    message: str
    # The container that it is about, if any.
    container: str = ""

    @classmethod
    def read(cls, body: Body) -> Self:
        container = body["involvedObject"].get("fieldPath", "").partition("{")[2].rstrip("}")
        return cls(body.get("reason", ""), body.get("message", ""), container)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Object:
    namespace: str
    name: str
    uid: str
    version: int
    finalizers: tuple[str, ...] = ()
    deleting: bool = False
    # Stored, as it is read many times for each version.
    key: Key = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", Key(self.namespace, self.name))


def identity_fields(metadata: Body) -> Body:
    return {
        "namespace": metadata["namespace"],
        "name": metadata["name"],
        "uid": metadata["uid"],
        "version": int(metadata["resourceVersion"]),
        "finalizers": tuple(metadata.get("finalizers") or ()),
        "deleting": "deletionTimestamp" in metadata,
    }


def read_identity(body: Body) -> Object:
    return Object(**identity_fields(body["metadata"]))


@dataclass(frozen=True, slots=True, kw_only=True)
class Run(Object):
    created: datetime
    # Left raw: a spec that does not parse still needs a status that says so.
    spec: Body
    status: RunStatus
    generate_name: str | None = None
    generation: int = 1
    cancel: CancelMode | None = None
    # Ids of jobs and keys of legs.
    canceled_jobs: frozenset[str] = _NONE_CANCELED
    cancel_notes: on_call.CancelNotes = field(default_factory=lambda: on_call.NO_CANCEL_NOTES)
    rerun: bool = False
    # Whether a GitOps tool would create the run again if it were deleted.
    self_healed: bool = False
    # The bytes that its labels and annotations take when they are stored.
    marks_size: int = 0
    # Whether `status` lacks something that a later release wrote.
    partly_read: bool = False
    helm_hook: bool = False
    client: ClientSignals = NO_SIGNALS

    @property
    def kind(self) -> Kind:
        if "jobs" in self.spec:
            return Kind.RUN
        return Kind.LOCK if "lock" in self.spec else Kind.JOB if "forJob" in self.spec else Kind.RUN

    @property
    def guarded(self) -> bool:
        return names.FINALIZER in self.finalizers

    @property
    def has_ended(self) -> bool:
        return self.status.has_ended or (self.partly_read and self.status.final and self.status.finished_at is not None)

    def cancels_job(self, key: str) -> bool:
        return key in self.canceled_jobs or names.job_id_of(key) in self.canceled_jobs

    @classmethod
    def read(cls, body: Body) -> Self:
        metadata = body["metadata"]
        annotations = metadata.get("annotations") or {}
        marks = (metadata.get("labels") or {}) | annotations
        cancel = annotations.get(names.CANCEL_ANNOTATION, "").strip().lower()
        status, faults = RunStatus.read_leniently(body.get("status"), "status")
        return cls(
            **identity_fields(metadata),
            created=datetime.fromisoformat(metadata["creationTimestamp"]),
            spec=body.get("spec") or {},
            status=status,
            partly_read=bool(faults),
            generate_name=metadata.get("generateName"),
            generation=metadata["generation"],
            cancel=CancelMode(cancel) if cancel in list(CancelMode) else None,
            # Each empty set would take memory of its own.
            canceled_jobs=frozenset(on_call.canceled_jobs(annotations)) or _NONE_CANCELED,
            cancel_notes=on_call.read_cancel_notes(annotations),
            rerun=names.RERUN_LABEL in (metadata.get("labels") or {}),
            self_healed=any(m in marks for m in _GITOPS_MARKS) and not any(h in annotations for h in _ARGO_HOOKS),
            marks_size=stored_size([metadata.get("labels"), annotations]),
            helm_hook=is_helm_hook(metadata),
            client=NO_SIGNALS
            if "jobs" in (body.get("spec") or {})
            else ClientSignals.read(metadata["uid"], annotations),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Lease(Object):
    # None if the annotation is damaged or from a later release. Such a group grants nothing.
    ledger: Ledger | None

    @property
    def group(self) -> Key:
        return Key(self.namespace, self.name.removeprefix(names.LEASE_PREFIX))

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.ledger.entries if self.ledger else ()

    @classmethod
    def read(cls, body: Body) -> Self:
        metadata = body["metadata"]
        try:
            ledger = Ledger.decode((metadata.get("annotations") or {}).get(names.LEDGER_ANNOTATION, ""))
        except ValidationError:
            ledger = None
        return cls(**identity_fields(metadata), ledger=ledger)


@dataclass(frozen=True, slots=True, kw_only=True)
class GroupObject(Object):
    """A ConcurrencyGroup."""

    created: datetime
    title: str
    policy: Policy
    status: GroupStatus
    generation: int = 1
    # Made by Onelane, and without any policy but a pause.
    automatic: bool = False
    # Whether anyone else has written to it. What a webhook adds to the operator's own write does not count.
    edited: bool = False
    # A part of its spec that `policy` lacks, and whether that is the value of a field which this release knows.
    fault: str | None = None
    unreadable: bool = False
    # The UIDs of the runs whose hold is to be abandoned.
    abandoned: tuple[str, ...] = ()
    abandon_notes: on_call.CancelNotes = field(default_factory=lambda: on_call.NO_CANCEL_NOTES)
    pause_note: on_call.PauseNote | None = None
    promotions: on_call.Promotions = field(default_factory=lambda: on_call.NO_PROMOTIONS)

    @property
    def is_pattern(self) -> bool:
        return self.policy.pattern is not None

    @property
    def group(self) -> Key:
        """For a pattern, a key that it shares only with its duplicates, and never with a group."""
        return Key(self.namespace, ("pattern:" if self.is_pattern else "") + names.group_key(self.title))

    @property
    def last_change(self) -> on_call.PauseNote | None:
        """An edit by hand leaves the note behind, which must not be read as the cause of a later pause."""
        note = self.pause_note
        return note if note and note.paused == self.policy.paused and note.time != self.status.outdated_change else None

    def covers(self, group: GroupName) -> bool:
        """Whether it names the group, or has a pattern that matches it."""
        if self.is_pattern:
            return self.namespace == group.namespace and names.matches(self.title, group.title)
        return self.group == group.key

    @classmethod
    def read(cls, body: Body) -> Self:
        metadata = body["metadata"]
        policy, faults = Policy.read_leniently(body.get("spec"), "spec")
        status, _ = GroupStatus.read_leniently(body.get("status"), "status")
        bad_values = [fault for fault in faults if fault.code != "extra_forbidden"]
        last_known = status.group if any(fault.field == "spec.group" for fault in bad_values) else None
        annotations = metadata.get("annotations") or {}
        abandoned = tuple(annotations.get(names.ABANDON_ANNOTATION, "").replace(",", " ").split())
        title = (policy.pattern or policy.group or "").strip() or last_known or metadata["name"]
        return cls(
            **identity_fields(metadata),
            created=datetime.fromisoformat(metadata["creationTimestamp"]),
            title=title,
            policy=policy,
            status=status,
            generation=metadata["generation"],
            automatic=names.AUTOMATIC_LABEL in (metadata.get("labels") or {})
            and metadata["name"] == names.group_key(title)
            and policy == Policy(group=policy.group, paused=policy.paused)
            and not faults,
            edited=any(
                entry.get("manager") != names.FIELD_MANAGER and not entry.get("subresource")
                for entry in metadata.get("managedFields") or ()
            ),
            fault=next(map(str, bad_values + faults), None),
            unreadable=bool(bad_values),
            abandoned=abandoned,
            abandon_notes=on_call.read_abandon_notes(annotations, abandoned),
            pause_note=on_call.PauseNote.decode(annotations.get(names.PAUSE_ANNOTATION)),
            promotions=on_call.read_promotions(annotations),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Container:
    name: str
    # The step's position in its job, or None for a container that is no step.
    step: int | None = None
    is_init: bool = False
    # Whether the kubelet stops it by itself once the steps have ended.
    native_sidecar: bool = False
    # Whether it has a probe or hook whose failure makes the kubelet kill it.
    probed: bool = False
    running: bool = False
    # Whether it runs and has passed its startup probe, if it has one.
    up: bool = False
    # Whether the kubelet has started it again or tried to, and how it ended before that.
    restarted: bool = False
    previous_exit_code: int | None = None
    exit_code: int | None = None
    started: datetime | None = None
    finished: datetime | None = None
    reason: str = ""
    message: str = ""

    @property
    def has_begun(self) -> bool:
        return self.running or self.restarted or self.exit_code is not None

    @property
    def has_log(self) -> bool:
        return self.running or self.started is not None

    @property
    def out_of_memory(self) -> bool:
        """Its exit code can still be 0, as when the process that was killed stood in a pipe."""
        return self.reason == "OOMKilled"

    @property
    def failed(self) -> bool:
        return bool(self.exit_code) or self.out_of_memory

    @classmethod
    def read(cls, spec: Body, status: Body, *, is_init: bool) -> Self:
        state, previous = status.get("state") or {}, (status.get("lastState") or {}).get("terminated") or {}
        detail = state.get("terminated") or state.get("running") or state.get("waiting") or {}
        started = _time(detail.get("startedAt"))
        return cls(
            name=spec["name"],
            step=names.step_index(spec["name"]),
            is_init=is_init,
            native_sidecar=spec.get("restartPolicy") == "Always",
            probed="livenessProbe" in spec or "startupProbe" in spec or "postStart" in spec.get("lifecycle", ()),
            running="running" in state,
            up=bool(status.get("started")),
            restarted=bool(previous or status.get("restartCount")),
            previous_exit_code=previous.get("exitCode"),
            exit_code=detail.get("exitCode"),
            # A container that could not be started reports the epoch.
            started=started if started and started.timestamp() > 0 else None,
            finished=_time(detail.get("finishedAt")),
            reason=detail.get("reason", ""),
            message=detail.get("message", ""),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Pod(Object):
    run_name: str
    run_uid: str
    job_name: str | None
    containers: tuple[Container, ...]
    # How many containers kubectl debug has added.
    debuggers: int = 0
    # Only those that Onelane reads.
    annotations: Mapping[str, str] = field(default_factory=dict)
    # Its Job was deleted without it, or it is someone's copy of a pod.
    ownerless: bool = False
    owner_uid: str | None = None
    phase: str = "Pending"
    gated: bool = False
    foreign_gates: tuple[str, ...] = ()
    node: str | None = None
    # When its grace period ends, if it has been deleted.
    deletion_deadline: datetime | None = None
    # The cluster's words for an eviction, a preemption or the like.
    disruption: str | None = None
    unschedulable: str | None = None
    # Neither holds before the kubelet's first report.
    sandbox_ready: bool = False
    sandbox_down: bool = False
    # The node has stopped reporting, so the containers' states may be out of date.
    node_silent: bool = False
    # Its events are needed to judge it, and have not been read.
    events_unread: bool = False

    @property
    def run(self) -> Key:
        return Key(self.namespace, self.run_name)

    @property
    def awaits_turn(self) -> bool:
        """For the pod of an ordinary Job, whose gate is not that of Onelane's own pods."""
        return names.CONCURRENCY_GATE in self.foreign_gates

    @property
    def steps(self) -> list[Container]:
        return [container for container in self.containers if container.step is not None]

    @classmethod
    def read(cls, body: Body) -> Self:
        metadata, spec, status = body["metadata"], body["spec"], body.get("status") or {}
        conditions = {condition["type"]: condition for condition in status.get("conditions") or ()}
        holds = {kind for kind, condition in conditions.items() if condition["status"] == "True"}
        states = {s["name"]: s for s in status.get("initContainerStatuses", []) + status.get("containerStatuses", [])}
        disruption = conditions["DisruptionTarget"] if "DisruptionTarget" in holds else None
        if status.get("phase") == "Failed" and status.get("reason"):
            disruption = status
        scheduling = conditions.get("PodScheduled", {})
        labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
        gates = [gate["name"] for gate in spec.get("schedulingGates") or ()]
        owner = next((each for each in metadata.get("ownerReferences") or () if each["kind"] == "Job"), None)
        return cls(
            **identity_fields(metadata),
            run_name=annotations.get(names.RUN_ANNOTATION, ""),
            run_uid=labels.get(names.RUN_UID_LABEL, ""),
            job_name=owner["name"] if owner else labels.get("batch.kubernetes.io/job-name"),
            ownerless=owner is None,
            owner_uid=owner.get("uid") if owner else None,
            containers=tuple(
                Container.read(container, states.get(container["name"], {}), is_init=kind == "initContainers")
                for kind in ("initContainers", "containers")
                for container in spec.get(kind, ())
            ),
            debuggers=len(spec.get("ephemeralContainers") or ()),
            annotations={name: annotations[name] for name in _POD_ANNOTATIONS if name in annotations},
            phase=status.get("phase", "Pending"),
            gated=names.SCHEDULING_GATE in gates,
            foreign_gates=tuple(gate for gate in gates if gate != names.SCHEDULING_GATE),
            node=spec.get("nodeName"),
            deletion_deadline=_time(metadata.get("deletionTimestamp")),
            disruption=(disruption.get("message") or disruption.get("reason") or "disrupted") if disruption else None,
            unschedulable=scheduling.get("message") if scheduling.get("reason") == "Unschedulable" else None,
            sandbox_ready="PodReadyToStartContainers" in holds,
            sandbox_down="PodReadyToStartContainers" in conditions.keys() - holds,
            # Only the node controller turns Ready off while the kubelet's own ContainersReady stays on.
            node_silent="ContainersReady" in holds and "Ready" not in holds and not spec.get("readinessGates"),
        )
