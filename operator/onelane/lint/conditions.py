"""Whether a job runs: it does for this sample, it cannot for any event like it, or lint cannot tell."""

from collections.abc import Mapping

from onelane.api.fields import Json
from onelane.expressions import Evaluation, ExpressionError, is_truthy, parse_condition
from onelane.expressions.parser import parse_tree
from onelane.expressions.references import find_references, walk
from onelane.expressions.tree import Literal, Logical, Node
from onelane.importers.reads import dotted
from onelane.lint.unknowns import Values
from onelane.lint.workflow import Job
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL

_OUTCOMES = (ALL_IS_WELL, AFTER_A_FAILURE)
_REF_FOLDERS = ("refs/heads/", "refs/tags/", "refs/pull/")


def holds(job: Job, values: Values) -> bool:
    try:
        condition = parse_condition(job.condition)
        contexts = _contexts(condition.source, values)
        return any(is_truthy(condition.evaluate(contexts, outcome)) for outcome in _OUTCOMES)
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


def _is_false(part: Node, values: Values, contexts: Mapping[str, Json]) -> bool:
    if isinstance(part, Logical):
        is_either = part.stops_at
        return (all if is_either else any)(_is_false(operand, values, contexts) for operand in part.children)
    reads = {dotted(reference).lower() for reference in find_references(part)}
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
