"""Makes up the events that may start a workflow, with the ref that GitHub gives each."""

import fnmatch
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from onelane.api.fields import Json
from onelane.expressions import to_text
from onelane.importers.dialects import Dialect
from onelane.importers.node import Node
from onelane.lint.event import EXCLUSIVE_FIELDS, Event, placeholder
from onelane.lint.refs import FEATURE_BRANCHES, TAGS, hinted_branches, named_branches, passing
from onelane.lint.workflow import Workflow

_MAX_INPUT_SETS = 16
_PULL_REQUESTS = dict(zip((101, 102), FEATURE_BRANCHES, strict=True))
_TIP = placeholder("the default branch's last commit")
# The workflows whose runs start one, each by its name, and with None for one that is not among the files.
Upstream = tuple[tuple[str, Workflow | None], ...]


def upstream_of(workflow: Workflow, others: Sequence[Workflow]) -> Upstream:
    found: list[tuple[str, Workflow | None]] = []
    for name in workflow.upstream_names:
        named = [other for other in others if fnmatch.fnmatchcase(other.identity or "", name) or other.identity == name]
        found += [(str(other.identity), other) for other in named] or [(name, None)]
    return tuple(found)


def sample_events(workflow: Workflow, default_branch: str, upstream: Upstream = ()) -> list[Event]:
    if workflow.dialect is Dialect.RUN:
        given = (workflow.document["spec"][name].mapping() for name in ("github", "inputs"))
        github, inputs = ({key: node.value for key, node in nodes.items()} for nodes in given)
        key = f"{workflow.document.file}:{workflow.document.offset}"
        return [Event("this run", github, inputs, to_text(github.get("ref")) or None, key)]
    if workflow.dialect is Dialect.H2O:
        events = [Event("a submit", {}, inputs) for inputs in _input_sets(workflow.document["inputs"], workflow)]
    else:
        triggers = workflow.triggers or {"workflow_dispatch": workflow.document["on"]}
        samplers = (_Trigger(name, node, workflow, default_branch, upstream) for name, node in triggers.items())
        events = [event for sampler in samplers for event in sampler.events()]
    return [replace(event, key=f"{event.title} {turn}") for event in events for turn in range(1 + event.repeats)]


@dataclass(frozen=True)
class _Trigger:
    name: str
    filters: Node
    workflow: Workflow
    default: str
    upstream: Upstream

    def events(self) -> Iterator[Event]:
        samplers = {
            "push": self._pushes,
            "pull_request": self._pull_requests,
            "pull_request_target": self._pull_requests,
            "pull_request_review": self._pull_requests,
            "pull_request_review_comment": self._pull_requests,
            "merge_group": self._merge_groups,
            "release": self._releases,
            "create": self._creations,
            "deployment": self._deployments,
            "deployment_status": self._deployments,
            "schedule": self._schedules,
            "workflow_run": self._workflow_runs,
            "workflow_dispatch": self._manual_starts,
            "workflow_call": self._calls,
        }
        return samplers.get(self.name, self._others)()

    def _event(self, title: str, ref: str | None, payload: Json = None, **github: Json) -> Event:
        """Without a ref, it has that of the default branch."""
        ref = ref or f"refs/heads/{self.default}"
        absent = {key: None for key, owner in EXCLUSIVE_FIELDS.items() if not self.name.startswith(owner)}
        action = next(iter(self.filters["types"].texts()), None)
        usual = {
            "event_name": self.name,
            "ref": ref,
            "ref_name": ref.split("/", 2)[2],
            "ref_type": "tag" if ref.startswith("refs/tags/") else "branch",
            "ref_protected": ref == f"refs/heads/{self.default}",
            "head_ref": "",
            "base_ref": "",
            "event": {**absent, "action": action, "repository": {"default_branch": self.default}, **(payload or {})},
        }
        return Event(title, usual | github)

    @property
    def _branches(self) -> list[str]:
        return [self.default, *named_branches(self.workflow), *hinted_branches(self.workflow), *FEATURE_BRANCHES]

    def _mentions(self, word: str) -> bool:
        return any(f"'{word}'" in text.replace("\\'", "'") for text in self.workflow.texts)

    def _pushes(self) -> Iterator[Event]:
        for branch in _pushed(self.filters, "branches", self._branches):
            ref = f"refs/heads/{branch}"
            yield replace(self._event(f"a push to {branch}", ref, {"ref": ref}), branch=branch)
        for tag in _pushed(self.filters, "tags", TAGS):
            ref = f"refs/tags/{tag}"
            yield replace(self._event(f"a push of the tag {tag}", ref, {"ref": ref}), branch=ref, repeats=False)

    def _pull_requests(self) -> Iterator[Event]:
        types = self.filters["types"].texts() or ["opened"]
        while_open = [action for action in types if action != "closed"]
        for number, head in _PULL_REQUESTS.items():
            for action in dict.fromkeys([*while_open[:1], *filter(self._mentions, while_open)]):
                yield self._pull_request(f"a pull request from {head}", number, action)
            if "closed" in types:
                yield self._pull_request(f"the merge of a pull request from {head}", number, "closed", merged=True)
                yield self._pull_request(f"the closing of a pull request from {head}", number, "closed")

    def _pull_request(self, title: str, number: int, action: str, *, merged: bool = False) -> Event:
        head, base = _PULL_REQUESTS[number], next(iter(passing(self.filters, "branches", [self.default])), self.default)
        ref, about_ref = f"refs/pull/{number}/merge", ""
        if self.name == "pull_request_target":
            ref, about_ref = f"refs/heads/{self.default}", "For pull_request_target, github.ref is the default branch."
        elif merged:
            ref, about_ref = f"refs/heads/{base}", "After a merge, github.ref is the base branch."
        request = {"number": number, "head": {"ref": head}, "base": {"ref": base}, "draft": False, "merged": merged}
        refs = {} if "review" in self.name else {"head_ref": head, "base_ref": base}
        refs |= {"sha": _TIP} if self.name == "pull_request_target" and not merged else {}
        event = self._event(title, ref, {"action": action, "number": number, "pull_request": request}, **refs)
        event = replace(event, branch=head, about_ref=about_ref)
        return replace(event, repeats=False, closes_into=base, is_merge=merged) if action == "closed" else event

    def _merge_groups(self) -> Iterator[Event]:
        for number, head in _PULL_REQUESTS.items():
            ref = f"refs/heads/gh-readonly-queue/{self.default}/pr-{number}"
            event = self._event(f"the merge queue's test of {head}", ref, {"merge_group": {"head_ref": ref}})
            yield replace(event, branch=head, repeats=False)

    def _releases(self) -> Iterator[Event]:
        # Without types it starts several runs at once, and a cancel among those only spares a second deploy.
        types = self.filters["types"].texts() or ["published"]
        # A release is either of these, and never both.
        actions = [action for action in types if action != "prereleased" or "released" not in types]
        for tag, action in itertools.product(TAGS, actions):
            title = f"the release {tag}" + f" ({action})" * (len(actions) > 1)
            event = self._event(title, f"refs/tags/{tag}", {"action": action, "release": {"tag_name": tag}})
            yield replace(event, branch=f"refs/tags/{tag}", repeats=action == "edited")

    def _creations(self) -> Iterator[Event]:
        for ref in (f"refs/heads/{FEATURE_BRANCHES[0]}", *(f"refs/tags/{tag}" for tag in TAGS)):
            name, kind = ref.split("/", 2)[2], "tag" if ref.startswith("refs/tags/") else "branch"
            yield replace(self._event(f"the creation of {name}", ref, {"ref": name, "ref_type": kind}), repeats=False)

    def _deployments(self) -> Iterator[Event]:
        yield self._event(f"a {self.name} event", f"refs/heads/{placeholder('the deployed branch')}")

    def _schedules(self) -> Iterator[Event]:
        entries = self.filters.content if isinstance(self.filters.content, list) else [self.filters]
        for entry in entries:
            yield replace(self._event("a scheduled run", None, {"schedule": entry["cron"].value}), branch=self.default)

    def _workflow_runs(self) -> Iterator[Event]:
        conclusions = ["success", *filter(self._mentions, ["failure"])]
        for name, workflow in self.upstream or [("another workflow", None)]:
            for (cause, head), conclusion in itertools.product(dict.fromkeys(self._runs_of(workflow)), conclusions):
                branch = head.removeprefix("refs/tags/")
                run = {
                    "name": name,
                    "event": cause,
                    "conclusion": conclusion,
                    "head_branch": branch,
                    "head_repository": {"full_name": placeholder("repository")},
                    "pull_requests": [{"number": number} for number, each in _PULL_REQUESTS.items() if each == head],
                }
                title = f"the {'end' if conclusion == 'success' else 'failure'} of {name} for a {cause} on {branch}"
                # A run for another branch does not move the default branch's tip.
                tip = {"sha": _TIP} if head == branch != self.default else {}
                event = replace(
                    self._event(title, None, {"workflow_run": run}, **tip), branch=head, repeats=head == branch
                )
                yield replace(event, about_ref="For workflow_run, github.ref is always the default branch.")

    def _runs_of(self, upstream: Workflow | None) -> Iterator[tuple[str, str]]:
        """The event, and the branch or the tag's ref. A workflow that lint has not seen may run for any branch."""
        unfiltered = self.filters.holding({})
        triggers = upstream.triggers if upstream else {"push": unfiltered, "pull_request": unfiltered}
        wanted = passing(self.filters, "branches", self._branches)
        for cause, filters in triggers.items():
            branches, tags = [self.default], []
            if cause == "push":
                branches = _pushed(filters, "branches", wanted or [self.default])
                tags = _pushed(filters, "tags", TAGS) if filters["tags"] or not branches else []
            elif cause == "release":
                branches, tags = [], list(TAGS)
            elif cause.startswith("pull_request"):
                branches = list(FEATURE_BRANCHES)
            elif cause == "workflow_dispatch":
                branches = wanted[:1]
            for name in [*branches, *tags]:
                if name in passing(self.filters, "branches", [name]):
                    yield cause, f"refs/tags/{name}" if name in tags else name

    def _manual_starts(self) -> Iterator[Event]:
        # It can be started on any branch, but that proves no habit of doing so.
        for inputs in _input_sets(self.filters["inputs"], self.workflow):
            payload = {"inputs": {key: to_text(value) for key, value in inputs.items()}}
            yield replace(self._event("a manual start", None, payload), inputs=inputs)

    def _calls(self) -> Iterator[Event]:
        caller = self._event("a call", None, workflow=placeholder("the caller"), event_name=placeholder("its event"))
        for inputs in _input_sets(self.filters["inputs"], self.workflow)[:1]:
            yield replace(caller, inputs=inputs, from_unknown_caller=True)

    def _others(self) -> Iterator[Event]:
        if self.name in ("issues", "issue_comment"):
            yield self._event(f"an {self.name} event", None, {"issue": {"number": 7}})
        else:
            yield self._event(f"a {self.name} event", None)


def _pushed(filters: Node, kind: str, usual: Sequence[str]) -> list[str]:
    """Of `branches` or `tags`. A push that filters only one kind does not run for the other."""
    filtered = [each for each in ("branches", "tags") if filters[each] or filters[f"{each}-ignore"]]
    return passing(filters, kind, usual) if kind in filtered or not filtered else []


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
