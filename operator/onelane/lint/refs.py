"""Picks sample branches and tags that pass a trigger's filters."""

import fnmatch
import re
from collections.abc import Iterable, Sequence

from onelane.importers.node import Node
from onelane.lint.workflow import Workflow

FEATURE_BRANCHES = ("feature-a", "feature-b")
TAGS = ("v1.0.0", "v1.1.0")

_MAX_SAMPLES = 8
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_NEVER_DEFAULTS = ("gh-pages", "docs", "release", "deploy", "staging", "prod", "production")
_NAMED_BRANCH = re.compile(r"refs/heads/([\w./-]*\w)(?![\w./-])|(?:ref_name|head_branch)\s*[=!]=\s*\\?'([\w./-]+)")
_BRANCH_PREFIX = re.compile(
    r"github\.ref(?:_name)?\s*,\s*\\?'(?:refs/heads/)?(?!/?(?:refs|tags|pull)/)([\w./-]+[/-])\\?'"
)


def default_branch(workflows: Iterable[Workflow]) -> str:
    mentioned = (name for workflow in workflows for name in [*workflow.pushed_branches, *named_branches(workflow)])
    named = [name for name in mentioned if re.fullmatch(r"[\w.-]+", name) and name not in _NEVER_DEFAULTS]
    return next((name for name in (*_USUAL_DEFAULTS, *named) if name in named), "main")


def named_branches(workflow: Workflow) -> list[str]:
    """The branches that its expressions single out."""
    return [first or second for text in workflow.texts for first, second in _NAMED_BRANCH.findall(text)]


def hinted_branches(workflow: Workflow) -> list[str]:
    """One of each family that its expressions single out, such as release/1."""
    return [f"{prefix}1" for text in workflow.texts for prefix in _BRANCH_PREFIX.findall(text)]


def passing(trigger: Node, kind: str, usual: Sequence[str]) -> list[str]:
    """Names that pass `branches` or `tags` and their -ignore twins: usual ones, and some made from the patterns."""
    patterns = trigger[kind].texts() or ["*"]
    made = [_instance(p, digit) for p in patterns if p.strip("*") and p[0] != "!" for digit in "12"]
    patterns += [f"!{pattern}" for pattern in trigger[f"{kind}-ignore"].texts()]
    names = [name for name in dict.fromkeys([*usual, *made]) if _matches(name, patterns)]
    if "main" in names and "master" in names:
        # Listing both is the way to say "the default branch, whichever it is".
        names.remove("main" if usual[0] == "master" else "master")
    return names[:_MAX_SAMPLES]


def _instance(pattern: str, digit: str) -> str:
    return re.sub(r"\*+|\[[^]]*\]", digit, pattern).replace("+", "").replace("?", "")


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """The last pattern that matches decides."""
    matching = [p for p in patterns if fnmatch.fnmatchcase(name, p.removeprefix("!").replace("+", "").replace("?", ""))]
    return bool(matching) and not matching[-1].startswith("!")
