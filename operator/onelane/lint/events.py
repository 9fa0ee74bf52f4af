"""Makes up the events that may start a workflow, each twice, so that a run can meet its own successor."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from onelane.api.fields import Json
from onelane.expressions import to_text
from onelane.importers.dialects import Dialect
from onelane.importers.node import Node
from onelane.lint.refs import FEATURE_BRANCHES, TAGS, named_branches, passing
from onelane.lint.workflow import Workflow

_MAX_INPUT_SETS = 16
_PULL_REQUESTS = dict(zip((101, 102), FEATURE_BRANCHES, strict=True))
# Top-level fields that only some kinds of event have. In any other kind they are null, not unknown.
_EXCLUSIVE_FIELDS = {
    "pull_request": "pull_request",
    "number": "pull_request",
    "issue": "issue",
    "inputs": "workflow_dispatch",
    "release": "release",
    "merge_group": "merge_group",
    "workflow_run": "workflow_run",
    "head_commit": "push",
    "schedule": "schedule",
    "client_payload": "repository_dispatch",
}


@dataclass(frozen=True)
class Event:
    # As in "on a push to main".
    title: str
    github: dict[str, Json]
    inputs: dict[str, Json] = field(default_factory=dict)
    # The line of work that it belongs to, if the workflow's triggers prove that there is one.
    branch: str | None = None
    # Tells this occurrence from all others. Every workflow that it starts sees the same.
    key: str = ""
    # Whether the workflow is called by one that lint has not seen, so that the event is a guess.
    from_unknown_caller: bool = False


def placeholder(name: str) -> str:
    """Stands for a value that lint cannot know. It equals only itself."""
    return f"<{name}>"


def sample_events(workflow: Workflow, default_branch: str) -> list[Event]:
    if workflow.dialect is Dialect.RUN:
        given = (workflow.document["spec"][name].mapping() for name in ("github", "inputs"))
        github, inputs = ({key: node.value for key, node in nodes.items()} for nodes in given)
        return [Event("this run", github, inputs, to_text(github.get("ref")) or None, key=str(id(workflow)))]
    if workflow.dialect is Dialect.H2O:
        events = [Event("a submit", {}, inputs) for inputs in _input_sets(workflow.document["inputs"], workflow)]
    else:
        triggers = workflow.triggers or {"workflow_dispatch": workflow.document["on"]}
        events = [e for name, node in triggers.items() for e in _events(name, node, workflow, default_branch)]
    return [replace(event, key=f"{event.title} {turn}") for event in events for turn in (1, 2)]


def _events(name: str, trigger: Node, workflow: Workflow, default: str) -> Iterator[Event]:
    branches = [default, *named_branches(workflow), *FEATURE_BRANCHES]

    def event(title: str, ref: str, payload: Json = None, branch: str | None = None, **more: Json) -> Event:
        absent = {key: None for key, owner in _EXCLUSIVE_FIELDS.items() if not name.startswith(owner)}
        action = next(iter(trigger["types"].texts()), "opened" if name.startswith("pull_request") else None)
        github = {
            "event_name": name,
            "ref": ref,
            "ref_name": ref.split("/", 2)[2],
            "ref_type": "tag" if ref.startswith("refs/tags/") else "branch",
            "ref_protected": ref == f"refs/heads/{default}",
            "head_ref": "",
            "base_ref": "",
            "event": {**absent, "action": action, "repository": {"default_branch": default}, **(payload or {})},
        }
        return Event(title, github | more, branch=branch)

    on_default = f"refs/heads/{default}"
    if name == "push":
        has_branches, has_tags = (bool(trigger[kind] or trigger[f"{kind}-ignore"]) for kind in ("branches", "tags"))
        for branch in passing(trigger, "branches", branches) if has_branches or not has_tags else ():
            yield event(f"a push to {branch}", f"refs/heads/{branch}", {"ref": f"refs/heads/{branch}"}, branch)
        for tag in passing(trigger, "tags", TAGS) if has_tags or not has_branches else ():
            yield event(f"a push of the tag {tag}", f"refs/tags/{tag}", {"ref": f"refs/tags/{tag}"})
    elif name.startswith("pull_request"):
        base = next(iter(passing(trigger, "branches", [default])), default)
        for number, head in _PULL_REQUESTS.items():
            request = {"number": number, "head": {"ref": head}, "base": {"ref": base}, "draft": False}
            ref = f"refs/heads/{base}" if name == "pull_request_target" else f"refs/pull/{number}/merge"
            refs = {} if "review" in name else {"head_ref": head, "base_ref": base}
            payload = {"number": number, "pull_request": request}
            # What runs when a pull request closes works on its base.
            branch = base if trigger["types"].texts() == ["closed"] else head
            yield event(f"a pull request from {head}", ref, payload, branch, **refs)
    elif name == "merge_group":
        for number, head in _PULL_REQUESTS.items():
            ref = f"refs/heads/gh-readonly-queue/{default}/pr-{number}"
            yield event(f"the merge queue's test of {head}", ref, {"merge_group": {"head_ref": ref}}, head)
    elif name == "release":
        for tag in TAGS:
            yield event(f"the release {tag}", f"refs/tags/{tag}", {"release": {"tag_name": tag}})
    elif name in ("issues", "issue_comment"):
        yield event(f"an {name} event", on_default, {"issue": {"number": 7}})
    elif name == "workflow_dispatch":
        # It can be started on any branch, but that proves no habit of doing so.
        for inputs in _input_sets(trigger["inputs"], workflow):
            payload = {"inputs": {key: to_text(value) for key, value in inputs.items()}}
            yield replace(event("a manual start", on_default, payload), inputs=inputs)
    elif name == "workflow_call":
        caller = event("a call", on_default, workflow=placeholder("the caller"), event_name=placeholder("its event"))
        for inputs in _input_sets(trigger["inputs"], workflow)[:1]:
            yield replace(caller, inputs=inputs, from_unknown_caller=True)
    else:
        yield event(f"a {name} event", on_default)


def _input_sets(declarations: Node, workflow: Workflow) -> list[dict[str, Json]]:
    """The defaults first, then other values of the inputs that matter."""
    text, declared = " ".join(workflow.texts), declarations.mapping()
    choices = {name: _values(name, node)[: None if name in text else 1] for name, node in declared.items()}
    combinations = itertools.islice(itertools.product(*choices.values()), _MAX_INPUT_SETS)
    return [dict(zip(choices, values, strict=True)) for values in combinations]


def _values(name: str, declaration: Node) -> list[Json]:
    default = declaration["default"]
    if declaration["type"].content in ("bool", "boolean"):
        is_on = default.content in (True, "true")
        return [is_on, not is_on]
    known = [default.text()] if default.text() and "${{" not in default.text() else []
    return list(dict.fromkeys(known + declaration["options"].texts())) or [placeholder(f"inputs.{name}")]
