"""Whether a job runs: it does for this sample, it cannot for any event like it, or lint cannot tell."""

from collections.abc import Mapping

from onelane.api.fields import Json
from onelane.expressions import Evaluation, ExpressionError, is_truthy, parse_condition
from onelane.expressions.parser import parse_tree
from onelane.expressions.references import find_references, walk
from onelane.expressions.tree import Literal, Logical, Node
from onelane.importers.reads import dotted, expressions_in
from onelane.lint.unknowns import Values
from onelane.lint.workflow import Job
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL

_OUTCOMES = (ALL_IS_WELL, AFTER_A_FAILURE)
# What people can choose on any branch, so that a test of it can pass for each. With the events that have it.
_CHOSEN = {
    "vars.": "",
    "github.event.label.": "pull_request",
    "github.event.pull_request.labels.": "pull_request",
    "github.event.pull_request.head.repo.": "pull_request",
    "github.event.head_commit.message": "push",
    "github.event.workflow_run.head_repository.": "workflow_run",
}
_REF_FOLDERS = ("refs/heads/", "refs/tags/", "refs/pull/")


def holds(job: Job, values: Values) -> bool:
    try:
        condition = parse_condition(job.condition)
        tree, contexts = parse_tree(condition.source), _contexts(condition.source, values)
        return any(_is_true(tree, values, Evaluation(contexts, outcome)) for outcome in _OUTCOMES)
    except ExpressionError:
        return False


def may_run(job: Job, values: Values, needs_ran: bool) -> bool:
    return holds(job, values) and (needs_ran or parse_condition(job.condition).uses_status)


def is_ruled_out(job: Job, values: Values, needs_are_skipped: bool) -> bool:
    """Whatever the values that lint had to make up."""
    try:
        condition = parse_condition(job.condition)
        if needs_are_skipped and not condition.uses_status:
            return True
        return _is_false(parse_tree(condition.source), values, _contexts(condition.source, values))
    except ExpressionError:
        return False


def may_have_environment(job: Job, values: Values) -> bool:
    """For one that came out empty: whether only a value that lint cannot know made it so."""
    try:
        return any(
            any(name.startswith("needs.") or _is_free(name, values) for name in _reads(tree))
            and not _is_false(tree, values, _contexts(source, values))
            for source, tree in (
                (each.source, parse_tree(each.source)) for each in expressions_in(job.environment or "")
            )
        )
    except ExpressionError:
        return False


def _is_true(part: Node, values: Values, evaluation: Evaluation) -> bool:
    if isinstance(part, Logical):
        is_either = part.stops_at
        return (any if is_either else all)(_is_true(operand, values, evaluation) for operand in part.children)
    reads = _reads(part) - {"github.repository"}
    return (bool(reads) and all(_is_free(name, values) for name in reads)) or is_truthy(part.evaluate(evaluation))


def _is_free(name: str, values: Values) -> bool:
    """A block that reads it may set its own runs apart by it, and a WorkflowRun states its vars."""
    event = str(values.contexts["github"].get("event_name"))
    is_chosen = any(name.startswith(start) and event.startswith(owner) for start, owner in _CHOSEN.items())
    return is_chosen and "vars" in values.salts and name not in values.read_by_blocks


def _reads(part: Node) -> set[str]:
    return {dotted(reference).lower() for reference in find_references(part)}


def _is_false(part: Node, values: Values, contexts: Mapping[str, Json]) -> bool:
    if isinstance(part, Logical):
        is_either = part.stops_at
        return (all if is_either else any)(_is_false(operand, values, contexts) for operand in part.children)
    reads = _reads(part)
    if _asks_for_another_kind_of_ref(part, values):
        reads.discard("github.ref")
    return values.settles(reads) and not any(is_truthy(part.evaluate(Evaluation(contexts, o))) for o in _OUTCOMES)


def _asks_for_another_kind_of_ref(part: Node, values: Values) -> bool:
    """No branch passes a test for tags, whatever its name."""
    texts = [str(node.value) for node in walk(part) if isinstance(node, Literal)]
    folders = tuple(folder for folder in _REF_FOLDERS if any(text.startswith(folder[:-1]) for text in texts))
    is_known = bool(folders) and values.settles(["github.ref_type"])
    return is_known and not values.contexts["github"]["ref"].startswith(folders)


def _contexts(source: str, values: Values) -> dict[str, Json]:
    return values.for_texts([f"${{{{ {source} }}}}"])
