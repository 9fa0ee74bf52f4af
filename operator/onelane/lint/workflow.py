"""What lint needs of a workflow, in one form for all dialects. The rest of the file is not judged."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec
from onelane.api.spec import CANCEL_SPELLINGS, Concurrency, parse_concurrency
from onelane.expressions import Expression, ExpressionError, Reference, parse_template
from onelane.importers.dialects import Dialect, identity_of, triggers_of
from onelane.importers.node import Node
from onelane.importers.reads import dotted, reads_in
from onelane.importers.spelling import nearest
from onelane.importers.translation import concurrency
from onelane.lint.findings import Change, Finding, Fix, Rule
from onelane.plan.checks import JOB_CONTEXTS, RUN_CONTEXTS, Rules, check_concurrency

_READS_PULL_REQUEST = re.compile(r"event\.number|pull_request\.(number|head)|head_ref", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Block:
    node: Node
    settings: Concurrency
    job: str | None

    @property
    def place(self) -> Node:
        return self.node.closest(".group")

    @property
    def template(self) -> str:
        return " ".join(self.settings.group.split())

    @property
    def cancel_key(self) -> str:
        return _cancel_key(self.node)

    @cached_property
    def reads(self) -> frozenset[str]:
        """What its group reads, in lower case."""
        return frozenset(dotted(reference).lower() for reference in references([self.settings.group]))

    @property
    def reads_ref(self) -> bool:
        return not self.reads.isdisjoint(("github.ref", "github.ref_name"))


@dataclass(frozen=True, eq=False)
class Job:
    id: str
    node: Node
    blocks: list[Block]
    needs: list[str]
    condition: str
    env: dict[str, str]
    matrix: Node
    # The template for the environment that it deploys to.
    environment: str | None
    # The file name of the workflow of the same repository that it calls.
    calls: str | None
    # The jobs that must end before it, also by way of others.
    ancestors: set["Job"] = field(default_factory=set)

    @cached_property
    def condition_reads(self) -> frozenset[str]:
        reads = reads_in(self.node["if"], ("jobs", self.id, "if"))
        return frozenset(dotted(read.reference).lower() for read in reads)


@dataclass(frozen=True, eq=False)
class Workflow:
    document: Node
    dialect: Dialect
    identity: str | None
    triggers: dict[str, Node]
    pushed_branches: list[str]
    # The names of the workflows whose runs start it.
    upstream_names: list[str]
    blocks: list[Block]
    env: dict[str, str]
    jobs: dict[str, Job]

    @property
    def file_name(self) -> str:
        return PurePath(self.document.file).name

    @cached_property
    def namespace(self) -> str:
        """Empty unless the file says which."""
        return self.document["metadata"]["namespace"].text()

    @cached_property
    def reads_pull_request(self) -> bool:
        """Whether its work is about one pull request."""
        return bool(_READS_PULL_REQUEST.search(str([self.document["env"].value, self.document["jobs"].value])))

    @cached_property
    def texts(self) -> list[str]:
        """Every template that lint may evaluate."""
        texts = [*(str(block.node.value) for block in self.blocks), *self.env.values()]
        for job in self.jobs.values():
            texts += [*(str(block.node.value) for block in job.blocks), job.condition, job.environment or ""]
        return texts

    def is_same_as(self, other: "Workflow") -> bool:
        """Runs are instances of a workflow, and only count as different where both say which."""
        if Dialect.RUN in (self.dialect, other.dialect):
            return self.identity == other.identity or not (self.identity and other.identity)
        return self is other


def read_workflow(document: Node, dialect: Dialect) -> tuple[Workflow, list[Finding]]:
    """The workflow without its invalid blocks, and a finding for each of those."""
    root = document["spec"] if dialect is Dialect.RUN else document
    findings: list[Finding] = []
    env = _env(root)
    blocks = _blocks(root, None, Rules(RUN_CONTEXTS, secret_env=_secret_names(env)), dialect, findings)
    jobs = {}
    matrices = frozenset(job_id.lower() for job_id, node in root["jobs"].mapping().items() if _matrix(node, dialect))
    for job_id, node in root["jobs"].mapping().items():
        needs = (node["needs"] or node["depends_on"]).texts()
        secret_env = _secret_names(env | _env(node), _secret_names(env))
        rules = Rules(JOB_CONTEXTS, secret_env=secret_env, needs=frozenset(map(str.lower, needs)), matrices=matrices)
        called = node["uses"].text()
        jobs[job_id] = Job(
            id=job_id,
            node=node,
            blocks=_blocks(node, job_id, rules, dialect, findings),
            needs=needs,
            condition=node["if"].text(),
            env=_env(node),
            matrix=_matrix(node, dialect),
            environment=_environment(node["environment"]),
            calls=PurePath(called).name if called.startswith("./") else None,
        )
    for job in jobs.values():
        unread = list(job.needs)
        while unread:
            if (needed := jobs.get(unread.pop())) and needed not in job.ancestors:
                job.ancestors.add(needed)
                unread += needed.needs
    identity, triggers = identity_of(document, dialect), triggers_of(document) if dialect is Dialect.GITHUB else {}
    branches, upstream = document["on"]["push"]["branches"].texts(), document["on"]["workflow_run"]["workflows"].texts()
    return Workflow(document, dialect, identity, triggers, branches, upstream, blocks, env, jobs), findings


def references(texts: Iterable[str]) -> list[Reference]:
    """What these templates read. One that does not parse reads nothing."""
    found: list[Reference] = []
    for text in texts:
        try:
            parts = parse_template(text)
        except ExpressionError:
            continue
        found += [reference for part in parts if isinstance(part, Expression) for reference in part.references]
    return found


def better_group(block: Node, group: str) -> Fix:
    return Fix((Change(block, {"group": group}),))


def for_a_bad_block(block: Node, job: str | None, fault: InvalidSpec, dialect: Dialect) -> Iterator[Fix]:
    key = fault.field.removeprefix(".")
    if key == "group":
        # An H2O workflow has no ref, and a WorkflowRun has one only if it says so.
        usual = "${{ github.workflow }}" + "-${{ github.ref }}" * (dialect is Dialect.GITHUB)
        yield better_group(block, f"{usual}-{job}" if job else usual)
    elif key == "cancelInProgress" and "queue" in block:
        yield Fix((Change(block, {_cancel_key(block): None}),), "to keep the queue")
        yield Fix((Change(block, {"queue": None}),), "to cancel", is_alternative=True)
    elif fault.code == "extra_forbidden" and isinstance(block[key].content, str | int):
        known = [*CANCEL_SPELLINGS, "group", "queue", "namespace", "weight", "priority"]
        if meant := nearest(key, known):
            yield Fix((Change(block, {key: None, meant: block[key].value}),), "if that is a slip")


def _cancel_key(block: Node) -> str:
    """As the file spells it."""
    return block[CANCEL_SPELLINGS[0]].field.rpartition(".")[2]


def _blocks(owner: Node, job: str | None, rules: Rules, dialect: Dialect, findings: list[Finding]) -> list[Block]:
    setting = concurrency(owner["concurrency"])
    if not setting:
        return []
    blocks: list[Block] = []
    for node in setting.content if isinstance(setting.content, list) else [setting]:
        try:
            settings = Concurrency.model_validate(node.value)
            check_concurrency(settings, "", rules)
            blocks.append(Block(node, settings, job))
        except ValidationError as error:
            findings.append(_invalid(node, job, InvalidSpec.from_pydantic(error, ""), dialect))
        except InvalidSpec as fault:
            findings.append(_invalid(node, job, fault, dialect))
    if isinstance(setting.content, list) and len(blocks) == len(setting.content):
        try:
            check_concurrency(parse_concurrency(setting.value), "", rules)
        except ValueError as error:
            place = setting.closest(error.field) if isinstance(error, InvalidSpec) else setting
            cause = error.cause if isinstance(error, InvalidSpec) else error
            findings.append(Finding(Rule.INVALID_BLOCK, place, f"{place.field}: {cause}."))
            return []
    return blocks


def _invalid(node: Node, job: str | None, fault: InvalidSpec, dialect: Dialect) -> Finding:
    place = node.closest(fault.field)
    message = f"{node.field if place is node else place.field}: {fault.cause}."
    if fault.code == "missing":
        message = f"{node.field}: it has no group."
    return Finding(Rule.INVALID_BLOCK, place, message, partial(for_a_bad_block, node, job, fault, dialect))


def _matrix(job: Node, dialect: Dialect) -> Node:
    return job["matrix"] if dialect is Dialect.H2O else job["strategy"]["matrix"]


def _env(owner: Node) -> dict[str, str]:
    """GitHub also takes one expression for the whole of env, of which nothing can be known."""
    variables = owner["env"].content if isinstance(owner["env"].content, dict) else {}
    return {name: node.text() for name, node in variables.items() if not isinstance(node.content, dict | list)}


def _secret_names(env: dict[str, str], inherited: Collection[str] = ()) -> frozenset[str]:
    def is_secret(found: Reference) -> bool:
        return found.context == "secrets" or (found.context == "env" and str(*found.path[:1]).lower() in inherited)

    return frozenset(name.lower() for name, text in env.items() if any(map(is_secret, references([text]))))


def _environment(node: Node) -> str | None:
    if isinstance(node.content, dict):
        # With deployment: false, a job only borrows the environment's secrets.
        return None if node["deployment"].content is False else node["name"].text() or None
    return node.text() or None
