"""What a lock or an ordinary Job asks of its groups. Neither has contexts, so a name is text even if it holds ${{."""

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError

from onelane.api import names
from onelane.api.batch_job import MAX_ANNOTATION, BatchJob
from onelane.api.fields import InvalidSpec, Json, has_surrogate, printable
from onelane.api.ledger import Kind
from onelane.api.objects import Key, Run
from onelane.api.spec import (
    Concurrency,
    ConcurrencySetting,
    QueueMode,
    blocks_of,
    is_expression,
    parse_priority,
    parse_weight,
)
from onelane.api.stand_in import StandInSpec
from onelane.api.status import Claim
from onelane.plan.concurrency import EvaluatedConcurrency, Groups, checked_concurrency, distinct

_LABEL = f"metadata.labels[{names.CONCURRENCY_LABEL}]"
_ANNOTATION = f"metadata.annotations[{names.CONCURRENCY_ANNOTATION}]"
_EXAMPLE = "such as {group: db, queue: none}"
_NULLS = ("null", "Null", "NULL", "~")
# The ledger keeps it.
_MAX_SELECTOR = 1024
_SETTING: TypeAdapter[Concurrency | list[Concurrency]] = TypeAdapter(ConcurrencySetting)


def read_stand_in(raw_spec: Json, namespace: str) -> StandInSpec:
    try:
        spec = StandInSpec.model_validate(raw_spec)
    except ValidationError as error:
        raise InvalidSpec.from_pydantic(error, "spec") from None
    if spec.for_job and (other := next((name for name in raw_spec if name != "forJob"), None)):
        raise InvalidSpec(f"spec.{other}", "a run that stands for a Job takes all its settings from that Job")
    if spec.lock and spec.lock.hold_for is not None and not (spec.lock.by_hand and spec.lock.hold_for):
        raise InvalidSpec("spec.lock.holdFor", "it needs byHand and must be above 0, as time cannot end a command")
    if not spec.for_job:
        lock_concurrency(spec, namespace)
    return spec


def lock_concurrency(spec: StandInSpec, namespace: str) -> Groups:
    if spec.concurrency is None:
        raise InvalidSpec("spec.concurrency", "a lock needs a group")
    return _literals(spec.concurrency, "spec.concurrency", namespace)


def groups_in_spec(run: Run) -> set[Key]:
    """Only a lock's can be told from its spec alone."""
    if run.kind is not Kind.LOCK:
        return set()
    try:
        groups = lock_concurrency(read_stand_in(run.spec, run.namespace), run.namespace)
    except InvalidSpec:
        return set()
    return {each.key(run.namespace) for each in groups}


def job_concurrency(job: BatchJob) -> Groups:
    if job.pinned:
        cause = "a pod that names its node cannot wait at a gate; use a nodeSelector on kubernetes.io/hostname"
        raise InvalidSpec("spec.template.spec.nodeName", cause)
    if not 0 < len(job.selector) <= _MAX_SELECTOR:
        raise InvalidSpec("spec.selector", f"it must have between 1 and {_MAX_SELECTOR} characters")
    written = _parse(job.annotation) if (job.annotation or "").strip() else None
    # Read as a name, a slip such as `none` or `queue:none` would put the Job in a group where it waits for nobody.
    if isinstance(written, str) and written != job.label:
        raise InvalidSpec(_ANNOTATION, f"{written[:80]!r} is not a block, {_EXAMPLE}")
    if written is None and not job.label:
        raise InvalidSpec(_LABEL, "the group is empty")
    block = {"group": job.label, **written} if isinstance(written, dict) else written
    try:
        setting = _SETTING.validate_python(job.label if block is None else block)
    except ValidationError as error:
        raise InvalidSpec.from_pydantic(error, _ANNOTATION) from None
    return _literals(setting, _ANNOTATION if written else _LABEL, job.namespace)


def _parse(annotation: str | None) -> Json:
    if len(annotation or "") > MAX_ANNOTATION:
        raise InvalidSpec(_ANNOTATION, f"it has more than {MAX_ANNOTATION} characters")
    try:
        # This loader keeps every value as it is written, so the groups `no` and `1.10` keep their names.
        written = YAML(typ="base", pure=True).load(annotation or "")
    except DuplicateKeyError:
        raise InvalidSpec(_ANNOTATION, "it has a key twice; keep one") from None
    except Exception as error:
        # Besides its own errors, the library raises built-in ones for an unknown version or an escape beyond Unicode.
        problem = printable(str(getattr(error, "problem", None) or error))
        raise InvalidSpec(_ANNOTATION, f"this is not valid YAML: {problem}") from None
    if isinstance(written, dict) and written.get("group") in _NULLS:
        raise InvalidSpec(f"{_ANNOTATION}.group", "the group is null")
    for index, block in enumerate(written if isinstance(written, list) else ()):
        if (block.get("group") if isinstance(block, dict) else block) in _NULLS:
            raise InvalidSpec(f"{_ANNOTATION}[{index}].group", "the group is null")
    return written


def _literals(setting: Concurrency | list[Concurrency], field: str, namespace: str) -> Groups:
    blocks = blocks_of(setting, field)
    return distinct({path: _literal(block, path, namespace) for path, block in blocks.items()}, namespace)


def _literal(block: Concurrency, path: str, namespace: str) -> EvaluatedConcurrency:
    if isinstance(cancel := block.cancel_in_progress, str):
        raise InvalidSpec(f"{path}.cancelInProgress", "must be true or false, as no expression is evaluated here")
    for name, number in (("weight", block.weight), ("priority", block.priority)):
        if is_expression(number):
            raise InvalidSpec(f"{path}.{name}", "must be a number, as no expression is evaluated here")
    if has_surrogate(block.group):
        raise InvalidSpec(f"{path}.group", "it has an escape that stands for no character")
    # Nobody expects a release or a person at a terminal to be replaced by whoever comes next.
    queue = block.queue if cancel or "queue" in block.model_fields_set else QueueMode.MAX
    weight, priority = parse_weight(block.weight), parse_priority(block.priority)
    claim = Claim(queue=queue, cancel_in_progress=cancel, namespace=block.namespace, weight=weight, priority=priority)
    return checked_concurrency(block.group, claim, path, namespace)
