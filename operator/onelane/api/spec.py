"""The spec of a WorkflowRun."""

import re
from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from onelane.api.fields import (
    ID_PATTERN,
    UNTYPED,
    VARIABLE_PATTERN,
    Count,
    Duration,
    Flag,
    Input,
    Json,
    JsonObject,
    Text,
)

MAX_JOBS = 256
MAX_STEPS = 64
MAX_RETRIES = 20
MAX_GROUPS = 8
# What the jobs of one run may add to its status. The last is enough for the longest plain name in every leg.
MAX_MATRIX_BYTES = 128 * 1024
MAX_OUTPUT_BYTES = 128 * 1024
MAX_GROUP_BYTES = 260 * 1024
CANCEL_SPELLINGS = ("cancelInProgress", "cancel-in-progress", "cancel_in_progress")

Identifier = Annotated[str, Field(pattern=ID_PATTERN, max_length=100)]
Env = dict[Annotated[str, Field(pattern=VARIABLE_PATTERN)], Text]


class QueueMode(StrEnum):
    SINGLE = "single"
    MAX = "max"
    NONE = "none"


Weight = Annotated[
    Annotated[int, Field(ge=1)] | Literal["all"],
    WithJsonSchema({"x-kubernetes-int-or-string": True, "title": "integer or `all`"}),
]


def parse_weight(value: object) -> Weight:
    if value == "all":
        return "all"
    if (number := _whole_number(value)) is None or number < 1:
        raise ValueError(f"must be a whole number above 0 or all, not {str(value)[:40]!r}")
    return number


def parse_priority(value: object) -> int:
    if (number := _whole_number(value)) is None:
        raise ValueError(f"must be a whole number of at most 18 digits, not {str(value)[:40]!r}")
    return number


def _whole_number(value: object) -> int | None:
    """Inputs and annotations bring their numbers as text."""
    return int(str(value)) if re.fullmatch(r"[-+]?[0-9]{1,18}", str(value)) else None


def is_expression(value: object) -> bool:
    return isinstance(value, str) and "${{" in value


class Concurrency(Input):
    # The schema leaves this block untyped, so that the one-string form and a list pass.
    model_config = Input.model_config | {"json_schema_extra": UNTYPED}

    group: Text
    """The group's name, which may hold expressions. Case and outer white space do not count."""
    cancel_in_progress: Flag = False
    """Cancel the group's holder and replace all who wait. Also spelled cancel-in-progress or cancel_in_progress."""
    queue: QueueMode = QueueMode.SINGLE
    """What a newcomer to a busy group does: replace those who wait (single), wait in line (max) or give up (none).
    For a lock the default is max, unless it cancels."""
    namespace: Text | None = None
    """Where the group lives, if that is another namespace. Its ConcurrencyGroup must list this one."""
    weight: Annotated[
        int | str,
        BeforeValidator(lambda value: value if is_expression(value) else parse_weight(value)),
        WithJsonSchema(UNTYPED | {"title": "integer, `all` or expression"}),
    ] = 1
    """How many of the group's places it takes. A weight above the limit counts as the limit, and all is alone."""
    priority: Annotated[
        int | str,
        BeforeValidator(lambda value: value if is_expression(value) else parse_priority(value)),
        WithJsonSchema(UNTYPED | {"title": "integer or expression"}),
    ] = 0
    """Orders the waiters under queue: max: higher first, then by arrival. It never stops a holder."""

    @model_validator(mode="before")
    @classmethod
    def _accept_other_spellings(cls, block: Any) -> Any:
        if not isinstance(block, dict):
            return {"group": block}
        used = [spelling for spelling in CANCEL_SPELLINGS if spelling in block]
        if len(used) > 1:
            raise ValueError(f"{' and '.join(used)} are one setting; keep one")
        return {CANCEL_SPELLINGS[0] if key in used else key: value for key, value in block.items()}


_BLOCKS = TypeAdapter(list[Concurrency])


def parse_concurrency(written: object) -> Concurrency | list[Concurrency]:
    """A union would report the faults of both forms."""
    if not isinstance(written, list):
        return Concurrency.model_validate(written)
    if not 1 <= len(written) <= MAX_GROUPS:
        raise ValueError(f"a list takes 1 to {MAX_GROUPS} groups, not {len(written)}")
    return _BLOCKS.validate_python(written)


ConcurrencySetting = Annotated[
    Concurrency | list[Concurrency], PlainValidator(parse_concurrency, json_schema_input_type=Concurrency)
]


def blocks_of(setting: Concurrency | list[Concurrency] | None, path: str = "") -> dict[str, Concurrency]:
    """Each block of a `concurrency` field by its path, in the order written."""
    if isinstance(setting, list):
        return {f"{path}[{index}]": block for index, block in enumerate(setting)}
    return {path: setting} if setting else {}


class SecretKey(Input):
    name: str = Field(min_length=1)
    """The name of a Secret in the run's namespace."""
    key: str = Field(min_length=1)
    """The key within that Secret."""


class PodTemplate(Input):
    metadata: JsonObject = {}
    """Labels and annotations for the pod."""
    spec: JsonObject = {}
    """A pod spec, without containers, restartPolicy, nodeName, shareProcessNamespace and hostPID."""


class JobTemplate(Input):
    metadata: JsonObject = {}
    """Labels and annotations for the Kubernetes Job. They cannot override Onelane's own."""


class Step(Input):
    id: Identifier | None = None
    """Names the step in the job's outputs, as steps.<id>."""
    name: Text | None = None
    """A title, which becomes part of the container's name."""
    condition: Text | None = Field(None, alias="if")
    """Run the step only if this expression holds. It is decided before the pod is made."""
    run: Text | None = None
    """A script. The value of an expression in it always stays text."""
    command: list[Text] | None = Field(None, min_length=1)
    """A program and its arguments, instead of run, for images without a shell."""
    shell: str | None = None
    """What runs the script: sh (the default, with -e), bash, python, or a command line with {0} for the file."""
    image: str | None = None
    """The step's image. Default: the job's."""
    env: Env = {}
    """Environment variables, over the job's."""
    working_dir: str | None = None
    """Where the step starts. Default: the image's working directory, which a relative path starts from."""
    continue_on_error: Flag = False
    """Go on with the next step if this script fails."""

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if (self.run is None) == (self.command is None):
            raise ValueError("a step needs either run or command")
        if self.command and (self.shell or self.continue_on_error):
            raise ValueError("shell and continueOnError need a script; use run instead of command")
        return self


class Strategy(Input):
    matrix: Annotated[Json, WithJsonSchema(UNTYPED | {"title": "object or expression"})]
    """Lists of values to combine, with include and exclude. Each combination is a leg with a Job of its own."""
    fail_fast: Flag = True
    """Cancel the other legs when one fails."""
    max_parallel: Count | None = None
    """How many legs may wait or run at once. Default: all."""


class RetryReason(StrEnum):
    POD_LOST = "PodLost"
    STEP_FAILED = "StepFailed"
    JOB_TIMEOUT = "JobTimeout"


def _retry_limit(value: object) -> object:
    if type(value) is int and 0 <= value <= MAX_RETRIES:
        return value
    raise ValueError(f"must be a whole number from 0 to {MAX_RETRIES}")


class Retry(Input):
    # The schema leaves this block untyped, so that the one-number form passes.
    model_config = Input.model_config | {"json_schema_extra": UNTYPED}

    limit: Annotated[int, BeforeValidator(_retry_limit)]
    """How many attempts may follow the first, at most 20."""
    reasons: list[RetryReason] = Field([RetryReason.POD_LOST], min_length=1)
    """The ends that are tried again, of PodLost, StepFailed and JobTimeout. Default: PodLost alone."""
    # The API server takes no validation rule inside an untyped block.
    delay: Annotated[Duration, WithJsonSchema(UNTYPED | {"title": "duration"})] = timedelta(seconds=10)
    """The wait before the second attempt. It doubles for each further one, up to 5 minutes."""

    @model_validator(mode="before")
    @classmethod
    def _accept_a_number(cls, block: Any) -> Any:
        return block if isinstance(block, dict) else {"limit": _retry_limit(block)}


class Job(Input):
    steps: list[Step] = Field(min_length=1, max_length=MAX_STEPS)
    """The steps, run in order in one pod. The first failure ends the job."""
    needs: Annotated[
        list[str],
        BeforeValidator(lambda needs: [needs] if isinstance(needs, str) else needs),
        AfterValidator(lambda needs: list(dict.fromkeys(needs))),
        WithJsonSchema(UNTYPED | {"title": "string or list"}),
    ] = []
    """The jobs that must end before this one."""
    condition: Text | None = Field(None, alias="if")
    """Run the job only if this expression holds. Without a status function, success() must hold too."""
    concurrency: ConcurrencySetting | None = None
    """The group that this job holds while it runs: a block, just the group's name, or a list of up to 8 of these."""
    strategy: Strategy | None = None
    """Runs the job once for each combination of a matrix."""
    timeout: Duration | None = None
    """How long the steps may execute, in each attempt; waiting does not count. Default: no limit."""
    retry: Retry | None = None
    """Try again in a new pod, and keep the job's groups meanwhile: a block, or just its limit."""
    outputs: dict[Identifier, Text] = {}
    """Values for the jobs that need this one, usually from what steps wrote to $GITHUB_OUTPUT."""
    image: str | None = None
    """The image of the job's steps. Default: the run's."""
    env: Env = {}
    """Environment variables, over the run's."""
    job_template: JobTemplate = Field(default_factory=JobTemplate)
    """Merged over the run's jobTemplate."""
    pod_template: PodTemplate = Field(default_factory=PodTemplate)
    """Merged over the run's podTemplate."""
    step_template: JsonObject = {}
    """Merged over the run's stepTemplate."""


class EarlierSuccess(Input):
    matrix: JsonObject = {}
    """The leg's matrix values. A leg that now has others executes."""
    outputs: dict[str, str] = {}
    """The outputs that it gave."""


class RerunOf(Input):
    name: str = Field(min_length=1, max_length=253)
    """The run that this one completes. It need not exist any more."""
    run_id: str = Field(min_length=1, max_length=253)
    """That run's github.run_id, which this one keeps."""
    run_attempt: int = Field(ge=2, le=1_000_000)
    """This run's github.run_attempt."""
    succeeded: dict[str, EarlierSuccess] = Field({}, max_length=MAX_JOBS)
    """The jobs and legs that do not execute again, unless they follow one that does."""


class RunSpec(Input):
    jobs: dict[Identifier, Job] = Field(min_length=1, max_length=MAX_JOBS)
    """The jobs, by id. Each becomes one Kubernetes Job, or one for each leg of its matrix."""
    workflow: str | None = None
    """The workflow's identity, read as github.workflow. Default: generateName without its last dash."""
    concurrency: ConcurrencySetting | None = None
    """The group that the run holds until all its jobs have ended: a block, just a name, or a list of up to 8."""
    image: str | None = None
    """The image of every step that has none of its own or from its job."""
    inputs: JsonObject = {}
    """Any JSON values, read by expressions as inputs."""
    vars: JsonObject = {}
    """Any JSON values, read by expressions as vars."""
    github: JsonObject = {}
    """Any JSON values, read as github, over the defaults workflow, run_id, run_attempt, job and workspace."""
    env: Env = {}
    """Environment variables for every step."""
    secrets: dict[str, SecretKey] = {}
    """Keys of Secrets, read in env and run as secrets.<name>. Pods get them by reference."""
    max_queued_duration: Duration | None = None
    """How long the run and its jobs may wait to start. It can only shorten the group's or the operator's limit."""
    cancel_on_failure: bool = False
    """Cancel the other jobs when one fails, except those whose if asks for failure."""
    ttl_after_finished: Duration | None = None
    """Delete the run this long after it ends; 0 deletes it at once. Default: the operator's, which keeps runs."""
    job_template: JobTemplate = Field(default_factory=JobTemplate)
    """Labels and annotations for each Kubernetes Job, as Kueue and cost tools read them. Strings take expressions."""
    pod_template: PodTemplate = Field(default_factory=PodTemplate)
    """Settings for each pod: service account, volumes, nodes, grace period, sidecars. Strings take expressions."""
    step_template: JsonObject = {}
    """Settings for each step's container: resources, envFrom, volumeMounts, securityContext."""
    rerun_of: RerunOf | None = None
    """What onelane rerun --failed takes over from an earlier run."""

    @field_validator("jobs", "secrets")
    @classmethod
    def _names_differ_beyond_case(cls, named: dict[str, Any]) -> dict[str, Any]:
        if len({name.lower() for name in named}) < len(named):
            raise ValueError("two names differ only in case, so expressions could not tell them apart; rename one")
        return named
