"""From the blocks of a `concurrency` field to the groups that a member asks for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.objects import Key
from onelane.api.spec import Concurrency, QueueMode, is_expression, parse_priority, parse_weight
from onelane.api.status import Claim
from onelane.expressions import Evaluation, Expression
from onelane.plan.scope import Scope, blame

_Number = TypeVar("_Number")


@dataclass(frozen=True)
class EvaluatedConcurrency:
    group: str
    claim: Claim
    # The expressions that gave or formatted null or empty text, and so left a blank in the name.
    blanks: tuple[str, ...] = ()

    def key(self, own_namespace: str) -> Key:
        return Key(self.claim.namespace or own_namespace, names.group_key(self.group))


# All of one member, in the order written.
Groups = tuple[EvaluatedConcurrency, ...]


def knows_group(block: Concurrency, scope: Scope, path: str) -> bool:
    if block.namespace and not scope.knows(block.namespace, f"{path}.namespace"):
        return False
    return scope.knows(block.group, f"{path}.group")


def evaluate_blocks(blocks: Mapping[str, Concurrency], scope: Scope, own_namespace: str) -> Groups:
    """`blocks` are by their paths."""
    joined = {path: evaluate_concurrency(block, scope, path, own_namespace) for path, block in blocks.items()}
    return distinct(joined, own_namespace)


def distinct(joined: Mapping[str, EvaluatedConcurrency], own_namespace: str) -> Groups:
    seen: set[Key] = set()
    for path, each in joined.items():
        if (key := each.key(own_namespace)) in seen:
            raise listed_twice(each.group, path)
        seen.add(key)
    return tuple(joined.values())


def listed_twice(group: str, path: str) -> InvalidSpec:
    return InvalidSpec(f"{path}.group", f"{group[:100]!r} is listed twice; for more places, give it a weight")


def evaluate_concurrency(block: Concurrency, scope: Scope, path: str, own_namespace: str = "") -> EvaluatedConcurrency:
    field = f"{path}.group"
    group = scope.text(block.group, field)
    blanks = []
    for expression, own in scope.ingredients(block.group, field):
        if _reads_workflow(expression) and not scope.contexts["github"].get("workflow"):
            raise InvalidSpec(field, "it reads github.workflow, but the run has no identity; set spec.workflow")
        if not own.can_evaluate(expression):
            continue
        evaluation, source = Evaluation(own.contexts, budget=own.budget), expression.source[:80]
        with blame(field):
            evaluation.write(expression.evaluate_in(evaluation))
        if evaluation.wrote_container:
            raise InvalidSpec(
                field, f"{source!r} gives an object or array, which cannot be part of a name; read one of its values"
            )
        # Whoever writes '' into the expression means that part to be optional.
        if evaluation.wrote_null or (evaluation.wrote_empty and "''" not in expression.source):
            blanks.append(source)
    claim = Claim(
        queue=block.queue,
        cancel_in_progress=scope.flag(block.cancel_in_progress, f"{path}.cancelInProgress"),
        namespace=None if block.namespace is None else scope.text(block.namespace, f"{path}.namespace"),
        weight=_number(block.weight, parse_weight, scope, f"{path}.weight"),
        priority=_number(block.priority, parse_priority, scope, f"{path}.priority"),
    )
    return replace(checked_concurrency(group, claim, path, own_namespace), blanks=tuple(blanks))


def checked_concurrency(group: str, claim: Claim, path: str, own_namespace: str) -> EvaluatedConcurrency:
    field, group, namespace = f"{path}.group", group.strip(), claim.namespace
    if not group:
        raise InvalidSpec(field, "the group comes out empty", "empty", "write a fixed word beside the expression")
    if len(group) > names.MAX_GROUP_LENGTH:
        raise InvalidSpec(
            field, f"the group has {len(group)} characters, more than {names.MAX_GROUP_LENGTH}; shorten it"
        )
    check_cancel_fits_queue(claim.cancel_in_progress, claim.queue, path)
    # A blank must not stand for the run's own namespace, where the same name is another group that guards nothing.
    if namespace is not None and not re.fullmatch(names.NAMESPACE_PATTERN, namespace := namespace.strip()):
        cause = f"{namespace[:80]!r} is not the name of a namespace; write one in lower-case letters, digits and -"
        raise InvalidSpec(f"{path}.namespace", cause)
    home = None if namespace == own_namespace else namespace
    return EvaluatedConcurrency(group, claim.model_copy(update={"namespace": home}))


def check_cancel_fits_queue(cancel_in_progress: bool, queue: QueueMode, path: str) -> None:
    if cancel_in_progress and queue is not QueueMode.SINGLE:
        raise InvalidSpec(f"{path}.cancelInProgress", f"it cannot be true with queue: {queue}; drop one of the two")


def _number(setting: int | str, parse: Callable[[object], _Number], scope: Scope, field: str) -> _Number:
    if is_expression(setting):
        # A preview stands in a value that both a weight and a priority can have.
        setting = scope.text(str(setting), field).strip() if scope.knows(str(setting), field) else 1
    try:
        return parse(setting)
    except ValueError as error:
        raise InvalidSpec(field, str(error)) from None


def _reads_workflow(expression: Expression) -> bool:
    paths = (reference.path for reference in expression.references if reference.context == "github")
    return any([str(name).lower() for name in path] == ["workflow"] for path in paths)
